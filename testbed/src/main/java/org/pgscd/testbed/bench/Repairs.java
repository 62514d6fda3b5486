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
    return timings.table() + "\n" + ofOneLongKey(lab) + "\n" + rebuild(lab);
  }

  /** Each key has three observations, and one in ten changes in the column that gains a history. */
  private static String rebuild(Lab lab) throws SQLException {
    Timings timings = new Timings();
    String size = String.format(Locale.ROOT, "%,d keys", lab.keys());
    String rows =
        "SELECT id, md5(id::text) AS name, CASE WHEN id %% 10 = 0 THEN n ELSE 0 END AS value, date '2024-01-01' + n AS at FROM generate_series(1, %s) id, generate_series(0, 2) n";
    String versions = "SELECT count(*) FROM dim WHERE valid_from < valid_to";
    lab.dropDimension();
    lab.fill("landing", rows.formatted(lab.keys()));
    lab.define("landing", "{id}", "effective_at => 'at'");
    timings.add("a first load", size, lab.merge("2024-06-01"));
    long wanted = lab.number(versions);
    lab.dropDimension();
    lab.define("landing", "{id}", "effective_at => 'at', overwrite => '{value}'");
    lab.merge("2024-06-01");
    long started = System.nanoTime();
    lab.define("landing", "{id}", "effective_at => 'at'");
    timings.add("the change of roles", size, (System.nanoTime() - started) / 1e9);
    lab.settleDimension();
    timings.add("the rebuild", size, lab.time("SELECT scd.rebuild('dim')"));
    Lab.check("the versions", lab.number(versions), wanted);
    timings.add(
        "observations of one key",
        size,
        lab.time("SELECT scd.observations('dim', '{\"id\": 10}')"));
    return timings.table();
  }

  /** Each must take about ten times as long for ten times the versions. */
  private static String ofOneLongKey(Lab lab) throws SQLException {
    Timings timings = new Timings();
    for (int versions : List.of(2_000, 20_000)) {
      String size = String.format(Locale.ROOT, "one key of %,d versions", versions);
      String rows =
          "SELECT 1 AS id, n %% 3 AS value, 'a' AS name, timestamp '2020-01-01' + (2 * n + %s) * interval '1 minute' AS at FROM generate_series(1, %s) n";
      lab.dropDimension();
      lab.fill("landing", rows.formatted(0, versions));
      lab.define("landing", "{id}", "effective_at => 'at', overwrite => '{name}'");
      lab.merge("2024-06-01");
      timings.add("its rows again", size, lab.mergeAgain(2, "2024-06-02"));
      timings.add(
          "correct an overwrite column",
          size,
          lab.time("SELECT scd.correct('dim', '{\"id\": 1}', now(), '{\"name\": \"b\"}')"));
      Lab.check("the names", lab.one("SELECT DISTINCT name FROM dim"), "b");

      lab.dropDimension();
      lab.define("landing", "{id}", "effective_at => 'at', on_missing => 'withdraw'");
      lab.merge("2024-06-01");
      lab.run("TRUNCATE landing; INSERT INTO landing " + rows.formatted(1, versions));
      timings.add("restate each start", size, lab.merge("2024-06-02"));
      Lab.check("the rows", lab.number("SELECT count(*) FROM dim"), (long) versions);
    }
    return timings.table();
  }
}
