package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.pgscd.extension.Host;
import org.pgscd.testbed.server.Cluster;

/**
 * A fresh database on the cluster that the tests share. SQL that was written for one server runs
 * here with each source, dimension and fact table distributed by the first column of its key.
 */
public final class Distributed extends Client {
  private static final Pattern CALL =
      Pattern.compile("scd\\.(define|assign_keys)\\(('[^']*'), ('[^']*'), ('\\{(\\w+)[^']*')");

  private static final String SPREAD =
      """
      CREATE FUNCTION public.spread(relation text, by_column text) RETURNS text
      LANGUAGE plpgsql SET client_min_messages = warning AS $$
      BEGIN
        IF EXISTS (SELECT FROM pg_class WHERE oid = to_regclass(relation) AND relkind IN ('r', 'p')
                     AND oid IN (SELECT attrelid FROM pg_attribute WHERE attname = by_column)
                     AND oid NOT IN (SELECT logicalrelid FROM pg_dist_partition)) THEN
          SET LOCAL citus.multi_shard_modify_mode = sequential;
          PERFORM create_distributed_table(relation, by_column);
        END IF;
        RETURN relation;
      END $$
      """;

  private static Cluster cluster;
  private static int count;

  private final String url;

  private Distributed(String url) {
    super(url);
    this.url = url;
  }

  /** Skips the test where there is no Citus, or fails it under -Dscd.requireCitus. */
  public static void require(Host host) throws SQLException {
    if (!Cluster.isAvailable()) {
      String reason = "no installed PostgreSQL has Citus";
      assertThat(Boolean.getBoolean("scd.requireCitus")).as(reason).isFalse();
      Assumptions.abort(reason);
    }
    if (host == Host.PLJAVA) {
      Warehouse.local(Warehouse.server());
      Warehouse.require(host);
    }
  }

  public static synchronized Cluster cluster() {
    if (cluster == null) {
      try {
        cluster =
            new Cluster(2, Map.of("fsync", "off", "full_page_writes", "off", "autovacuum", "off"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return cluster;
  }

  public static synchronized Distributed on(Host host, int shards) throws SQLException {
    require(host);
    return on(cluster(), "spread" + ++count, host, shards);
  }

  public static Distributed on(Cluster cluster, String database, Host host, int shards)
      throws SQLException {
    String url = cluster.createDatabase(database);
    Cli.at(url, "install", "--host", host.toString()).orThrow();
    return at(url, shards);
  }

  /** A database in which an earlier release is installed. */
  public static synchronized Distributed of(PreviousRelease release, Host host)
      throws SQLException, IOException {
    require(host);
    String url = cluster().createDatabase("spread" + ++count);
    release.jar().run("install", "--host", host.toString(), "--url", url).orThrow();
    return at(url, 4);
  }

  private static Distributed at(String url, int shards) throws SQLException {
    Distributed client = new Distributed(url);
    client.run(SPREAD);
    client.run("SET citus.shard_count = " + shards);
    return client;
  }

  public String url() {
    return url;
  }

  @Override
  public List<String> run(String sql) throws SQLException {
    StringBuilder out = new StringBuilder();
    int at = 0;
    for (Matcher call = CALL.matcher(sql); !sql.contains("distribute_by") && call.find(at); ) {
      String by = "'" + call.group(5) + "'";
      int end = closing(sql, call.end());
      out.append(sql, at, call.start(2))
          .append("public.spread(" + call.group(2) + ", " + by + "), ")
          .append("public.spread(" + call.group(3) + ", " + by + ")")
          .append(sql, call.end(3), end)
          .append(call.group(1).equals("define") ? ", distribute_by => " + by : "");
      at = end;
    }
    return inTransaction(out.append(sql, at, sql.length()).toString());
  }

  /** Citus takes the statements of the driver's implicit transaction for separate ones. */
  private List<String> inTransaction(String sql) throws SQLException {
    Connection connection = jdbc().connection();
    if (!sql.strip().contains(";") || sql.contains("scd.define(") || !connection.getAutoCommit()) {
      return super.run(sql);
    }
    connection.setAutoCommit(false);
    try {
      List<String> rows = super.run(sql);
      connection.commit();
      return rows;
    } finally {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }

  /** Where the call ends that is open at a position. */
  private static int closing(String sql, int from) {
    boolean quoted = false;
    int depth = 1;
    for (int at = from; ; at++) {
      char c = sql.charAt(at);
      quoted ^= c == '\'';
      depth += quoted ? 0 : c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth == 0) {
        return at;
      }
    }
  }
}
