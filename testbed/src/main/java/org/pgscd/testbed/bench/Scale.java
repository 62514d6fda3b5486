package org.pgscd.testbed.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.pgscd.installer.Host;

/** Daily and trickle with ten times the keys. */
final class Scale {
  private Scale() {}

  static String run(Lab lab, long keys, int runs) throws SQLException, IOException {
    Timings timings = new Timings();
    for (long size : List.of(keys, 10 * keys)) {
      String column = String.format(Locale.ROOT, "%,d keys", size);
      lab.load(size);
      lab.dropDimension();
      lab.define("load.day1", false, true);
      lab.merge("2024-01-01");
      lab.define("load.day2", false, true);
      timings.add("daily", column, lab.merge("2024-01-02"));
      lab.define("load.trickle", false, false);
      for (int run = 0; run < runs; run++) {
        lab.run("UPDATE load.trickle SET credit_limit = credit_limit + 1");
        timings.add("trickle", column, lab.merge("2024-02-01 00:00:" + run));
      }
    }
    return timings.table()
        + (lab.host() == Host.PLJAVA ? "\nAfter that: " + lab.one("SELECT scd._engine_jvm()") : "");
  }
}
