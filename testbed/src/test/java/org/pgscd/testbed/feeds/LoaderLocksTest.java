package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.FutureTask;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * Every call that reads the source takes turns with a loader that loads and merges in one
 * transaction.
 */
class LoaderLocksTest {
  private static final String MERGE = "SELECT scd2_merge('d')";
  private static final String DEFINE = "SELECT scd.define('d', 's', '{id}')";
  private static final List<String> CALLS =
      List.of(
          MERGE,
          "CALL scd.merge_all()",
          "SELECT scd2_merge('d', dry_run => true)",
          "SELECT scd.preview('d')",
          DEFINE);

  /** The other call starts between the two halves. */
  private record Loader(String first, String then) {}

  private static final List<Loader> LOADERS =
      List.of(
          new Loader("TRUNCATE a; INSERT INTO a VALUES (1, random())", MERGE),
          new Loader(MERGE, "TRUNCATE a; INSERT INTO a VALUES (1, random()); " + MERGE),
          new Loader("TRUNCATE b", "TRUNCATE a; INSERT INTO a VALUES (1, random()); " + MERGE),
          new Loader("REFRESH MATERIALIZED VIEW m", MERGE));

  @OnBothHosts
  void neitherIsRolledBack(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect();
        Client caller = w.connect()) {
      w.run(
          """
          CREATE TABLE a AS SELECT 1 AS id, random() AS v;
          CREATE TABLE b (LIKE a);
          CREATE MATERIALIZED VIEW m AS SELECT 2 AS id, random() AS v;
          CREATE VIEW s AS TABLE a UNION ALL TABLE b UNION ALL TABLE m;
          """
              + DEFINE);
      String pid = caller.one("SELECT pg_backend_pid()");
      // A short try for a lock may come first, and is not the wait that matters.
      String waiting =
          "SELECT 1 FROM pg_locks WHERE NOT granted AND waitstart < clock_timestamp() - interval '80 ms' AND pid = "
              + pid;
      for (Loader load : LOADERS) {
        for (String call : CALLS) {
          loader.run("BEGIN; " + load.first());
          FutureTask<List<String>> other = new FutureTask<>(() -> caller.run(call));
          new Thread(other).start();
          Warehouse.await(w, waiting);
          loader.run(load.then() + "; COMMIT");
          other.get();
          assertThat(w.run("SELECT id, v FROM d WHERE is_current"))
              .as("%s beside %s", call, load)
              .containsExactlyInAnyOrderElementsOf(w.run("TABLE s"));
        }
      }
    }
  }

  @OnBothHosts
  void theCallersLockTimeoutStillHolds(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect()) {
      w.run("CREATE TABLE s (id int); " + DEFINE);
      w.run("SET lock_timeout = '200ms'");
      assertThat(w.run(MERGE + " LIMIT 1; SHOW lock_timeout")).endsWith("200ms");
      loader.run("BEGIN; TRUNCATE s");
      assertThat(Warehouse.refusal(w, MERGE).code()).isEqualTo("55P03");
    }
  }
}
