package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.LateRow;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** A merge trusts nothing that can change under it, and holds no more than it must. */
class MovingGroundTest {
  private static final String MERGE = "SELECT inserted FROM scd2_merge('d')";
  private static final String REPEATABLE = "BEGIN ISOLATION LEVEL REPEATABLE READ; ";

  /** The answer or the error code of a statement that waits for a change to commit. */
  private static String behind(Client changer, String change, Client waiter, String statement)
      throws Exception {
    String pid = waiter.one("SELECT pg_backend_pid()");
    changer.run("BEGIN; " + change);
    FutureTask<String> answer =
        new FutureTask<>(
            () -> {
              try {
                return String.join(", ", waiter.run(statement));
              } catch (SQLException e) {
                return e.getSQLState();
              } finally {
                waiter.run("COMMIT");
              }
            });
    new Thread(answer).start();
    Warehouse.await(changer, "SELECT 1 WHERE pg_blocking_pids(" + pid + ") <> '{}'");
    changer.run("COMMIT");
    return answer.get();
  }

  @OnBothHosts
  void aSourceThatIsCreatedAnewIsNotReadWithItsOldTypes(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect()) {
      w.run("CREATE TABLE s AS SELECT 1 AS id, 0 AS v; SELECT scd.define('d', 's', '{id}')");
      w.run(MERGE);
      String reload = "DROP TABLE s; CREATE TABLE s AS SELECT 1 AS id, %s AS v";

      assertThat(behind(loader, reload.formatted("1.4"), w, MERGE))
          .isEqualTo(host == Host.PLJAVA ? "1" : "55000");
      if (host == Host.PORTABLE) {
        w.scd("apply").orThrow();
        w.run(MERGE);
      }
      assertThat(behind(loader, reload.formatted("2.5"), w, REPEATABLE + MERGE)).isEqualTo("40001");
      assertThat(behind(loader, "TRUNCATE s; INSERT INTO s VALUES (1, 3.5)", w, REPEATABLE + MERGE))
          .isEqualTo("40001");
      assertThat(behind(loader, reload.formatted("4.5"), w, MERGE)).isEqualTo("1");
      assertThat(w.run("SELECT v FROM d ORDER BY valid_from")).containsExactly("0", "1.4", "4.5");
    }
  }

  @OnBothHosts
  void aSnapshotOlderThanARewriteFailsToSerialize(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client dba = w.connect()) {
      LateRow.prepare(w);
      w.run(
          "ALTER TABLE d ADD mine int; ALTER TABLE s RENAME TO landed; CREATE VIEW s AS TABLE landed");
      String rewrite = "ALTER TABLE d ALTER mine TYPE int USING mine + 0";
      for (String call :
          List.of(
              MERGE,
              "SELECT scd.prune('d', '2024-02-01')",
              "SELECT scd.undo('d', 1)",
              "SELECT scd.erase('d', '{\"id\": 1}')",
              "SELECT scd.preview('d')")) {
        assertThat(behind(dba, rewrite, w, REPEATABLE + call)).as(call).isEqualTo("40001");
      }
      for (String change :
          List.of(
              "ALTER TABLE _scd_d ALTER v TYPE text USING v || ''",
              "ALTER TABLE landed ALTER id SET NOT NULL, ADD noise float DEFAULT random()")) {
        assertThat(behind(dba, change, w, REPEATABLE + MERGE)).as(change).isEqualTo("40001");
      }
      for (String call :
          List.of("SELECT scd.undo('d', 1)", "SELECT scd.erase('d', '{\"id\": 1}')")) {
        assertThat(
                behind(
                    dba,
                    "ALTER TABLE _scdlog_d ALTER _old TYPE jsonb USING _old - ''",
                    w,
                    REPEATABLE + call))
            .as(call)
            .isEqualTo("40001");
      }
      w.run("DROP VIEW s; ALTER TABLE landed DROP noise; ALTER TABLE landed RENAME TO s");
      LateRow.assertMerges(w.url());
    }
  }

  @OnBothHosts
  void keysThatRowSecurityHidesFromTheCallerAreNotClosed(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String caller = w.newRole();
      w.run(
          """
          CREATE TABLE s AS SELECT id, 'a' AS v FROM generate_series(1, 100) id;
          CREATE VIEW invoked WITH (security_invoker) AS TABLE s;
          CREATE VIEW nested AS TABLE invoked;
          CREATE FUNCTION rows_of_s() RETURNS SETOF s LANGUAGE sql STABLE AS 'TABLE s';
          CREATE VIEW called AS SELECT * FROM rows_of_s();
          CREATE VIEW owned AS TABLE s;
          SELECT scd.define('d_' || source, source, '{id}', on_missing => 'close')
          FROM unnest('{s,invoked,nested,called,owned}'::text[]) source
          """);
      w.run(
          """
          SELECT scd2_merge(dimension), scd.grant_merge(dimension, '%1$s') FROM scd.dimension;
          ALTER TABLE s ENABLE ROW LEVEL SECURITY;
          CREATE POLICY most ON s USING (id > 8);
          SET ROLE %1$s
          """
              .formatted(caller));
      for (String source : List.of("s", "invoked", "nested", "called")) {
        assertThat(Warehouse.refusal(w, "SELECT scd2_merge('d_" + source + "')").code())
            .as(source)
            .isEqualTo("42501");
      }
      assertThat(w.one("SELECT rows_read, deleted FROM scd2_merge('d_owned')"))
          .isEqualTo("100 | 0");
    }
  }

  @OnBothHosts
  void locksDoNotGrowWithTheMergesOfATransaction(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(
          """
          CREATE TABLE s (id int, v text, at date);
          CREATE VIEW copied AS SELECT DISTINCT id, v FROM s;
          SELECT scd.define('extracts', 'copied', '{id}', on_missing => 'close'),
                 scd.define('dated', 's', '{id}', effective_at => 'at')
          """);
      // Each round is a backfill of one and a late row of the other.
      String rounds =
          """
          DO $$ BEGIN
            FOR day IN %d..%d LOOP
              DELETE FROM s;
              INSERT INTO s SELECT id, day, date '2024-12-31' - day FROM generate_series(1, 2 + day %% 2) id;
              PERFORM scd2_merge('extracts', date '2024-12-31' - day);
              PERFORM scd2_merge('dated');
            END LOOP;
          END $$;
          SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()
          """;
      int last = Integer.getInteger("scd.backfills", 10);
      w.run("BEGIN");
      String early = w.one(rounds.formatted(1, 5));
      assertThat(w.one(rounds.formatted(6, last))).isEqualTo(early);
      w.run("COMMIT");
      assertThat(
              w.run(
                  "SELECT count(*) FROM extracts WHERE id = 1; SELECT count(*) FROM dated WHERE id = 1"))
          .containsExactly("" + last, "" + last);
    }
  }
}
