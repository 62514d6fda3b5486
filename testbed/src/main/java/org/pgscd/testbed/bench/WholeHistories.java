package org.pgscd.testbed.bench;

import java.sql.SQLException;

/** A source that holds its own history: loaded, sent again, and restated. */
final class WholeHistories {
  private static final String ROW = "a period for each event of history";

  private WholeHistories() {}

  static String run(Lab lab, int runs) throws SQLException {
    String events = lab.stage(Staging.HISTORY);
    Timings timings = new Timings();
    for (int run = 0; run < runs; run++) {
      lab.dropDimension();
      lab.define(events, true, false);
      timings.add(ROW, "as events", lab.merge("2024-06-01"));

      lab.dropDimension();
      lab.fill(
          "periods",
          "SELECT *, lead(updated_at) OVER (PARTITION BY customer_id ORDER BY updated_at) AS until FROM "
              + events);
      lab.define(
          "periods",
          "{customer_id}",
          "on_missing => 'withdraw', effective_at => 'updated_at', effective_until => 'until'");
      timings.add(ROW, "first load", lab.merge("2024-06-01"));
      timings.add(ROW, "sent again", lab.mergeAgain(2, "2024-06-02"));
      restate(lab);
      timings.add(ROW, "1% restated", lab.merge("2024-06-03"));
      Lab.check(
          "the digest of a restated history",
          lab.digest("SELECT * FROM dim WHERE valid_from < valid_to"),
          lab.digest(Customers.versionsOf("TABLE periods")));
    }
    return timings.transposedTable();
  }

  /** One key in twenty has its last change a week later, which moves one period in a hundred. */
  private static void restate(Lab lab) throws SQLException {
    lab.run(
        """
        UPDATE periods SET updated_at = updated_at + interval '7 days' WHERE customer_id % 20 = 0 AND until IS NULL;
        UPDATE periods SET until = until + interval '7 days' WHERE customer_id % 20 = 0 AND until = '2024-04-30'
        """);
    lab.settle("periods");
  }
}
