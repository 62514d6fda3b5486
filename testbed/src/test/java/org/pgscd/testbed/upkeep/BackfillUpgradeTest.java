package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import org.pgscd.extension.Host;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/**
 * Release 3 kept no entry for a backfill that only moved a row's start, or a retry that lacked a
 * new key.
 */
class BackfillUpgradeTest {
  private static final String CHANGELOG =
      """
      --liquibase formatted sql
      --changeset a:backfill
      CREATE TABLE s AS SELECT 1 AS id, 'Oslo' AS city;
      SELECT scd.define('d', 's', '{id}', on_missing => 'close', time_type => 'date', time_zone => 'UTC');
      """;

  @OnOneHost
  void itCanStillBeUndone(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(CHANGELOG, w.url());
      w.run("SELECT scd2_merge('d', '2024-02-01Z')");
      String backfill = w.one("SELECT run_id FROM scd2_merge('d', '2024-01-01Z')");
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run("SELECT scd.undo('d', " + backfill + ")");
        assertThat(upgraded.run("SELECT scd_id, valid_from FROM d"))
            .containsExactly("1 | 2024-02-01");
      }
    }
  }

  @OnOneHost
  void anExtractThatAnUndoLeftARowToCanBeUndone(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(CHANGELOG, w.url());
      String first = w.one("SELECT run_id FROM scd2_merge('d', '2024-01-01Z')");
      String second = w.one("SELECT run_id FROM scd2_merge('d', '2024-02-01Z')");
      w.run("SELECT scd.undo('d', " + first + ", remove => true); UPDATE s SET city = 'Bern'");
      String third = w.one("SELECT run_id FROM scd2_merge('d', '2024-03-01Z')");
      w.run("SELECT scd.undo('d', " + third + ", remove => true)");
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run("SELECT scd2_merge('d', '2024-03-01Z'); SELECT scd.undo('d', " + second + ")");
        assertThat(upgraded.run("SELECT city, valid_from FROM d WHERE valid_from < valid_to"))
            .containsExactly("Bern | 2024-03-01");
      }
    }
  }

  @OnOneHost
  void aKeyThatARetryTookBackStaysAway(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(CHANGELOG, w.url());
      w.run(
          """
          SELECT scd2_merge('d', '2024-01-01Z'); UPDATE s SET id = 2; SELECT scd2_merge('d', '2024-01-01Z', force => true);
          CREATE TABLE sale AS SELECT 1 AS id, date '2024-02-01' AS at, NULL::bigint AS shop;
          SELECT scd.assign_keys('d', 'sale', '{id}', 'at', 'shop', infer => true); SELECT scd2_merge('d', '2024-02-01Z')
          """);
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run("INSERT INTO s VALUES (1, 'Bern'); SELECT scd2_merge('d', '2024-01-01Z')");
        assertThat(
                upgraded.run("SELECT city, valid_to FROM d WHERE id = 1 AND valid_from < valid_to"))
            .containsExactly("Bern | 2024-02-01");
      }
    }
  }
}
