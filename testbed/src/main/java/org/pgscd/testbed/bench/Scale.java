package org.pgscd.testbed.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;
import org.pgscd.extension.Host;

/** Daily and trickle with ten times the keys. The large daily merge is timed only once. */
final class Scale {
  /** Follows from how the workload is made, and so needs neither a sort nor the textbook's load. */
  private static final String VERSIONS_AFTER_DAILY =
      """
      SELECT %1$s, updated_at AS valid_from, CASE WHEN ended THEN timestamp '2024-01-02' ELSE '9999-12-31' END AS valid_to,
             NOT ended AS is_current, 1 AS record_version
      FROM (SELECT *, load.bucket(customer_id) < 5 OR load.bucket(customer_id) = 99 AS ended FROM load.day1) day1
      UNION ALL
      SELECT %1$s, updated_at, '9999-12-31', true, CASE WHEN customer_id > %2$s THEN 1 ELSE 2 END
      FROM load.day2 WHERE updated_at = '2024-01-02'
      """;

  private final Lab lab;
  private final Timings timings = new Timings();

  private Scale(Lab lab) {
    this.lab = lab;
  }

  static String run(Lab lab, int runs) throws SQLException, IOException {
    Scale scale = new Scale(lab);
    scale.daily(runs);
    scale.trickle(runs);
    lab.load(10 * lab.keys());
    scale.daily(1);
    scale.trickle(runs);
    return scale.timings.table()
        + (lab.host() == Host.PLJAVA ? "\nAfter that: " + lab.one("SELECT scd._engine_jvm()") : "");
  }

  private void daily(int runs) throws SQLException {
    for (int run = 0; run < runs; run++) {
      timings.add("daily", column(), new ScenarioPlayer(lab, false).play(Scenario.DAILY));
      if (run == 0) {
        Lab.check(
            "the digest after daily, at " + column(),
            lab.digest("TABLE dim"),
            lab.digest(VERSIONS_AFTER_DAILY.formatted(Customers.VALUES, lab.keys())));
      }
    }
  }

  private void trickle(int runs) throws SQLException {
    lab.define(lab.stage(Staging.TRICKLE), false, false);
    long rows =
        lab.number(
            "SELECT (SELECT count(*) FROM dim) + %s * count(*) FROM load.trickle".formatted(runs));
    for (int run = 0; run < runs; run++) {
      lab.run("UPDATE load.trickle SET credit_limit = credit_limit + 1");
      timings.add("trickle", column(), lab.merge(Lab.minutesAfter("2024-02-01", run)));
    }
    Lab.check(
        "the number of rows after trickle, at " + column(),
        lab.number("SELECT count(*) FROM dim"),
        rows);
    Lab.check(
        "the digest of the rows that trickled in, at " + column(),
        lab.digest(
            Customers.VALUES,
            "SELECT * FROM dim WHERE is_current AND customer_id IN (SELECT customer_id FROM load.trickle)"),
        lab.digest(Customers.VALUES, "TABLE load.trickle"));
  }

  private String column() {
    return String.format(Locale.ROOT, "%,d keys", lab.keys());
  }
}
