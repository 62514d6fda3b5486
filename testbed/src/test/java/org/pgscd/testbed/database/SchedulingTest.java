package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.commands.WatchingTest;
import org.pgscd.testbed.server.Server;

class SchedulingTest {
  private static final String TWO_DIMENSIONS =
      """
      CREATE TABLE bad AS SELECT NULL::int AS id;
      CREATE TABLE good AS SELECT 1 AS id;
      SELECT scd.define('a', 'bad', '{id}'), scd.define('b', 'good', '{id}', type => 1)
      """;
  private static final String RUNS =
      "SELECT DISTINCT dimension, status, error_code FROM scd.run ORDER BY 1";

  @OnBothHosts
  void mergeAllGoesOnAfterAFailureAndRaisesAtTheEnd(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(TWO_DIMENSIONS);
      ServerMessage failure = Warehouse.refusal(w, "CALL scd.merge_all()");
      assertThat(failure.message()).isEqualTo("1 of 2 merges failed");
      assertThat(failure.detail())
          .isEqualTo("public.a: source bad of dimension a has rows with NULL in the key");
      assertThat(w.run(RUNS)).containsExactly("a | failed | 23502", "b | succeeded | NULL");
      w.run("CALL scd.merge_all('{b}')");
      assertThat(w.one("SELECT count(*) FROM b")).isEqualTo("1");
    }
  }

  @OnBothHosts
  void withoutPgCronHereTheMessageHasTheStatementToRun(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client home = new Client(Warehouse.server().url("postgres", "postgres"))) {
      w.run(TWO_DIMENSIONS);
      ServerMessage refusal = Warehouse.refusal(w, "SELECT scd.schedule('b', '0 0 1 1 *')");
      assertThat(refusal.code()).isEqualTo("55000");
      if (!Warehouse.available("pg_cron")) {
        assertThat(refusal.hint())
            .contains("shared_preload_libraries", "CREATE EXTENSION pg_cron;");
        return;
      }
      home.run(
          "CREATE EXTENSION IF NOT EXISTS pg_cron; " + refusal.hint().replaceFirst(".*run: ", ""));
      String jobs = "SELECT command FROM cron.job WHERE database = '" + w.name() + "'";
      assertThat(home.one(jobs)).isEqualTo("CALL scd.merge_all(ARRAY['public.b'])");
      home.run(
          Warehouse.refusal(w, "SELECT scd.unschedule('b')").hint().replaceFirst(".*run: ", ""));
      assertThat(home.run(jobs)).isEmpty();
    }
  }

  /**
   * pg_cron fires on the minute, so the hosts share one wait: the second is in another database.
   */
  @Test
  void realJobsFireAndTheirFailuresAreLogged() throws Exception {
    assumeTrue(Warehouse.available("pg_cron"), "pg_cron is not installed in " + Warehouse.server());
    try (Server server = Server.start(Map.of("max_worker_processes", "16"));
        Client home = installAndConnect(server.url("postgres", "postgres"))) {
      home.run(TWO_DIMENSIONS);
      assertThat(Warehouse.refusal(home, "SELECT scd.schedule('a', '* * * * *')").hint())
          .endsWith("CREATE EXTENSION pg_cron;");
      home.run("CREATE EXTENSION pg_cron");
      home.run("CREATE DATABASE other");
      Cli.at(server.url("other", "postgres"), "install", "--host", "portable").orThrow();
      try (Client other = new Client(server.url("other", "postgres"))) {
        other.run(TWO_DIMENSIONS);
        for (String dimension : List.of("a", "b")) {
          String schedule = "SELECT scd.schedule('" + dimension + "', '* * * * *')";
          home.run(
              schedule
                  + "; "
                  + schedule
                  + "; "
                  + Warehouse.refusal(other, schedule).hint().replaceFirst(".*run: ", ""));
        }
        assertThat(home.one("SELECT count(*) FROM cron.job")).isEqualTo("4");
        home.run("SELECT scd.define('c', 'good', '{id}')");
        home.run(
            """
            CREATE TABLE fact AS SELECT 1 AS id, NULL::bigint AS b_key; SELECT scd.link('fact', 'b', '{id}', NULL, 'b_key');
            SELECT scd.schedule_refresh('0 0 1 1 *'), scd.schedule_refresh('* * * * *', '{b}')
            """);
        home.run(
            """
            CREATE ROLE barred LOGIN; GRANT USAGE ON SCHEMA cron TO barred; SELECT scd.grant_merge('c', 'barred');
            SET ROLE barred; SELECT scd.schedule('c', '* * * * *'); RESET ROLE;
            REVOKE EXECUTE ON PROCEDURE scd.merge_all FROM PUBLIC
            """);
        for (Client client : List.of(home, other)) {
          Warehouse.await(client, "SELECT 1 FROM scd.run HAVING count(DISTINCT dimension) = 2");
          assertThat(client.run(RUNS))
              .containsExactly("a | failed | 23502", "b | succeeded | NULL");
        }
      }
      Warehouse.await(
          home,
          "SELECT 1 FROM cron.job_run_details WHERE username = 'barred' AND status = 'failed'");
      Warehouse.await(home, "SELECT 1 FROM fact WHERE b_key = 1");
      assertThat(Cli.at(server.url("postgres", "postgres"), "status", "b").orThrow())
          .contains("* * * * *, * * * * *");
      home.run("SELECT scd.unschedule_refresh()");
      WatchingTest.assertFails(server.url("postgres", "postgres"), "failed before its merge began");
      home.run("SELECT scd.define('renamed', 'bad', '{id}', renamed_from => 'a')");
      assertThat(home.run("SELECT command FROM cron.job WHERE database = 'postgres'"))
          .contains("CALL scd.merge_all(ARRAY['public.renamed'])")
          .hasSize(3);
      home.run(
          "SELECT scd.unschedule('renamed'), scd.unschedule('renamed'), scd.undefine('b'), scd.unschedule('c')");
      assertThat(home.run("SELECT DISTINCT database FROM cron.job")).containsExactly("other");
    }
  }

  private static Client installAndConnect(String url) throws Exception {
    Cli.at(url, "install", "--host", Warehouse.available("pljava") ? "pljava" : "portable")
        .orThrow();
    return new Client(url);
  }
}
