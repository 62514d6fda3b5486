package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/**
 * A correction, a removal and their undos, each of one key, in a dimension and in one ten times its
 * size.
 */
final class Repairs {
  /** They are so short that a few would give a noisy median. */
  private static final int KEYS_A_RUN = 3;

  /** Three versions a key, each observed twice. */
  private static final String EVENTS =
      "SELECT n / 6 AS id, n %% 6 / 2 AS value, date '2024-01-01' + (n %% 6)::int AS at FROM generate_series(0, 6 * %s - 1) n";

  private static final String UNDO = "SELECT scd.undo('dim', (SELECT max(run_id) FROM scd.run))";

  private Repairs() {}

  static String run(Lab lab, int runs) throws SQLException {
    Timings timings = new Timings();
    for (long keys : List.of(lab.keys() / 10, lab.keys())) {
      String size = String.format(Locale.ROOT, "%,d keys", keys);
      lab.dropDimension();
      lab.fill("landing", EVENTS.formatted(keys));
      lab.define("landing", "{id}", "effective_at => 'at'");
      lab.merge("2024-06-01");
      lab.settleDimension();
      String digest = lab.digest("scd_id, value, valid_from, valid_to", "TABLE dim");
      for (int id = 0; id < KEYS_A_RUN * runs; id++) {
        String key = "'{\"id\": " + id + "}'";
        timings.add(
            "correct",
            size,
            lab.time("SELECT scd.correct('dim', " + key + ", '2024-01-03', '{\"value\": 7}')"));
        Lab.check(
            "the corrected value", lab.one("SELECT max(value) FROM dim WHERE id = " + id), "7");
        timings.add("its undo", size, lab.time(UNDO));
        timings.add("remove_key", size, lab.time("SELECT scd.remove_key('dim', " + key + ")"));
        timings.add("undo of that", size, lab.time(UNDO));
      }
      Lab.check(
          "the digest after the undos",
          lab.digest("scd_id, value, valid_from, valid_to", "TABLE dim"),
          digest);
    }
    return timings.table();
  }
}
