package org.pgscd.testbed.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Options, alone and together, against the plain declaration on the same rows. */
final class Matrix {
  private static final String FIRST_LOAD = "first load";
  private static final String CATCH_UP = "catch-up";
  private static final String BACKFILL = "backfill";
  private static final String REPEAT = "repeat";
  private static final String RUN_TIME = "2024-06-01";

  private record Cell(Variant variant, String load, double ratio) {}

  private final Lab lab;
  private final Timings timings = new Timings();
  private final Map<String, String> expectedDigests = new HashMap<>();

  private Matrix(Lab lab) {
    this.lab = lab;
  }

  static String run(Lab lab, List<Variant> variants, int runs) throws SQLException, IOException {
    lab.runScript("matrix.sql", lab.keys());
    lab.settle("matrix.events, matrix.early, matrix.backlog, matrix.last, matrix.past");
    Matrix matrix = new Matrix(lab);
    for (int run = 0; run < runs; run++) {
      for (Variant variant : EnumSet.of(Variant.PLAIN, variants.toArray(Variant[]::new))) {
        matrix.time(variant, run == 0);
      }
    }
    return matrix.report(variants);
  }

  private void time(Variant variant, boolean checked) throws SQLException {
    lab.dropDimension();
    timings.add(FIRST_LOAD, variant.label(), merge(variant, "matrix.events", RUN_TIME));
    timings.add(REPEAT, variant.label(), lab.mergeAgain(variant.type(), "2024-06-02"));
    if (checked) {
      checkRows(variant, "a first load and a repeat", variant.expectedColumns());
    }
    lab.dropDimension();
    merge(variant, "matrix.early", "2024-01-15");
    timings.add(CATCH_UP, variant.label(), merge(variant, "matrix.backlog", RUN_TIME));
    if (checked) {
      checkRows(variant, "a catch-up", variant.expectedColumnsAfterCatchUp(RUN_TIME));
    }
    // A full extract with effective_at takes no backfill.
    if (variant != Variant.CLOSE) {
      lab.dropDimension();
      merge(variant, "matrix.last", "2024-05-15");
      timings.add(BACKFILL, variant.label(), merge(variant, "matrix.past", RUN_TIME));
      if (checked) {
        checkRows(variant, "a backfill", variant.expectedColumns());
      }
    }
  }

  private double merge(Variant variant, String source, String asOf) throws SQLException {
    lab.define(source, "{customer_id}", variant.options());
    return lab.merge(variant.type(), asOf);
  }

  private void checkRows(Variant variant, String after, String expectedColumns)
      throws SQLException {
    String rows = variant.expectedRows();
    String expected = expectedDigests.get(expectedColumns + rows);
    if (expected == null) {
      expected = lab.digest(expectedColumns, rows);
      expectedDigests.put(expectedColumns + rows, expected);
    }
    String what = " of " + variant.label() + " after " + after;
    Lab.check("the digest" + what, lab.digest(variant.storedColumns(), "TABLE dim"), expected);
    Lab.check(
        "the validation" + what, lab.run("SELECT * FROM scd.validate('dim') LIMIT 3"), List.of());
  }

  private String report(List<Variant> variants) throws SQLException {
    List<Cell> cells = new ArrayList<>();
    for (Variant variant : variants) {
      for (String load : List.of(FIRST_LOAD, CATCH_UP, BACKFILL, REPEAT)) {
        if (!(variant == Variant.CLOSE && load.equals(BACKFILL))) {
          cells.add(
              new Cell(variant, load, timings.ratio(load, variant.label(), Variant.PLAIN.label())));
        }
      }
    }
    Cell worst = cells.stream().max(Comparator.comparingDouble(Cell::ratio)).orElseThrow();
    return String.format(
        Locale.ROOT,
        "%s%n%nOf %,d events of %,d keys. The worst is %s, as a %s: %.2f times the plain declaration.",
        timings.transposedTable(),
        lab.number("SELECT count(*) FROM matrix.events"),
        lab.number("SELECT count(*) FROM matrix.early"),
        worst.variant().label(),
        worst.load(),
        worst.ratio());
  }
}
