package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** One new row and one late row for each key, when it has few observations and when it has many. */
final class LongHistories {
  private enum Shape {
    REPEATS("observations mostly repeat", 100),
    VERSIONS("each observation is a version", 1);

    private final String label;
    private final int observationsAVersion;

    Shape(String label, int observationsAVersion) {
      this.label = label;
      this.observationsAVersion = observationsAVersion;
    }
  }

  private final Lab lab;
  private final long keys;
  private final Timings timings = new Timings();

  private LongHistories(Lab lab) {
    this.lab = lab;
    keys = Math.max(1, Math.min(1000, lab.keys() / 100));
  }

  static String run(Lab lab, int runs) throws SQLException {
    LongHistories histories = new LongHistories(lab);
    for (Shape shape : Shape.values()) {
      for (int observations : List.of(5, 500)) {
        histories.stage(shape, observations);
        for (int run = 0; run < runs; run++) {
          histories.time(shape, observations, run == 0);
        }
      }
    }
    return histories.timings.table();
  }

  /**
   * The late row has as many observations after it in either history, since the versions after it
   * must be renumbered whatever the method.
   */
  private void stage(Shape shape, int observations) throws SQLException {
    lab.fill(
        "observed",
        """
        SELECT c.* FROM generate_series(1, %s) id, generate_series(0, %2$s - 1) n,
          load.customer_at(id, n / %3$s, timestamp '2024-01-01' - (%2$s - n) * interval '1 day') c
        """
            .formatted(keys, observations, shape.observationsAVersion));
    String oneEach = "SELECT c.* FROM generate_series(1, %s) id, load.customer_at(id, %s, '%s') c";
    lab.fill("new_rows", oneEach.formatted(keys, 998, "2024-01-01"));
    lab.fill("late_rows", oneEach.formatted(keys, 999, "2023-12-29 12:00"));
  }

  private void time(Shape shape, int observations, boolean checked) throws SQLException {
    String column = observations + " observations a key";
    lab.dropDimension();
    merge("observed", "2024-06-01");
    timings.add(row("new", shape), column, merge("new_rows", "2024-06-02"));
    timings.add(row("late", shape), column, merge("late_rows", "2024-06-03"));
    if (checked) {
      Lab.check(
          "the digest with " + column + ", where " + shape.label,
          lab.digest("TABLE dim"),
          lab.digest(
              Customers.versionsOf(
                  "TABLE observed UNION ALL TABLE new_rows UNION ALL TABLE late_rows")));
    }
  }

  private double merge(String source, String asOf) throws SQLException {
    lab.define(source, true, false);
    return lab.merge(asOf);
  }

  private String row(String kind, Shape shape) {
    return String.format(Locale.ROOT, "%,d %s rows, %s", keys, kind, shape.label);
  }
}
