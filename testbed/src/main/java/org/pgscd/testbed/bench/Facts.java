package org.pgscd.testbed.bench;

import java.sql.SQLException;

/** Ten facts a key, keyed by scd.assign_keys and by a hand-written range join. */
final class Facts {
  private Facts() {}

  static String run(Lab lab, int runs) throws SQLException {
    lab.dropDimension();
    lab.define(lab.stage(Staging.DAY1), true, false);
    lab.merge("2024-01-01");
    lab.define(lab.stage(Staging.DAY2), true, false);
    lab.merge("2024-01-02");
    lab.settle("dim");
    Timings timings = new Timings();
    String digest = "SELECT count(scd_id), sum(scd_id::numeric * amount) FROM fact";
    for (int run = 0; run < runs; run++) {
      createFacts(lab);
      timings.add(
          "facts",
          "baseline",
          lab.time(
              """
          UPDATE fact f SET scd_id = d.scd_id FROM dim d
          WHERE d.customer_id = f.customer_id AND f.sold_at >= d.valid_from AND f.sold_at < d.valid_to
          """));
      String expected = run == 0 ? lab.one(digest) : "";
      createFacts(lab);
      timings.add(
          "facts",
          lab.host().toString(),
          lab.time("SELECT scd.assign_keys('dim', 'fact', '{customer_id}', 'sold_at', 'scd_id')"));
      if (run == 0) {
        Lab.check("the digest of the facts", lab.one(digest), expected);
      }
    }
    lab.run("DROP TABLE fact");
    return timings.table();
  }

  private static void createFacts(Lab lab) throws SQLException {
    lab.run(
        """
        DROP TABLE IF EXISTS fact;
        CREATE TABLE fact AS
        SELECT customer_id, timestamp '2024-01-01' + amount * interval '4 hours' AS sold_at, amount, NULL::bigint AS scd_id
        FROM generate_series(1, 10) amount, load.day1
        """);
    lab.settle("fact");
  }
}
