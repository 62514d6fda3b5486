package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.LocalServer;
import org.pgscd.testbed.server.Server;

/**
 * Whatever happens to a merge, the dimension is wholly before or wholly after, and the next
 * succeeds.
 */
public class FaultsTest {
  private static final String MERGE = "SELECT inserted, updated FROM scd2_merge('d')";
  private static final String STATE =
      "SELECT count(*), count(*) FILTER (WHERE is_current AND v = 'new'), (SELECT count(*) FROM scd.run) FROM d";
  private static final String BEFORE = "100 | 0 | 1";
  private static final String AFTER = "200 | 100 | 2";
  private static final String WAITING =
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  /**
   * A filled dimension whose source has changed. Its inserts wait for advisory lock 1, after its
   * updates.
   */
  public static void prepare(Client client) throws SQLException {
    client.run(
        "CREATE TABLE s AS SELECT id, 'old' AS v FROM generate_series(1, 100) id; SELECT scd.define('d', 's', '{id}', on_missing => 'close')");
    client.run(
        """
        SELECT scd2_merge('d');
        UPDATE s SET v = 'new';
        CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
        CREATE TRIGGER gate BEFORE INSERT ON d EXECUTE FUNCTION gate()
        """);
  }

  /** Starts a merge, and returns once it is held halfway. */
  private Future<String> halfway(Client holder, Client merger) throws Exception {
    holder.run("SELECT pg_advisory_lock(1)");
    Future<String> merge =
        threads.submit(
            () -> {
              try {
                return merger.one(MERGE);
              } catch (SQLException e) {
                return e.getSQLState();
              }
            });
    Warehouse.await(holder, WAITING);
    return merge;
  }

  private static void assertUntouchedThenMerges(Client reader, Client merger) throws SQLException {
    reader.run("SELECT pg_advisory_unlock_all()");
    assertThat(reader.one(STATE)).isEqualTo(BEFORE);
    assertThat(merger.one(MERGE)).isEqualTo("100 | 100");
    assertThat(reader.one(STATE)).isEqualTo(AFTER);
    assertThat(merger.run("SELECT * FROM scd.validate('d')")).isEmpty();
  }

  @OnBothHosts
  void eightCallersTakeTurns(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      prepare(w);
      w.run("SELECT pg_advisory_lock(1)");
      List<Future<String>> merges = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        merges.add(
            threads.submit(
                () -> {
                  try (Client caller = w.connect()) {
                    return caller.one(MERGE);
                  }
                }));
      }
      Warehouse.await(w, "SELECT 1 FROM (" + WAITING + ") w HAVING count(*) = 8");
      w.run("SELECT pg_advisory_unlock(1)");
      List<String> results = new ArrayList<>();
      for (Future<String> merge : merges) {
        results.add(merge.get());
      }
      assertThat(results).containsOnlyOnce("100 | 100").containsOnly("100 | 100", "0 | 0");
      assertThat(w.one(STATE)).isEqualTo("200 | 100 | 9");
      assertThat(w.run("SELECT * FROM scd.validate('d')")).isEmpty();
    }
  }

  @OnBothHosts
  void readersSourceWritersAndOtherDimensionsDoNotWait(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client merger = w.connect()) {
      prepare(w);
      Future<String> merge = halfway(w, merger);
      w.run("SET lock_timeout = '5s'");
      assertThat(w.one(STATE)).isEqualTo(BEFORE);
      w.run(
          "UPDATE s SET v = 'newer'; INSERT INTO s VALUES (101, 'newer'); SELECT scd.define('other', 's', '{id}')");
      assertThat(w.one("SELECT inserted FROM scd2_merge('other')")).isEqualTo("101");
      w.run("SELECT pg_advisory_unlock(1)");
      assertThat(merge.get()).isEqualTo("100 | 100");
      assertThat(w.one("SELECT count(*), min(v), max(v) FROM d WHERE is_current"))
          .isEqualTo("100 | new | new");
      assertThat(merger.one(MERGE)).isEqualTo("101 | 100");
    }
  }

  @OnBothHosts
  void eachMergeSeesOneStateOfABusySource(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client writer = w.connect()) {
      w.run(
          "CREATE TABLE s AS SELECT id, 0 AS v FROM generate_series(1, 300) id; SELECT scd.define('d', 's', '{id}', on_missing => 'close')");
      AtomicBoolean done = new AtomicBoolean();
      Future<?> writing =
          threads.submit(
              () -> {
                for (int i = 0; i < 5000 && !done.get(); i++) {
                  writer.run("UPDATE s SET id = id + 1, v = v + 1");
                }
                return null;
              });
      for (int i = 0; i < 15; i++) {
        w.run("SELECT scd2_merge('d', force => true)");
        assertThat(w.one("SELECT count(*), count(DISTINCT v), min(id - v) FROM d WHERE is_current"))
            .isEqualTo("300 | 1 | 1");
      }
      done.set(true);
      writing.get();
    }
  }

  @OnBothHosts
  void anOlderSnapshotFailsToSerialize(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client late = w.connect()) {
      prepare(w);
      late.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      w.run(MERGE);
      assertThat(Warehouse.refusal(late, MERGE).code()).isEqualTo("40001");
      assertThat(w.one(STATE)).isEqualTo(AFTER);
    }
  }

  @OnBothHosts
  void aRowEditedByHandMeanwhileIsNotLost(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client merger = w.connect()) {
      prepare(w);
      w.run("CREATE TRIGGER early BEFORE UPDATE ON d EXECUTE FUNCTION gate()");
      Future<String> merge = halfway(w, merger);
      w.run("UPDATE d SET scd_updated_at = now() WHERE id = 7; SELECT pg_advisory_unlock(1)");
      assertThat(merge.get()).isIn("40001", "23505");
      assertUntouchedThenMerges(w, merger);
    }
  }

  @OnBothHosts
  void cancelAndTimeoutLeaveTheConnectionUsable(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client merger = w.connect()) {
      prepare(w);
      Future<String> merge = halfway(w, merger);
      w.run("SELECT pg_cancel_backend(pid) FROM (" + WAITING + ") w");
      assertThat(merge.get()).isEqualTo("57014");
      for (int milliseconds : List.of(1, 2, 4, 7, 10, 15, 25, 300)) {
        assertThat(
                Warehouse.refusal(merger, "SET statement_timeout = " + milliseconds + "; " + MERGE)
                    .code())
            .isEqualTo("57014");
      }
      assertUntouchedThenMerges(w, merger);
    }
  }

  /** On PL/Java these fall in the start of the JVM and the loading of classes. */
  @OnBothHosts
  void timeoutsInAConnectionsFirstMergeLeaveItUsable(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client merger = w.connect()) {
      prepare(w);
      w.run("SELECT pg_advisory_lock(1)");
      for (int milliseconds = 5; milliseconds < 150; milliseconds += 5) {
        assertThat(
                Warehouse.refusal(merger, "SET statement_timeout = " + milliseconds + "; " + MERGE)
                    .message())
            .doesNotContain("NoClassDefFoundError");
      }
      assertUntouchedThenMerges(w, merger);
    }
  }

  @Test
  void aCancelWhileAnyClassLoadsIsReportedAsOne() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PLJAVA);
        Client merger = w.connect()) {
      prepare(w);
      // A session's advisory locks outlast each cancel, so they record the classes that had theirs.
      w.run(
          """
          ALTER TABLE sqlj.jar_entry RENAME TO stored;
          CREATE FUNCTION cancel_once(e sqlj.stored) RETURNS bytea LANGUAGE plpgsql STABLE AS $$
          BEGIN
            IF e.entryname LIKE '%.class' AND e.entryname NOT LIKE '%/Loading.class'
               AND NOT EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND classid = 7 AND objid = e.entryid) THEN
              PERFORM pg_advisory_lock(7, e.entryid);
              RAISE query_canceled;
            END IF;
            RETURN e.entryimage;
          END $$;
          CREATE VIEW sqlj.jar_entry AS SELECT entryid, entryname, jarid, cancel_once(e) AS entryimage FROM sqlj.stored e
          """);
      int classes =
          Integer.parseInt(
              w.one(
                  "SELECT count(*) FROM sqlj.stored WHERE entryname LIKE '%.class' AND entryname !~ 'package-info'"));
      for (int loaded = 1; loaded < classes; loaded++) {
        assertThat(Warehouse.refusal(merger, MERGE).code()).isEqualTo("57014");
      }
      assertUntouchedThenMerges(w, merger);
    }
  }

  @OnBothHosts
  void aTerminatedBackendLeavesNothing(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client merger = w.connect()) {
      prepare(w);
      Future<String> merge = halfway(w, merger);
      w.run("SELECT pg_terminate_backend(pid) FROM (" + WAITING + ") w");
      assertThat(merge.get()).isIn("57P01", "08006");
      assertUntouchedThenMerges(w, w);
    }
  }

  @OnBothHosts
  void aKilledServerRecovers(Host host) throws Exception {
    Warehouse.local(Warehouse.server());
    Warehouse.require(host);
    try (LocalServer server = (LocalServer) Server.start(Map.of("restart_after_crash", "off"))) {
      String url = server.url("postgres", "postgres");
      Cli.at(url, "install", "--host", host.toString()).orThrow();
      try (Client holder = new Client(url);
          Client merger = new Client(url)) {
        prepare(holder);
        Future<String> merge = halfway(holder, merger);
        // Commits something else, so that the merge's own half is in the log that is replayed.
        holder.run("CREATE TABLE flushed ()");
        ProcessHandle.of(Long.parseLong(holder.one(WAITING))).orElseThrow().destroyForcibly();
        assertThat(merge.get()).isEqualTo("08006");
      }
      while (Files.exists(server.data().resolve("postmaster.pid"))) {
        Thread.sleep(25);
      }
      server.start();
      try (Client client = new Client(url)) {
        assertUntouchedThenMerges(client, client);
      }
    }
  }
}
