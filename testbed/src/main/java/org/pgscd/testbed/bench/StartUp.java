package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.extension.Host;

/**
 * A new connection's first merge of a tiny dimension, beside a first call that only starts the JVM.
 */
final class StartUp {
  private static final int CONNECTIONS = 9;

  private StartUp() {}

  static String run(Lab lab, String url) throws SQLException {
    lab.run(
        "CREATE TABLE tiny AS SELECT id, 0 AS value FROM generate_series(1, 10) id; SELECT scd.define('dim_tiny', 'tiny', '{id}')");
    String merge = "SELECT scd2_merge('dim_tiny')";
    String change = "UPDATE tiny SET value = value + 1 WHERE id = 1";
    lab.run(merge);
    Timings timings = new Timings();
    for (int i = 0; i < CONNECTIONS; i++) {
      if (lab.host() == Host.PLJAVA) {
        try (Lab fresh = new Lab(url, lab.host())) {
          timings.add("pljava", "empty call", fresh.time("SELECT scd._engine_jvm()"));
        }
      }
      try (Lab fresh = new Lab(url, lab.host())) {
        for (String call : List.of("first merge", "second merge")) {
          lab.run(change);
          timings.add(lab.host().toString(), call, fresh.time(merge));
        }
      }
    }
    return timings.table();
  }
}
