package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.Set;
import org.pgscd.testbed.bench.Textbook.Load;

/** Daily, rerun and landed with incremental_by, beside the textbook's. The mark has no index. */
final class Incremental {
  private static final String BY_MARK = "incremental_by => 'written_at'";

  /** Marks are distinct and before the run's time, and a row that did not change keeps its own. */
  private static final String EXTRACT =
      "SELECT *, updated_at - interval '1 hour' + customer_id * interval '1 microsecond' AS written_at FROM %s";

  private static final String EVENTS =
      "SELECT *, timestamp '2024-05-31' + row_number() OVER () * interval '1 microsecond' AS written_at FROM %s";

  private final Lab lab;
  private final Textbook textbook;
  private final Timings timings = new Timings();

  private Incremental(Lab lab) {
    this.lab = lab;
    textbook = new Textbook(lab);
  }

  static String run(Lab lab, int runs) throws SQLException {
    Incremental incremental = new Incremental(lab);
    for (int run = 0; run < runs; run++) {
      incremental.baseline();
      incremental.days(false, run == 0);
      incremental.days(true, run == 0);
    }
    incremental.landed(runs);
    return incremental.timings.table()
        + "\n\nThe baseline of \"landed\" is the textbook's history.";
  }

  private void baseline() throws SQLException {
    textbook.run(Set.of(Load.DAILY, Load.RERUN, Load.HISTORY));
    timings.add("daily", Textbook.COLUMN, textbook.seconds(Load.DAILY));
    timings.add("rerun", Textbook.COLUMN, textbook.seconds(Load.RERUN));
    timings.add("landed", Textbook.COLUMN, textbook.seconds(Load.HISTORY));
  }

  private void days(boolean dated, boolean checked) throws SQLException {
    lab.dropDimension();
    lab.fill("landing", EXTRACT.formatted(lab.stage(Staging.DAY1)));
    if (dated) {
      lab.define("landing", true, true, BY_MARK, Customers.trackAllBut());
    } else {
      lab.define("landing", false, true, BY_MARK);
    }
    lab.merge("2024-01-01");

    // The same table, since another source would forget the mark.
    lab.run("TRUNCATE landing; INSERT INTO landing " + EXTRACT.formatted(lab.stage(Staging.DAY2)));
    lab.settle("landing");
    timings.add("daily", column(dated), lab.merge("2024-01-02"));
    timings.add("rerun", column(dated), lab.mergeAgain(2, "2024-01-02"));
    if (checked) {
      checkRows("daily and rerun", Load.DAILY);
    }
  }

  /** A repeat writes no row, so one load serves every run. */
  private void landed(int runs) throws SQLException {
    lab.dropDimension();
    lab.fill("landing", EVENTS.formatted(lab.stage(Staging.HISTORY)));
    lab.define(
        "landing", true, false, BY_MARK, "overwrite => '{email}'", Customers.trackAllBut("email"));
    lab.merge("2024-06-01");
    for (int run = 0; run < runs; run++) {
      timings.add("landed", column(true), lab.mergeAgain(2, Lab.minutesAfter("2024-06-02", run)));
    }
    checkRows("landed", Load.HISTORY);
  }

  private void checkRows(String after, Load expected) throws SQLException {
    Lab.check("the digest after " + after, lab.digest("TABLE dim"), textbook.digest(expected));
  }

  private static String column(boolean dated) {
    return "incremental_by" + (dated ? ", effective_at" : "");
  }
}
