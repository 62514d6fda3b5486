package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.pgscd.testbed.commands.RepairCommandsTest.each;
import static org.pgscd.testbed.commands.RepairCommandsTest.json;

import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.Server;

/** What "scd status" tells a monitor, and what a role that only reads may do. */
public class WatchingTest {

  /** From PostgreSQL 17 on, transaction_timeout ends a session so. Before, only an operator can. */
  @OnBothHosts
  void aMergeWhoseSessionIsEndedDidNotFinish(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client scheduler = w.connect()) {
      w.run(
          """
          CREATE TABLE pause AS SELECT 0 AS seconds;
          CREATE VIEW s AS SELECT 1 AS id FROM pause, pg_sleep(seconds);
          SELECT scd.define('d', 's', '{id}')
          """);
      scheduler.run("CALL scd.merge_all()");
      w.run("UPDATE pause SET seconds = 600");
      String pid = scheduler.one("SELECT pg_backend_pid()");
      boolean timesOut =
          w.one("SELECT current_setting('server_version_num')::int >= 170000").equals("t");
      if (timesOut) {
        scheduler.run("SET transaction_timeout = '1s'");
      }
      FutureTask<List<String>> merge =
          new FutureTask<>(() -> scheduler.run("CALL scd.merge_all()"));
      new Thread(merge).start();
      if (!timesOut) {
        Warehouse.await(
            w, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND pid = " + pid);
        assertThat(w.scd("status", "--check").exitCode()).isZero();
        w.run("SELECT pg_terminate_backend(" + pid + ")");
      }
      assertThatThrownBy(merge::get).hasMessageContaining("terminating connection");
      Warehouse.await(w, "SELECT 1 FROM scd._unfinished");

      Cli status = w.scd("status", "--check");
      assertThat(status.exitCode()).isEqualTo(1);
      assertThat(status.out()).contains("did not finish");
      w.run("UPDATE pause SET seconds = 0");
      assertThat(w.scd("merge").exitCode()).isZero();
      assertThat(w.scd("status", "--check").exitCode()).isZero();
      assertThat(w.run("SELECT status FROM scd.run ORDER BY run_id"))
          .containsExactly("succeeded", "failed", "succeeded");
    }
  }

  @OnBothHosts
  void aReaderSeesHealthButNoRejectsOrPastValues(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String monitor = w.url(w.newRole());
      w.run(
          "CREATE TABLE s AS SELECT 1 AS id, 'old' AS v; SELECT scd.define('d', 's', '{id}', on_bad_row => 'reject')");
      assertThat(w.scd("status", "--check").exitCode()).isZero();
      assertThat(w.scd("status", "--check", "--max-age", "1d2h").out())
          .contains("d has never been merged");
      assertThat(w.scd("status", "--check", "--max-age", "26").exitCode()).isEqualTo(2);
      assertThat(w.scd("status", "--max-age", "26h").exitCode()).isEqualTo(2);
      w.run(
          "INSERT INTO s VALUES (NULL, 'bad'); SELECT scd2_merge('d'); UPDATE s SET v = 'new'; SELECT scd2_merge('d')");
      Cli rejecting = w.scd("status", "--check", "--max-age", "26h");
      assertThat(rejecting.exitCode()).isEqualTo(1);
      assertThat(rejecting.out()).contains("(id = NULL) has NULL in the key");
      w.run("DELETE FROM s WHERE id IS NULL");
      assertThat(w.scd("status", "--check", "--max-age", "0s").out())
          .contains("no successful merge for");
      w.run("ALTER TABLE s RENAME TO gone");
      assertThat(w.scd("merge").exitCode()).isEqualTo(1);
      w.run("ALTER TABLE gone RENAME TO s; SELECT scd.undo('d', 2)");

      Cli blind = Cli.at(monitor, "status", "--json");
      assertThat(blind.exitCode()).isZero();
      assertThat(each(json(blind), "dimensions", "failing")).containsExactly("null");
      assertThat(Cli.at(monitor, "status", "--check").exitCode()).isEqualTo(1);
      assertThat(Cli.at(monitor, "runs", "d").err()).contains("scd.grant_read");

      try (Client reader = new Client(monitor)) {
        String role = reader.one("SELECT current_user");
        w.run("SELECT scd.grant_read('d', '" + role + "')");
        Cli seen = Cli.at(monitor, "status", "--check", "--json");
        assertThat(seen.exitCode()).isEqualTo(1);
        assertThat(each(json(seen), "dimensions", "failing")).containsExactly("true");
        assertThat(each(json(Cli.at(monitor, "runs", "--json")), "runs", "operation"))
            .containsExactly("undo", "merge", "merge", "merge");
        w.scd("merge").orThrow();
        assertThat(Cli.at(monitor, "status", "--check").orThrow()).contains("d has recovered");
        assertThat(Cli.at(monitor, "validate", "d").orThrow()).isEqualTo("Consistent: d\n");

        assertThat(w.run("TABLE scd.reject")).isNotEmpty();
        assertThat(reader.run("TABLE scd.reject")).isEmpty();
        for (String forbidden :
            List.of(
                "SELECT scd.changes('d', 2)",
                "SELECT scd.as_known_at(NULL::d, now())",
                "SELECT v FROM _scd_d",
                "TABLE _scdlog_d",
                "SELECT scd.preview('d')",
                "SELECT scd2_merge('d')",
                "SELECT scd.undo('d', 1)",
                "SELECT scd.erase('d', '{\"id\": 1}')",
                "UPDATE d SET v = 'mine'")) {
          assertThat(Warehouse.refusal(reader, forbidden).code()).as(forbidden).isEqualTo("42501");
        }
        w.run("SELECT scd.revoke_read('d', '" + role + "')");
        assertThat(Cli.at(monitor, "status", "--check").out()).contains("cannot be seen");
        assertThat(reader.run("TABLE scd._journaled")).isEmpty();
      }
    }
  }

  @Test
  void aJobThatCannotStartIsAFailure() throws Exception {
    assumeTrue(Warehouse.available("pg_cron"), "pg_cron is not installed in " + Warehouse.server());
    try (Server server = Server.start(Map.of("fsync", "off", "TimeZone", "Asia/Tokyo"));
        Client home = new Client(server.url("postgres", "postgres"))) {
      String url = server.url("postgres", "postgres");
      Cli.at(url, "install", "--host", "portable").orThrow();
      home.run(
          """
          CREATE EXTENSION pg_cron; CREATE ROLE loader NOLOGIN; GRANT USAGE ON SCHEMA cron TO loader;
          CREATE TABLE s AS SELECT 1 AS id; SELECT scd.define('d', 's', '{id}')
          """);
      home.run("SELECT scd.grant_merge('d', 'loader')");
      String schedule = "SET ROLE loader; SELECT scd.schedule('d', '0 2 1 1 *'); RESET ROLE";
      assertThat(Warehouse.refusal(home, schedule).message()).contains("loader cannot log in");
      home.run("ALTER ROLE loader LOGIN; " + schedule);
      assertThat(home.takeNotices())
          .anyMatch(notice -> String.valueOf(notice.detail()).contains("in GMT"));
      assertThat(Cli.at(url, "status", "--check").orThrow()).contains("0 2 1 1 *");

      home.run("ALTER ROLE loader NOLOGIN");
      assertFails(url, "role loader cannot log in");
      home.run(
          "ALTER ROLE loader LOGIN; SELECT cron.alter_job(jobid, active => false) FROM cron.job");
      assertFails(url, "is switched off");
    }
  }

  public static void assertFails(String url, String reason) {
    Cli check = Cli.at(url, "status", "--check");
    assertThat(check.exitCode()).isEqualTo(1);
    assertThat(check.out()).contains("is failing", reason);
    assertThat(Cli.at(url, "doctor").out()).contains(reason);
  }
}
