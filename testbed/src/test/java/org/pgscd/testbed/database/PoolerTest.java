package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PgBouncer;
import org.pgscd.testbed.Warehouse;

/** Through a pooler in transaction mode, nothing may outlive one of our transactions. */
class PoolerTest {
  private static final String CHANGELOG =
      """
      databaseChangeLog:
        - changeSet:
            id: source
            author: test
            changes:
              - sql: CREATE TABLE s AS SELECT 1 AS id
              - sql: SELECT scd.define('from_sql', 's', '{id}', time_zone => 'Asia/Tokyo')
        - changeSet:
            id: alone
            author: test
            runInTransaction: false
            changes:
              - sql: CREATE INDEX CONCURRENTLY ON s (id)
              - scdDimension: {dimension: outside, source: s, key: id}
        - changeSet:
            id: after
            author: test
            changes:
              - sql: SELECT scd.define('later', 's', '{id}')
              - scdDimension: {dimension: from_yaml, source: s, key: id}
      """;

  /** PgBouncer itself sets the first three for each client. */
  private static final String LEFT_BEHIND =
      """
      SELECT name FROM pg_settings WHERE source = 'session' AND name !~ '^(application_name|DateStyle|TimeZone|transaction_.*)$'
      UNION ALL SELECT 'queue' WHERE current_setting('scd.declarations', true) <> ''
      UNION ALL SELECT 'lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
      UNION ALL SELECT statement FROM pg_prepared_statements
      """;

  @OnBothHosts
  void everyCommandWorksAndLeavesNothingBehind(Host host, @TempDir Path folder) throws Exception {
    Warehouse.require(host);
    try (Warehouse w = Warehouse.empty();
        PgBouncer pooler = PgBouncer.before(Warehouse.server(), folder)) {
      String url = pooler.url(w.name());
      if (host == Host.PLJAVA) {
        try (Warehouse other = Warehouse.empty()) {
          assertThat(Cli.at(pooler.url(other.name()), "install", "--host", "pljava").err())
              .contains("cannot be set up through a connection pooler");
          assertThat(other.one("SELECT to_regnamespace('scd'), to_regnamespace('sqlj')"))
              .isEqualTo("NULL | NULL");
        }
        w.scd("install", "--host", "pljava").orThrow();
        w.run("UPDATE scd.installation SET build = 'earlier'");
      }
      assertThat(leftInEachBackend(url)).isEmpty();

      assertThat(Cli.at(url, "install", "--host", host.toString()).orThrow()).contains("Installed");
      String changelog = Files.writeString(folder.resolve("log.yaml"), CHANGELOG).toString();
      assertThat(Cli.at(url, "apply", changelog).orThrow())
          .contains("Dimensions up to date: from_sql, from_yaml, later, outside");
      assertThat(Cli.at(url, "apply", changelog).orThrow()).contains("Changesets run: none");
      Cli.at(url, "merge", "--as-of", "2024-01-01").orThrow();
      assertThat(w.one("SELECT valid_from = '2023-12-31 15:00+00' FROM from_sql")).isEqualTo("t");
      w.run(
          "CREATE TABLE sale AS SELECT 1 AS id, now() AS at, NULL::bigint AS sk; SELECT scd.link('sale', 'from_sql', '{id}', 'at', 'sk')");
      try (Client loader = w.connect();
          Client pooled = new Client(url)) {
        loader.run("BEGIN; LOCK sale");
        FutureTask<Cli> refresh = new FutureTask<>(() -> Cli.at(url, "refresh"));
        new Thread(refresh).start();
        String waiting =
            "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'";
        Warehouse.await(w, "SELECT pid " + waiting);
        w.run("SELECT pg_cancel_backend(pid) " + waiting);
        assertThat(refresh.get().exitCode()).isEqualTo(1);
        loader.run("ROLLBACK");
        assertThat(pooled.run("SELECT name FROM scd.problems()")).containsExactly("sale");
      }
      assertThat(leftInEachBackend(url)).isEmpty();
      for (String command :
          List.of("refresh", "apply", "upgrade", "status", "validate", "explain", "doctor")) {
        Cli.at(url, command).orThrow();
      }
      Files.writeString(
          Path.of(changelog),
          CHANGELOG.replace("id: after", "id: new").replace("'later', 's'", "'later', 'none'"));
      assertThat(Cli.at(url, "apply", changelog).err())
          .contains("changeset new of log.yaml failed");
      assertThat(leftInEachBackend(url)).isEmpty();

      if (host == Host.PORTABLE) {
        try (Client pooled = new Client(url)) {
          pooled.jdbc().execute("SELECT scd.define('filed', 's', '{id}')");
          assertThat(pooled.one("DELETE FROM scd._filing RETURNING dimension")).isEqualTo("filed");
        }
      }
      Cli.at(url, "uninstall", "--force").orThrow();
      assertThat(leftInEachBackend(url)).isEmpty();
    }
  }

  /** As many open transactions as the pool has backends hold one each. */
  private static List<String> leftInEachBackend(String url) throws SQLException {
    try (Client first = new Client(url);
        Client second = new Client(url);
        Client third = new Client(url)) {
      List<String> left = new ArrayList<>();
      for (Client client : List.of(first, second, third)) {
        left.addAll(client.run("BEGIN; " + LEFT_BEHIND));
      }
      for (Client client : List.of(first, second, third)) {
        client.run("COMMIT");
      }
      return left;
    }
  }
}
