package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.pgscd.extension.Host;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/**
 * The feeds that release 3 declared take the rule of the last word, and keep their rows and runs.
 */
class FeedUpgradeTest {
  private static final String CHANGELOG =
      """
      --liquibase formatted sql
      --changeset a:feeds
      CREATE TABLE dz (id int, city text, at date, __op text, __source_ts_ms bigint, n bigserial);
      CREATE TABLE ab (id int, city text, _ab_cdc_updated_at text, _ab_cdc_deleted_at text, _ab_cdc_cursor bigint, _airbyte_extracted_at timestamptz);
      CREATE TABLE ft (id int, city text, at date, _fivetran_deleted boolean, _fivetran_synced timestamptz);
      SELECT scd.define('a', 'dz', '{id}', feed => 'debezium', effective_at => 'at', time_zone => 'UTC');
      SELECT scd.define('b', 'ab', '{id}', feed => 'airbyte', time_zone => 'UTC');
      SELECT scd.define('c', 'ft', '{id}', feed => 'fivetran', effective_at => 'at', time_zone => 'UTC');
      """;

  private static final String MERGE =
      "SELECT m.run_id FROM unnest('{a,b,c}'::text[]) d, scd2_merge(d) m";
  private static final String VERSIONS =
      "SELECT string_agg(city || ' ' || extract(day FROM valid_from), ', ' ORDER BY valid_from) FROM (%s) v WHERE valid_from < valid_to GROUP BY name ORDER BY name"
          .formatted(
              "SELECT 1 AS name, city, valid_from, valid_to FROM a UNION ALL SELECT 2, city, valid_from, valid_to FROM b UNION ALL SELECT 3, city, valid_from, valid_to FROM c");

  /** Each counter is lower on the last day than on the one before. */
  private static String land(String city, int day) {
    return """
        INSERT INTO dz VALUES (1, '%1$s', '2024-01-0%2$s', 'u', extract(epoch FROM timestamptz '2024-01-0%2$s 12:00Z') * 1000);
        INSERT INTO ab VALUES (1, '%1$s', '2024-01-0%2$s', NULL, %2$s %% 3 + 1, '2024-01-0%2$s 12:00Z');
        TRUNCATE ft; INSERT INTO ft VALUES (1, '%1$s', '2024-01-0%2$s', false, '2024-01-0%2$s 12:00Z')
        """
        .formatted(city, day);
  }

  @OnBothHosts
  void theLastWordWinsFromThenOn(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(CHANGELOG, w.url());
      w.run(land("Oslo", 1));
      w.run(MERGE);
      w.run(land("Bern", 2));
      List<String> runs = w.run(MERGE);
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run("SET TimeZone = 'UTC'");
        upgraded.run(MERGE);
        assertThat(upgraded.run(VERSIONS)).containsOnly("Oslo 1, Bern 2");
        assertThat(
                upgraded.run(
                    "SELECT captured_at, sequence, loaded_at FROM scd.dimension ORDER BY dimension"))
            .containsExactly(
                "__source_ts_ms | {n} | NULL",
                "_ab_cdc_updated_at | {_airbyte_extracted_at,_ab_cdc_cursor} | _airbyte_extracted_at",
                "_fivetran_synced | NULL | NULL");
        upgraded.run("SELECT scd.undo('b', " + runs.get(1) + ")");
        assertThat(upgraded.run(VERSIONS)).contains("Oslo 1");
        upgraded.run("TRUNCATE dz RESTART IDENTITY; " + land("Riga", 3));
        upgraded.run(MERGE);
        assertThat(upgraded.run(VERSIONS)).containsOnly("Oslo 1, Bern 2, Riga 3");
        assertThat(upgraded.run("SELECT v.* FROM scd.dimension, scd.validate(dimension) v"))
            .isEmpty();
      }
    }
  }

  @OnOneHost
  void oldRowsAreKnownWhenTheyLandAgain(Host host) throws Exception {
    String changelog =
        """
        --liquibase formatted sql
        --changeset a:feeds
        CREATE TABLE dz (id int, city text, __op text, __source_ts_ms bigint, landed bigint GENERATED ALWAYS AS IDENTITY);
        CREATE TABLE ft AS SELECT 1 AS id, 'Oslo' AS city, false AS _fivetran_deleted, timestamptz '2024-01-01Z' AS _fivetran_synced;
        SELECT scd.define('a', 'dz', '{id}', feed => 'debezium');
        SELECT scd.define('c', 'ft', '{id}', feed => 'fivetran', max_delete_percent => 100);
        """;
    String merge = "SELECT scd2_merge(dimension) FROM scd.dimension";
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(changelog, w.url());
      w.run(
          "INSERT INTO dz VALUES (1, 'Oslo', 'c', 1704067200000), (1, 'Bern', 'u', 1704153600000)");
      w.run(merge);
      w.run("TRUNCATE dz; UPDATE ft SET _fivetran_deleted = true; " + merge);
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run(merge);
        upgraded.run(
            "INSERT INTO dz VALUES (1, 'Oslo', 'c', 1704067200000); UPDATE ft SET _fivetran_deleted = false");
        upgraded.run(merge);
        assertThat(upgraded.run("SELECT city, is_current FROM a ORDER BY valid_from"))
            .containsExactly("Oslo | f", "Bern | t");
        assertThat(upgraded.run("SELECT city, is_current FROM c ORDER BY valid_from"))
            .containsExactly("Oslo | f", "Oslo | t");
      }
    }
  }
}
