package org.pgscd.testbed.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;

/** One database of the benchmark, with the workload in it. */
final class Lab extends Client {
  static final String LEDGER = "_scd_dim";
  static final String JOURNAL = "_scdlog_dim";

  private final Host host;
  private final Set<Staging> staged = EnumSet.noneOf(Staging.class);
  private long keys;

  Lab(String url, Host host) throws SQLException {
    super(url);
    this.host = host;
    run("SET TimeZone = 'UTC'");
  }

  Host host() {
    return host;
  }

  long keys() {
    return keys;
  }

  /** Starts a workload of this size, with no staging table yet, and the baseline's dimension. */
  void load(long keys) throws SQLException, IOException {
    this.keys = keys;
    staged.clear();
    runScript("workload.sql", keys);
    runScript("textbook.sql", keys);
  }

  void runScript(String name, long keys) throws SQLException, IOException {
    run(resource(name).replaceAll(":n\\b", String.valueOf(keys)));
  }

  /** The name of a staging table, which is filled when it is first asked for. */
  String stage(Staging staging) throws SQLException {
    String table = "load." + staging.name().toLowerCase(Locale.ROOT);
    if (staged.add(staging)) {
      run("CREATE TABLE %1$s AS TABLE %1$s_rows".formatted(table));
      run("VACUUM ANALYZE " + table);
    }
    return table;
  }

  private static String resource(String name) throws IOException {
    try (InputStream sql = requireNonNull(Lab.class.getResourceAsStream("/bench/" + name))) {
      return new String(sql.readAllBytes(), UTF_8);
    }
  }

  void dropDimension() throws SQLException {
    run(
        "SELECT scd.undefine('dim', purge => true) FROM scd.dimension WHERE dimension = 'dim'; DROP TABLE IF EXISTS dim");
  }

  /** Declares "dim" over a source of the workload's shape, with periods of the baseline's type. */
  void define(String source, boolean dated, boolean fullExtract, String... options)
      throws SQLException {
    List<String> all = new ArrayList<>(List.of(options));
    all.add("time_type => 'timestamp'");
    all.add("on_missing => '%s'".formatted(fullExtract ? "close" : "keep"));
    all.add(dated ? "effective_at => 'updated_at'" : Customers.trackAllBut());
    define(source, "{customer_id}", String.join(", ", all));
  }

  void define(String source, String key, String options) throws SQLException {
    run("SELECT scd.define('dim', '%s', '%s', %s)".formatted(source, key, options));
  }

  /** Seconds for a merge of "dim", commit included, from a settled state. */
  double merge(String asOf) throws SQLException {
    return merge(2, asOf);
  }

  double merge(int type, String asOf) throws SQLException {
    settleDimension();
    return time("SELECT scd%d_merge('dim', '%s')".formatted(type, asOf));
  }

  /** Seconds for a merge that must find nothing to write. */
  double mergeAgain(int type, String asOf) throws SQLException {
    double seconds = merge(type, asOf);
    check(
        "the number of rows that a repeat wrote",
        one("SELECT inserted + updated FROM scd.run ORDER BY run_id DESC LIMIT 1"),
        "0");
    return seconds;
  }

  void settleDimension() throws SQLException {
    settle("dim, " + LEDGER + ", " + JOURNAL);
  }

  /** Replaces a table by the rows of a query. */
  void fill(String table, String query) throws SQLException {
    run("DROP TABLE IF EXISTS %1$s; CREATE TABLE %1$s AS %2$s".formatted(table, query));
    settle(table);
  }

  /** An empty table is left unanalysed, as a new one is. */
  void settle(String tables) throws SQLException {
    if (!run("SELECT 1 FROM " + tables.split(",", -1)[0] + " LIMIT 1").isEmpty()) {
      run("VACUUM ANALYZE " + tables);
    }
    run("CHECKPOINT");
  }

  double time(String sql) throws SQLException {
    long start = System.nanoTime();
    run(sql);
    return (System.nanoTime() - start) / 1e9;
  }

  /** A digest of some columns of a query's rows, whatever their order. */
  String digest(String columns, String query) throws SQLException {
    return one(
        "SELECT count(*), sum(hashtextextended(ROW(%s)::text, 0)) FROM (%s) digested"
            .formatted(columns, query));
  }

  /** A digest of versions of customers, less their surrogate keys and audit times. */
  String digest(String query) throws SQLException {
    return digest(Customers.VALUES + ", valid_from, valid_to, is_current, record_version", query);
  }

  /** A table's size with its indexes. */
  long bytes(String table) throws SQLException {
    return number("SELECT pg_total_relation_size('" + table + "')");
  }

  long number(String query) throws SQLException {
    return Long.parseLong(one(query));
  }

  /** A run's time, for merges that must each have a later one. */
  static String minutesAfter(String day, int minutes) {
    return LocalDate.parse(day).atStartOfDay().plusMinutes(minutes).toString();
  }

  static void check(String what, Object found, Object expected) {
    if (!found.equals(expected)) {
      throw new IllegalStateException(what + " is " + found + ", and should be " + expected);
    }
  }
}
