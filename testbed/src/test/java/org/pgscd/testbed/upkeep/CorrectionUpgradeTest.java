package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import org.pgscd.extension.Host;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** A correction of release 3 reaches as far as one that is made now. */
class CorrectionUpgradeTest {
  private static final String CHANGELOG =
      """
      --liquibase formatted sql
      --changeset a:corrected
      CREATE TABLE s AS SELECT 1 AS id, 'Olso' AS city, 'A' AS tier, 5 AS lsn, date '2024-01-05' AS at;
      SELECT scd.define('logged', 's', '{id}', track => '{city,tier}', sequence => '{lsn}');
      SELECT scd.define('sampled', 's', '{id}', track => '{city,tier}');
      SELECT scd.define('dated', 's', '{id}', track => '{tier}', fixed => '{city}', effective_at => 'at');
      SELECT scd.define('floored', 's', '{id}', track => '{city,tier}', effective_at => 'at', min_valid_from => '2000-01-01');
      """;

  @OnOneHost
  void theWrongValueDoesNotComeBack(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      PreviousRelease.THIRD.apply(CHANGELOG, w.url());
      w.run(
          """
          SELECT scd2_merge(dimension, '2024-02-01Z') FROM scd.dimension;
          SELECT scd.correct(dimension, '{"id": 1}', '2024-02-01Z', '{"city": "Oslo"}') FROM scd.dimension;
          UPDATE s SET city = 'Bergen'
          """);
      String movedOn = w.one("SELECT run_id FROM scd2_merge('sampled', '2024-02-02Z')");
      w.scd("upgrade").orThrow();
      try (Warehouse upgraded = w.reconnected()) {
        upgraded.run(
            """
            SELECT scd.undo('sampled', %s);
            UPDATE s SET city = 'Olso', tier = 'B', lsn = 6, at = '2024-01-01';
            SELECT scd2_merge(dimension, '2024-02-03Z') FROM scd.dimension
            """
                .formatted(movedOn));
        for (String dimension : new String[] {"logged", "sampled", "dated", "floored"}) {
          assertThat(
                  upgraded.run(
                      "SELECT city, tier FROM %s WHERE valid_from < valid_to ORDER BY tier"
                          .formatted(dimension)))
              .as(dimension)
              .containsExactly("Oslo | A", "Oslo | B");
        }
      }
    }
  }
}
