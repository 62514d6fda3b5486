package org.pgscd.testbed.bench;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.installer.Host;

/** The six scenarios, for the baseline and for us in turn. Our rows must equal the baseline's. */
final class Scenarios {
  private static final String BASELINE = "baseline";

  private record Load(String name, String source, String at, boolean fullExtract) {}

  private static final List<Load> DAYS =
      List.of(
          new Load("initial", "load.day1", "2024-01-01", true),
          new Load("daily", "load.day2", "2024-01-02", true),
          new Load("rerun", "load.day2", "2024-01-02", true),
          new Load("trickle", "load.trickle", "2024-01-03", false));

  private final Timings timings = new Timings();
  private final Map<String, String> expected = new HashMap<>();
  private String storage = "";

  static String run(List<Lab> labs, int runs) throws SQLException {
    Scenarios scenarios = new Scenarios();
    for (int run = 0; run < runs; run++) {
      scenarios.baseline(labs.get(0));
      for (Lab lab : labs) {
        scenarios.days(lab, false);
        scenarios.days(lab, true);
        scenarios.history(lab);
      }
    }
    return scenarios.timings.table()
        + "\n\nThe baseline cannot take late rows: that ratio is to its history.\n"
        + scenarios.storage
        + (labs.get(0).host() == Host.PLJAVA
            ? "\nAfter all of that: " + labs.get(0).one("SELECT scd._engine_jvm()")
            : "");
  }

  private void baseline(Lab lab) throws SQLException {
    lab.run("TRUNCATE textbook.dim");
    for (Load load : DAYS) {
      lab.settle("textbook.dim");
      timings.add(
          load.name,
          BASELINE,
          lab.time(
              "SELECT textbook.merge('%s', '%s', %s)"
                  .formatted(load.source, load.at, load.fullExtract)));
    }
    expect(lab, "days");
    lab.run("TRUNCATE textbook.dim");
    lab.settle("textbook.dim");
    double history = lab.time("SELECT textbook.history()");
    timings.add("history", BASELINE, history);
    timings.add("late", BASELINE, history);
    expect(lab, "history");
    lab.run("TRUNCATE textbook.dim");
  }

  private void expect(Lab lab, String scenario) throws SQLException {
    if (!expected.containsKey(scenario)) {
      expected.put(scenario, lab.digest("textbook.dim"));
    }
  }

  private void days(Lab lab, boolean dated) throws SQLException {
    lab.dropDimension();
    for (Load load : DAYS) {
      lab.define(load.source, dated, load.fullExtract);
      long ledger = ledgerBytes(lab);
      timings.add(load.name, column(lab, dated), lab.merge(load.at));
      if (load.name.equals("rerun")) {
        Lab.check(
            "rows written by the rerun",
            lab.one("SELECT inserted + updated FROM scd.run ORDER BY run_id DESC LIMIT 1"),
            "0");
        Lab.check("the ledger's size after the rerun", ledgerBytes(lab), ledger);
      }
    }
    Lab.check("the digest after trickle", lab.digest("dim"), requireNonNull(expected.get("days")));
  }

  private static long ledgerBytes(Lab lab) throws SQLException {
    return lab.number("SELECT pg_relation_size('_scd_dim')");
  }

  private void history(Lab lab) throws SQLException {
    lab.dropDimension();
    lab.define("load.history", true, false);
    timings.add("history", column(lab, true), lab.merge("2024-06-01"));
    Lab.check(
        "the digest after history", lab.digest("dim"), requireNonNull(expected.get("history")));
    storage =
        "After history, the ledger is "
            + lab.one(
                "SELECT round(100.0 * pg_total_relation_size('_scd_dim') / pg_total_relation_size('dim'), 1)")
            + "% of the dimension, indexes included.";

    long rows = lab.number("SELECT (SELECT count(*) FROM dim) + 2 * count(*) FROM load.late");
    lab.define("load.late", true, false);
    timings.add("late", column(lab, true), lab.merge("2024-06-02"));
    Lab.check("the rows after late", lab.number("SELECT count(*) FROM dim"), rows);
    Lab.check(
        "the late rows in their place",
        lab.one(
            "SELECT count(*) FROM dim JOIN load.late l USING (customer_id, city) WHERE valid_from = l.updated_at AND valid_to = '2024-03-01' AND record_version = 3"),
        lab.one("SELECT count(*) FROM load.late"));
    lab.dropDimension();
  }

  private static String column(Lab lab, boolean dated) {
    return lab.host() + (dated ? ", effective_at" : "");
  }
}
