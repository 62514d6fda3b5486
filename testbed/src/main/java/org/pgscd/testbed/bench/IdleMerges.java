package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/**
 * A merge that finds nothing new, in a small landing table and a large one, with an indexed mark.
 */
final class IdleMerges {
  /** Idle merges are so short that a few would give a noisy median. */
  private static final int MERGES_A_RUN = 3;

  /** Five versions a key. The rows are narrow, since only the untimed first merge reads them. */
  private static final String EVENTS =
      """
      SELECT n / 5 AS id, n %% 5 AS value, timestamp '2024-01-01' + n %% 5 * interval '1 day' AS updated_at,
             timestamp '2024-05-31' + n * interval '1 microsecond' AS written_at
      FROM generate_series(0, %s - 1) n
      """;

  private IdleMerges() {}

  static String run(Lab lab, int runs) throws SQLException {
    Timings timings = new Timings();
    for (long rows : List.of(10_000L, 10 * lab.keys())) {
      lab.dropDimension();
      lab.fill("landing", EVENTS.formatted(rows));
      lab.run("CREATE INDEX ON landing (written_at)");
      lab.define(
          "landing",
          "{id}",
          "track => '{value}', effective_at => 'updated_at', incremental_by => 'written_at'");
      lab.merge("2024-06-01");
      for (int merge = 0; merge < MERGES_A_RUN * runs; merge++) {
        timings.add(
            "idle merge",
            String.format(Locale.ROOT, "%,d landed rows", rows),
            lab.mergeAgain(2, Lab.minutesAfter("2024-06-02", merge)));
      }
      Lab.check(
          "the digest after the idle merges",
          lab.digest("id, value, valid_from, valid_to", "TABLE dim"),
          lab.digest(
              "id, value, updated_at, CASE value WHEN 4 THEN '9999-12-31' ELSE updated_at + interval '1 day' END",
              "TABLE landing"));
    }
    return timings.table();
  }
}
