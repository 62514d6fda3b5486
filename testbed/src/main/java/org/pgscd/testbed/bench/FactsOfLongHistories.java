package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** One fact for each version of keys that have many. The time should grow as their sum. */
final class FactsOfLongHistories {
  private record Shape(int keys, int versions) {
    String label() {
      return String.format(
          Locale.ROOT, "%,d %s with %,d versions", keys, keys == 1 ? "key" : "keys", versions);
    }
  }

  private static final List<Shape> SHAPES =
      List.of(new Shape(1, 1_000), new Shape(1, 10_000), new Shape(100, 1_000));

  private FactsOfLongHistories() {}

  static String run(Lab lab, int runs) throws SQLException {
    Timings timings = new Timings();
    for (Shape shape : SHAPES) {
      lab.dropDimension();
      lab.fill(
          "revisions",
          """
          SELECT id, revision, timestamp '2023-01-01' + revision * interval '1 minute' AS updated_at
          FROM generate_series(1, %s) id, generate_series(1, %s) revision
          """
              .formatted(shape.keys(), shape.versions()));
      lab.define("revisions", "{id}", "effective_at => 'updated_at'");
      lab.merge("2024-06-01");
      lab.settleDimension();
      for (int run = 0; run < runs; run++) {
        lab.fill(
            "fact",
            """
            SELECT id, revision, updated_at + interval '30 seconds' AS sold_at, NULL::bigint AS scd_id
            FROM revisions ORDER BY hashint8(id * 100000 + revision)
            """);
        timings.add(
            "as many facts as versions",
            shape.label(),
            lab.time("SELECT scd.assign_keys('dim', 'fact', '{id}', 'sold_at', 'scd_id')"));
        if (run == 0) {
          Lab.check(
              "the number of facts on their own version, for " + shape.label(),
              lab.number("SELECT count(*) FROM fact JOIN dim USING (scd_id, id, revision)"),
              (long) shape.keys() * shape.versions());
        }
      }
    }
    return timings.table();
  }
}
