package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * A fact table with four links, to dimensions of a tenth of the keys. It is keyed for the first
 * time, beside one hand-written update, and then each night under append_only.
 */
final class Star {
  private static final List<String> LINKS = List.of("a", "b", "c", "d");
  private static final String DIGEST =
      "SELECT count(*), sum(a_key + 3 * b_key + 5 * c_key + 7 * d_key) FROM sale";

  private final Lab lab;
  private final long keys;
  private final Timings timings = new Timings();
  private int nights;

  private Star(Lab lab) {
    this.lab = lab;
    keys = lab.keys() / 10;
  }

  static String run(Lab lab, int runs) throws SQLException {
    Star star = new Star(lab);
    lab.dropDimension();
    star.createDimensions();
    for (int run = 0; run < runs; run++) {
      star.firstKeying(10 * lab.keys());
    }
    star.nights(10 * lab.keys(), runs);
    star.createFacts(lab.keys());
    star.nights(lab.keys(), runs);
    lab.run(
        each(
                "SELECT scd.unlink('sale', '%1$s_key'), scd.undefine('dim_%1$s', purge => true); DROP TABLE dim_%1$s, stg_%1$s",
                "; ")
            + "; DROP TABLE sale");
    return star.timings.table();
  }

  private static String each(String template, String separator) {
    return LINKS.stream()
        .map(link -> template.replace("%1$s", link))
        .collect(Collectors.joining(separator));
  }

  /** Two versions a key. */
  private void createDimensions() throws SQLException {
    lab.run(
        each(
            "CREATE TABLE stg_%1$s AS SELECT n / 2 AS id, n % 2 AS value, date '2024-01-01' + (n % 2 * 50)::int AS at FROM generate_series(0, "
                + (2 * keys - 1)
                + ") n; SELECT scd.define('dim_%1$s', 'stg_%1$s', '{id}', effective_at => 'at')",
            "; "));
    lab.run("CALL scd.refresh()");
    lab.settle(each("dim_%1$s", ", "));
  }

  private String facts(long count, String day) {
    return "SELECT %s, %s AS sold_on, n AS amount FROM generate_series(1, %s) n"
        .formatted(
            each("abs(hashtext('%1$s' || n)::bigint) % " + keys + " AS %1$s", ", "), day, count);
  }

  private void createFacts(long count) throws SQLException {
    lab.fill(
        "sale",
        "SELECT *, "
            + each("NULL::bigint AS %1$s_key", ", ")
            + " FROM ("
            + facts(count, "date '2024-01-01' + n % 100")
            + ") f");
  }

  private void link(boolean appendOnly) throws SQLException {
    lab.run(
        each(
            "SELECT scd.link('sale', 'dim_%1$s', '{%1$s}', 'sold_on', '%1$s_key', append_only => "
                + appendOnly
                + ")",
            "; "));
  }

  private String byHand() {
    return "UPDATE sale f SET %s FROM %s WHERE %s"
        .formatted(
            each("%1$s_key = %1$s.scd_id", ", "),
            each("dim_%1$s %1$s", ", "),
            each(
                "%1$s.id = f.%1$s AND f.sold_on >= %1$s.valid_from AND f.sold_on < %1$s.valid_to",
                " AND "));
  }

  private void firstKeying(long count) throws SQLException {
    String row = String.format(Locale.ROOT, "key %,d facts", count);
    createFacts(count);
    timings.add(row, "baseline", lab.time(byHand()));
    String expected = lab.one(DIGEST);
    createFacts(count);
    link(false);
    timings.add(row, lab.host().toString(), lab.time("CALL scd.refresh('{sale}')"));
    Lab.check("the digest of the facts", lab.one(DIGEST), expected);
  }

  /** Each has 10,000 new facts and 1,000 changed keys. The merges are not timed. */
  private void nights(long count, int runs) throws SQLException {
    link(true);
    lab.run("CALL scd.refresh()");
    lab.run(
        each(
            "CREATE INDEX ON sale (%1$s); CREATE INDEX ON sale (%1$s_key) WHERE %1$s_key IS NULL",
            "; "));
    lab.settle("sale");
    for (int run = 0; run < runs; run++) {
      String day = "date '2024-06-01' + " + ++nights;
      lab.run(
          each(
              "TRUNCATE stg_%1$s; INSERT INTO stg_%1$s SELECT n, -"
                  + nights
                  + ", "
                  + day
                  + " FROM generate_series("
                  + 250 * nights
                  + ", "
                  + (250 * nights + 249)
                  + ") n",
              "; "));
      lab.run("CALL scd.merge_all()");
      lab.run("INSERT INTO sale " + facts(10_000, day));
      timings.add(
          String.format(Locale.ROOT, "a night at %,d facts", count),
          lab.host().toString(),
          lab.time("CALL scd.refresh('{sale}')"));
      Lab.check(
          "the number of facts written",
          lab.one("SELECT written FROM scd.refresh_step ORDER BY refresh_at DESC LIMIT 1"),
          "10000");
    }
  }
}
