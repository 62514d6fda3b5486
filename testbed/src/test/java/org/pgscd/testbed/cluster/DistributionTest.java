package org.pgscd.testbed.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pgscd.testbed.Warehouse.refusal;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** Declares distributed dimensions, and holds each function's answers to those of a local twin. */
class DistributionTest {
  private static final String SOURCE =
      """
      CREATE TABLE s (id int, v text, at date);
      SELECT create_distributed_table('s', 'id', shard_count => 4);
      INSERT INTO s SELECT id, 'A', '2024-01-01' FROM generate_series(1, 40) id
      """;

  private static final String IMAGES =
      "action, key, changed, old - '{scd_id,scd_inserted_at,scd_updated_at}'::text[], new - '{scd_id,scd_inserted_at,scd_updated_at}'::text[]";

  /** What a call answers and warns of, which must be the same for dimensions "near" and "far". */
  private static List<String> alike(Client client, String sql) throws SQLException {
    List<String> near = client.run(sql.replace("DIM", "near"));
    List<String> warned =
        client.takeNotices().stream()
            .map(notice -> String.valueOf(notice.detail()).replace("near_fact", "far_fact"))
            .toList();
    assertThat(client.run(sql.replace("DIM", "far"))).as(sql).isEqualTo(near);
    assertThat(client.takeNotices())
        .map(notice -> String.valueOf(notice.detail()))
        .as(sql)
        .isEqualTo(warned);
    return near;
  }

  @OnBothHosts
  void answersAsALocalDimensionDoes(Host host) throws Exception {
    try (Distributed cluster = Distributed.on(host, 4);
        Client c = new Client(cluster.url())) {
      c.run(SOURCE);
      String define =
          "SELECT scd.define('%s', 's', '{id}', effective_at => 'at', on_bad_row => 'reject', unknown_member => '{\"scd_id\": -1, \"id\": -1}'%s)";
      c.run(define.formatted("near", ""));
      c.run(define.formatted("far", ", distribute_by => 'id'"));
      c.run("SET citus.force_max_query_parallelization = on");
      c.takeNotices();
      String merge = "SELECT rows_read, inserted, updated, rejected FROM scd2_merge('DIM')";
      String rows = "SELECT id, v, valid_from, valid_to, record_version FROM DIM ORDER BY 1, 3, 4";
      String lastRun = "(SELECT max(run_id) FROM scd.run WHERE dimension = 'DIM')";
      assertThat(alike(c, merge)).containsExactly("40 | 40 | 0 | 0");
      String loaded = c.one("SELECT clock_timestamp()");

      c.run("UPDATE s SET v = '100% $$ ''B''', at = '2024-03-01' WHERE id <= 20");
      c.run("INSERT INTO s VALUES (21, 'late', '2023-01-01'), (22, 'no time', NULL)");
      assertThat(alike(c, "SELECT " + IMAGES + " FROM scd.preview('DIM')")).hasSize(42);
      assertThat(alike(c, merge)).containsExactly("42 | 21 | 21 | 1");
      assertThat(alike(c, "SELECT " + IMAGES + " FROM scd.changes('DIM', " + lastRun + ")"))
          .hasSize(42);
      String known = "SELECT id, v, valid_to FROM scd.as_known_at(NULL::DIM, '%s') ORDER BY 1";
      assertThat(alike(c, known.formatted(loaded))).hasSize(41);
      assertThat(alike(c, "SELECT source_row FROM scd.reject WHERE dimension = 'DIM'")).hasSize(1);
      alike(c, "SELECT updated FROM scd.undo('DIM', " + lastRun + ", remove => true)");
      assertThat(alike(c, rows)).hasSize(41);
      alike(c, merge);
      assertThat(alike(c, "SELECT scd.erase('DIM', '{\"id\": 7}', '{v}')")).containsExactly("2");
      alike(c, "SELECT scd.prune('DIM', '2024-02-01')");

      c.run("CREATE TABLE near_fact (shop int, sold date, sk bigint)");
      c.run("INSERT INTO near_fact SELECT n, '2024-02-01' FROM generate_series(1, 50) n");
      c.run("CREATE TABLE far_fact AS TABLE near_fact");
      String assign = "SELECT scd.assign_keys('DIM', 'DIM_fact', '{shop}', 'sold', 'sk'%s)";
      c.run(advice(c, assign.formatted("").replace("DIM", "far"), "55000"));
      c.takeNotices();
      assertThat(alike(c, assign.formatted(""))).containsExactly("50");
      assertThat(alike(c, assign.formatted(", infer => true"))).containsExactly("10");
      assertThat(
              alike(
                  c, "SELECT id, v FROM DIM_fact JOIN DIM ON id = shop AND scd_id = sk ORDER BY 1"))
          .hasSize(50);
      assertThat(alike(c, rows)).hasSize(72);
      assertThat(c.one("SELECT count(DISTINCT scd_id) FROM far")).isEqualTo("72");

      alike(c, "UPDATE DIM SET valid_to = '2024-06-01' WHERE id < 4 AND NOT is_current");
      assertThat(alike(c, "SELECT * FROM scd.validate('DIM')")).hasSize(6);
      assertThat(c.one("SELECT scd.explain('far')")).contains("scd._on_shards");
      assertThat(
              c.run(
                  "SELECT result FROM run_command_on_workers($$SELECT count(*) FROM pg_class WHERE relpersistence = 'u'$$)"))
          .containsExactly("0", "0");
    }
  }

  /** The statement that a refusal's hint says to run. */
  private static String advice(Client client, String sql, String state) {
    ServerMessage refused = refusal(client, sql);
    assertThat(refused.code()).as(refused.message()).isEqualTo(state);
    assertThat(refused.hint()).startsWith("Run SELECT ");
    return refused.hint().substring("Run ".length(), refused.hint().length() - 1);
  }

  @OnBothHosts
  void aLocalDimensionIsDistributedLaterAndFollowsItsCluster(Host host) throws Exception {
    try (Distributed cluster = Distributed.on(host, 4);
        Client c = new Client(cluster.url())) {
      c.run(
          "CREATE TABLE s AS SELECT md5(n::text)::uuid AS \"_Id\", 0 AS v FROM generate_series(1, 40) n");
      c.run("SELECT scd.define('d', 's', '{_Id}')");
      c.run("SELECT scd2_merge('d'); SET citus.shard_count = 4");
      String define = "SELECT scd.define('d', 's', '{_Id}', distribute_by => '_Id')";
      c.run(advice(c, define, "55000"));
      c.run(define);
      changeEveryKey(c, "d");

      c.run("SELECT alter_distributed_table('s', shard_count => 6, cascade_to_colocated => true)");
      assertThat(refusal(c, "SELECT scd2_merge('d')").message())
          .isEqualTo("the shards of dimension d have changed");
      c.run(define);
      changeEveryKey(c, "d");

      c.run("SELECT alter_distributed_table('s', shard_count => 2, cascade_to_colocated => false)");
      c.run(advice(c, "SELECT scd2_merge('d')", "55000"));
      c.run("SELECT scd.rename_column('d', 'v', 'w'); ALTER TABLE s RENAME v TO w");
      c.run("SELECT scd.rename_column('d', 'w', 'v'); ALTER TABLE s RENAME w TO v");
      c.run("UPDATE scd.installation SET build = 'earlier'");
      assertThat(Cli.at(cluster.url(), "upgrade").orThrow()).doesNotContain("Dimension");
      changeEveryKey(c, "d");
      assertThat(c.run("SELECT * FROM scd.validate('d')")).isEmpty();

      c.run("SELECT scd.undefine('d', purge => true)");
      assertThat(
              c.run(
                  "SELECT result FROM run_command_on_workers('SELECT to_regproc(''_scdrun_d'') IS NULL')"))
          .containsExactly("t", "t");
    }
  }

  private static void changeEveryKey(Client c, String dimension) throws SQLException {
    c.run("UPDATE s SET v = coalesce(v, 0) + 1");
    assertThat(c.one("SELECT inserted FROM scd2_merge('" + dimension + "')")).isEqualTo("40");
    assertThat(c.one("SELECT count(*) - count(DISTINCT scd_id) FROM " + dimension)).isEqualTo("0");
  }

  @Test
  void refusesWhatWouldBeWrong() throws Exception {
    try (Distributed cluster = Distributed.on(Host.PORTABLE, 4);
        Client c = new Client(cluster.url())) {
      c.run(SOURCE);
      c.run("CREATE VIEW staged AS TABLE s; CREATE TABLE everywhere (id int, v text, at date)");
      c.run("SELECT create_reference_table('everywhere')");
      String define = "SELECT scd.define('d', 's', '{id}', distribute_by => %s)";
      assertThat(refusal(c, define.formatted("'v'")).message()).endsWith("is not in its key");
      assertThat(refusal(c, define.formatted("'id', incremental_by => 'at'")).message())
          .endsWith("cannot be distributed with incremental_by");
      assertThat(refusal(c, define.formatted("'id'").replace("'s'", "'staged'")).hint())
          .startsWith("Load its rows into a distributed table");
      assertThat(refusal(c, "SELECT scd.define('everywhere', 's', '{id}', type => 1)").hint())
          .contains("distribute_by", "undistribute_table");

      c.run(define.formatted("'id'"));
      assertThat(refusal(c, "SELECT scd.define('d', 's', '{id}')").message())
          .endsWith("distribute_by is not set");
      assertThat(refusal(c, define.formatted("'id', type => 1")).message())
          .endsWith("under another key or layout");
      c.run("CREATE ROLE loader");
      assertThat(refusal(c, "SELECT scd.grant_merge('d', 'loader')").message())
          .startsWith("only its owner can merge");
    }
  }

  @Test
  void isRefusedWithoutCitus() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE)) {
      w.run("CREATE TABLE s (id int)");
      assertThat(refusal(w, "SELECT scd.define('d', 's', '{id}', distribute_by => 'id')").message())
          .isEqualTo("dimension d cannot be distributed without Citus");
    }
  }

  @OnBothHosts
  void anOrdinaryOwnerWithAwkwardNamesKeepsItsSettings(Host host) throws Exception {
    try (Distributed cluster = Distributed.on(host, 4)) {
      String role = "owner_" + host;
      cluster.run("CREATE ROLE " + role + " LOGIN");
      cluster.run("CREATE SCHEMA \"D w\" AUTHORIZATION " + role);
      try (Client c = new Client(cluster.url().replace("postgres@", role + "@"))) {
        String name = "\"D w\".\"d %s # @run 012345678901234567890123456789012345678901234567890\"";
        c.run("SET search_path = \"D w\", public; CREATE TABLE s (\"a %\" text, b text, v int)");
        c.run("SELECT create_distributed_table('s', 'a %', shard_count => 4)");
        // Each pair of keys has one digest, and mostly lies on two shards.
        c.run("INSERT INTO s SELECT n || '|x', 'y' FROM generate_series(1, 20) n");
        c.run("INSERT INTO s SELECT n, 'x|y' FROM generate_series(1, 20) n");
        c.run(
            "SELECT scd.define('%s', 's', ARRAY['a %%', 'b'], layout => 'dbt_snapshot', time_zone => 'Asia/Tokyo', distribute_by => 'a %%')"
                .formatted(name));
        String settings =
            "SELECT DISTINCT current_setting('work_mem'), current_setting('TimeZone') FROM s";
        c.run("BEGIN");
        List<String> before = c.run(settings);
        assertThat(c.one("SELECT inserted FROM scd2_merge('" + name + "')")).isEqualTo("40");
        assertThat(c.run(settings)).isEqualTo(before);
        c.run("COMMIT");
        assertThat(c.one("SELECT count(DISTINCT dbt_scd_id) FROM " + name)).isEqualTo("40");
      }
    }
  }
}
