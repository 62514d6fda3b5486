package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/**
 * The same number of facts and of versions, for many keys or for few. The time should grow as their
 * sum, and so be the same.
 */
final class FactsOfLongHistories {
  private static final int FACTS = 100_000;

  private record Shape(int keys, int versions) {
    String label() {
      return String.format(Locale.ROOT, "%,d keys of %,d versions", keys, versions);
    }
  }

  private static final List<Shape> SHAPES = List.of(new Shape(3_650, 10), new Shape(10, 3_650));

  private FactsOfLongHistories() {}

  static String run(Lab lab, int runs) throws SQLException {
    Timings timings = new Timings();
    for (Shape shape : SHAPES) {
      lab.dropDimension();
      lab.fill(
          "revisions",
          """
          SELECT id, revision, timestamp '2013-01-01' + revision * interval '1 day' AS updated_at
          FROM generate_series(1, %s) id, generate_series(1, %s) revision
          """
              .formatted(shape.keys(), shape.versions()));
      lab.define("revisions", "{id}", "effective_at => 'updated_at', views => true");
      lab.merge("2024-06-01");
      lab.settleDimension();
      for (int run = 0; run < runs; run++) {
        createFacts(lab, shape);
        timings.add(
            "assign_keys",
            shape.label(),
            lab.time("SELECT scd.assign_keys('dim', 'fact', '{id}', 'sold_at', 'scd_id')"));
        check(lab, shape);
        createFacts(lab, shape);
        lab.run("SELECT scd.link('fact', 'dim', '{id}', 'sold_at', 'scd_id')");
        timings.add("refresh", shape.label(), lab.time("CALL scd.refresh('{fact}')"));
        check(lab, shape);
        timings.add(
            "read dim_history",
            shape.label(),
            lab.time("SELECT count(changed), count(ended_by) FROM dim_history"));
      }
      lab.run("SELECT scd.unlink('fact', 'scd_id')");
    }
    return timings.table();
  }

  private static void createFacts(Lab lab, Shape shape) throws SQLException {
    lab.fill(
        "fact",
        """
        SELECT id, revision, timestamp '2013-01-01 12:00' + revision * interval '1 day' AS sold_at, NULL::bigint AS scd_id
        FROM (SELECT 1 + abs(hashint4(n)::bigint) %% %s AS id, 1 + abs(hashint4(-n)::bigint) %% %s AS revision FROM generate_series(1, %s) n) f
        """
            .formatted(shape.keys(), shape.versions(), FACTS));
  }

  private static void check(Lab lab, Shape shape) throws SQLException {
    Lab.check(
        "the number of facts on their own version, for " + shape.label(),
        lab.number("SELECT count(*) FROM fact JOIN dim USING (scd_id, id, revision)"),
        (long) FACTS);
  }
}
