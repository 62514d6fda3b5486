package org.pgscd.testbed.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.pgscd.testbed.Warehouse.await;
import static org.pgscd.testbed.Warehouse.refusal;

import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.server.Cluster;
import org.pgscd.testbed.server.LocalServer;

/** Whatever befalls a cluster, a merge of 100 changed keys is wholly done or wholly undone. */
class ClusterFaultsTest {
  private static final String MERGE = "SELECT inserted FROM scd2_merge('d')";
  private static final String WAITING = "SELECT 1 FROM pg_locks WHERE NOT granted";

  private Cluster cluster;
  private String url;
  private int merges;

  /** One cluster meets the faults in turn, since starting it takes longer than they do. */
  @OnBothHosts
  void aMergeIsAllOrNothing(Host host) throws Exception {
    Distributed.require(host);
    try (Cluster own = new Cluster(2, Map.of("fsync", "off", "citus.recover_2pc_interval", "-1"));
        Distributed c = Distributed.on(own, "faults", host, 6)) {
      cluster = own;
      url = c.url();
      c.run("CREATE TABLE s AS SELECT id, 0 AS v FROM generate_series(1, 100) id");
      c.run("SELECT scd.define('d', 's', '{id}')");
      c.run("CREATE TABLE gate (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
      c.run("SELECT create_distributed_table('gate', 'id', colocate_with => 's')");
      mergeNext();
      twoMergesAtOnce();
      aBadRowInOneShard();
      aWorkerDiesDuringTheMerge();
      aWorkerDiesDuringTheCommit();
      aShardMovesToANewWorker();
    }
  }

  private String one(String sql) throws SQLException {
    try (Client c = new Client(url)) {
      return c.one(sql);
    }
  }

  private Client on(LocalServer worker) {
    return new Client(worker.url("faults", "postgres"));
  }

  private String keyOn(LocalServer worker) throws SQLException {
    return one(
        "SELECT min(n) FROM generate_series(1, 100) n JOIN pg_dist_shard_placement ON shardid = get_shard_id_for_distribution_column('d', n) WHERE nodeport = "
            + worker.port());
  }

  private static <T> Future<T> meanwhile(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }

  /** The dimension has just what the merges so far wrote. Then every key changes in the source. */
  private void checkAndChange() throws SQLException {
    try (Client c = new Client(url)) {
      assertThat(c.one("SELECT count(*), count(DISTINCT scd_id), max(record_version) FROM d"))
          .isEqualTo("%1$s | %1$s | %2$s".formatted(100 * merges, merges));
      assertThat(c.one("SELECT count(*) FROM scd.run")).isEqualTo(String.valueOf(merges));
      assertThat(c.run("SELECT * FROM scd.validate('d')")).isEmpty();
      c.run("UPDATE s SET v = v + 1");
    }
  }

  private void mergeNext() throws SQLException {
    assertThat(one(MERGE)).isEqualTo("100");
    merges++;
    checkAndChange();
  }

  private void twoMergesAtOnce() throws Exception {
    try (Client first = new Client(url);
        Client watcher = new Client(url)) {
      first.run("BEGIN");
      assertThat(first.one(MERGE)).isEqualTo("100");
      Future<String> second = meanwhile(() -> one(MERGE));
      await(watcher, WAITING);
      first.run("COMMIT");
      assertThat(second.get()).isEqualTo("0");
      watcher.run("DELETE FROM scd.run WHERE inserted = 0");
    }
    merges++;
    checkAndChange();
  }

  private void aBadRowInOneShard() throws Exception {
    try (Client c = new Client(url)) {
      c.run("INSERT INTO s VALUES (7, -1)");
      assertThat(refusal(c, MERGE).detail()).isEqualTo("Rows: 2. First keys (id): (7).");
      c.run("DELETE FROM s WHERE v < 0");
      // This one shows only once the other shards are being written.
      c.run("ALTER TABLE d ADD CONSTRAINT small CHECK (v < 1000)");
      c.run("UPDATE s SET v = 1000 WHERE id = 7");
      assertThat(refusal(c, MERGE).code()).isEqualTo("23514");
      c.run("ALTER TABLE d DROP CONSTRAINT small");
    }
    checkAndChange();
    mergeNext();
  }

  private void aWorkerDiesDuringTheMerge() throws Exception {
    LocalServer victim = cluster.workers().get(0);
    try (Client holder = on(victim);
        Client watcher = on(victim)) {
      holder.run("BEGIN");
      holder.run("SELECT 1 FROM d WHERE is_current AND id = " + keyOn(victim) + " FOR UPDATE");
      Future<String> merge = meanwhile(() -> one(MERGE));
      await(watcher, WAITING);
      victim.crash();
      assertThatThrownBy(merge::get).hasCauseInstanceOf(SQLException.class);
    }
    victim.start();
    one("SELECT recover_prepared_transactions()");
    checkAndChange();
    mergeNext();
  }

  /** One worker has prepared and dies, while a deferred constraint keeps the other from it. */
  private void aWorkerDiesDuringTheCommit() throws Exception {
    LocalServer victim = cluster.workers().get(0);
    LocalServer slow = cluster.workers().get(1);
    String enter = "INSERT INTO gate VALUES (" + keyOn(slow) + ")";
    try (Client holder = on(slow);
        Client watcher = on(victim);
        Client merger = new Client(url)) {
      holder.run("BEGIN");
      holder.run(enter);
      merger.run("BEGIN");
      merger.run(MERGE);
      merger.run(enter);
      Future<?> commit = meanwhile(() -> merger.run("COMMIT"));
      await(watcher, "SELECT 1 FROM pg_prepared_xacts");
      victim.crash();
      holder.run("ROLLBACK");
      try {
        commit.get();
        merges++;
      } catch (ExecutionException refused) {
        // The coordinator saw the crash before the worker's answer, and rolled back.
        assertThat(refused).hasCauseInstanceOf(SQLException.class);
      }
    }
    victim.start();
    try (Client early = new Client(url);
        Client watcher = on(victim)) {
      // No merge reads a shard whose commit is in doubt.
      early.run("BEGIN");
      Future<?> merge = meanwhile(() -> early.run(MERGE));
      await(watcher, WAITING);
      assertThat(one("SELECT recover_prepared_transactions()")).isEqualTo("1");
      merge.get();
      early.run("ROLLBACK");
    }
    checkAndChange();
    mergeNext();
  }

  private void aShardMovesToANewWorker() throws Exception {
    LocalServer from = cluster.workers().get(1);
    LocalServer added = cluster.addWorker("faults");
    mergeNext();
    String key = keyOn(from);
    one(
        "SELECT citus_move_shard_placement(get_shard_id_for_distribution_column('d', %s), '%s', %s, '%s', %s, 'block_writes')::text"
            .formatted(key, from.host(), from.port(), added.host(), added.port()));
    assertThat(keyOn(added)).isEqualTo(key);
    mergeNext();
  }
}
