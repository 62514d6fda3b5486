package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import org.pgscd.extension.Host;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** Release 3 could leave a value in an entry that is older than its column, or did not state it. */
class UnstatedValuesUpgradeTest {
  private static final String CHANGELOG =
      """
      --liquibase formatted sql
      --changeset a:added
      CREATE TABLE s AS SELECT 1 AS id, v, at::date FROM (VALUES ('A', '2024-01-01'), ('B', '2024-01-09')) r (v, at);
      SELECT scd.define('d', 's', '{id}', effective_at => 'at');
      """;

  @OnOneHost
  void anOlderRowStillTakesTheNextValue(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(CHANGELOG, w.url());
      w.run("SELECT scd2_merge('d'); TRUNCATE s; ALTER TABLE s ADD tier text");
      PreviousRelease.THIRD.jar().run("apply", "--url", w.url()).orThrow();
      w.run("INSERT INTO s VALUES (1, 'A', '2024-01-03', 'undone')");
      w.run("SELECT scd.undo('d', " + w.one("SELECT run_id FROM scd2_merge('d')") + ")");
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run(
            "UPDATE s SET v = 'B', at = '2024-01-05', tier = 'gold'; SELECT scd2_merge('d')");
        assertThat(
                upgraded.run(
                    "SELECT v, tier FROM d WHERE valid_from < valid_to ORDER BY valid_from"))
            .containsExactly("A | NULL", "B | gold");
      }
    }
  }

  @OnOneHost
  void aRowThatInheritedIsStillARepeat(Host host) throws Exception {
    String log =
        """
        --liquibase formatted sql
        --changeset a:unstated
        CREATE TABLE s AS SELECT 1 AS id, v, date '2024-01-01' AS at, lsn FROM (VALUES ('A', 1), ('?', 2), ('B', 3)) r (v, lsn);
        SELECT scd.define('d', 's', '{id}', effective_at => 'at', sequence => '{lsn}', unchanged => '{"v": "?"}');
        """;
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(log, w.url());
      w.run("SELECT scd2_merge('d')");
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run("DELETE FROM s WHERE lsn <> 2; UPDATE s SET at = '2023-12-31'");
        assertThat(upgraded.one("SELECT inserted, updated, rejected FROM scd2_merge('d')"))
            .isEqualTo("0 | 0 | 0");
      }
    }
  }
}
