package org.pgscd.testbed.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Client;

/** One database of the benchmark, with the workload in it. */
final class Lab extends Client {
  private final Host host;

  Lab(String url, Host host) throws SQLException {
    super(url);
    this.host = host;
    run("SET TimeZone = 'UTC'");
  }

  Host host() {
    return host;
  }

  /** Makes the staging tables, and the baseline's empty dimension. */
  void load(long keys) throws SQLException, IOException {
    String workload = resource("workload.sql").replaceAll(":n\\b", String.valueOf(keys));
    int vacuum = workload.indexOf("VACUUM");
    run(workload.substring(0, vacuum));
    run(workload.substring(vacuum));
    run(resource("textbook.sql"));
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
  void define(String source, boolean dated, boolean fullExtract) throws SQLException {
    run(
        "SELECT scd.define('dim', '%s', '{customer_id}', time_type => 'timestamp', on_missing => '%s', %s)"
            .formatted(
                source,
                fullExtract ? "close" : "keep",
                dated
                    ? "effective_at => 'updated_at'"
                    : "track => '{first_name,last_name,email,phone,company,city,country,segment,credit_limit,birth_date}'"));
  }

  /** Seconds for a merge of "dim", commit included, from a settled state. */
  double merge(String asOf) throws SQLException {
    settle("dim, _scd_dim");
    return time("SELECT scd2_merge('dim', '" + asOf + "')");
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

  /** A digest of a dimension's rows, less its surrogate keys and audit times. */
  String digest(String table) throws SQLException {
    return one(
        """
        SELECT count(*), sum(hashtextextended(ROW(customer_id, first_name, last_name, email, phone, company, city, country, segment,
                                                  credit_limit, birth_date, valid_from, valid_to, is_current, record_version)::text, 0))
        FROM\s"""
            + table);
  }

  long number(String query) throws SQLException {
    return Long.parseLong(one(query));
  }

  static void check(String what, Object found, Object expected) {
    if (!found.equals(expected)) {
      throw new IllegalStateException(what + " is " + found + ", and should be " + expected);
    }
  }
}
