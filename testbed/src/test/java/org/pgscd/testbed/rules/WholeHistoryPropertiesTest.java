package org.pgscd.testbed.rules;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.pgscd.extension.Host;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.Warehouse;

/** After any series of restatements, the versions are those of a first load of the last source. */
class WholeHistoryPropertiesTest {
  private static final int TRIES = Integer.getInteger("scd.restatingTries", 6);
  private static final int KEYS = Integer.getInteger("scd.keys", 40);

  /** A row of the source. Its times are in steps of twelve hours, and an end of 99 is open. */
  private record Period(int start, int end, int a, int u) {}

  @OnOneHost
  void holds(Host host) throws SQLException {
    try (Warehouse w = Warehouse.on(host)) {
      SplittableRandom seeds =
          new SplittableRandom(Long.getLong("scd.seed", 0) * 2 + (host == Host.PLJAVA ? 0 : 1));
      for (int trial = 0; trial < TRIES; trial++) {
        run(w, new Random(seeds.nextLong()));
      }
    }
  }

  private static void run(Warehouse w, Random random) throws SQLException {
    boolean ends = random.nextInt(4) > 0;
    boolean exact = random.nextInt(3) > 0;
    String options =
        String.join(
            ", ",
            "on_missing => 'withdraw', effective_at => 'since', max_delete_percent => 100",
            ends ? "effective_until => 'until'" : "exclude => '{until}'",
            List.of("update_latest", "overwrite", "ignore", "fixed").get(random.nextInt(4))
                + " => '{u}'",
            "time_type => " + (exact ? "'timestamp'" : "'date'"),
            "min_valid_from => " + (random.nextInt(4) == 0 ? "'2000-01-01'" : "NULL"),
            "layout => " + (random.nextBoolean() ? "'default'" : "'dbt_scd2_plus'"));
    w.run(
        """
        SELECT scd.undefine(dimension, purge => true) FROM scd.dimension;
        DROP TABLE IF EXISTS dim, twin, stg;
        CREATE TABLE stg (k int, a int, u int, since timestamp, until timestamp)
        """);
    w.run("SELECT scd.define('dim', 'stg', '{k}', " + options + ")");
    Map<Integer, List<Period>> source = new TreeMap<>();
    for (int run = 0; run < 5; run++) {
      for (int key = 0; key < KEYS; key++) {
        source.put(key, restated(source.getOrDefault(key, List.of()), random));
      }
      stage(w, source);
      List<String> before = versions(w, "dim");
      w.run("CREATE TEMP TABLE earlier AS SELECT * FROM dim WHERE record_version IS NOT NULL");
      String number = w.one("SELECT run_id FROM scd2_merge('dim')");
      if (run > 0 && random.nextInt(3) == 0) {

        w.run("SELECT scd.undo('dim', " + number + ", " + random.nextBoolean() + ")");
        assertThat(versions(w, "dim")).as("undo under " + options).isEqualTo(before);
        assertSurrogatesStayed(w, options);
        w.run("SELECT scd2_merge('dim')");
      } else {
        assertSurrogatesStayed(w, options);
      }
      w.run("DROP TABLE earlier");
      w.run("SELECT scd.define('twin', 'stg', '{k}', " + options + ")");
      w.run("SELECT scd2_merge('twin')");
      assertThat(versions(w, "dim")).as(options).isEqualTo(versions(w, "twin"));
      assertThat(w.one("SELECT inserted, updated FROM scd2_merge('dim')"))
          .as(options)
          .isEqualTo("0 | 0");
      assertThat(w.run("SELECT * FROM scd.validate('dim')")).as(options).isEmpty();
      w.run("SELECT scd.undefine('twin', purge => true); DROP TABLE twin");
    }
  }

  /** A version has stayed if it is its key's only one with its value, before and after. */
  private static void assertSurrogatesStayed(Warehouse w, String options) throws SQLException {
    assertThat(
            w.run(
                """
                SELECT k, a FROM earlier e JOIN dim d USING (k, a) WHERE d.record_version IS NOT NULL
                GROUP BY k, a HAVING count(*) = 1 AND min(e.scd_id::text) <> min(d.scd_id::text)
                """))
        .as("versions with a new surrogate key under " + options)
        .isEmpty();
  }

  private static List<Period> restated(List<Period> periods, Random random) {
    TreeMap<Integer, Period> byStart = new TreeMap<>();
    for (Period old : random.nextInt(12) == 0 ? List.<Period>of() : periods) {
      Period period =
          switch (random.nextInt(10)) {
            case 0 ->
                new Period(
                    Math.max(0, old.start() + random.nextInt(7) - 3), old.end(), old.a(), old.u());
            case 1 -> new Period(old.start(), random.nextInt(20), old.a(), old.u());
            case 2 -> new Period(old.start(), old.end(), random.nextInt(4), random.nextInt(3));
            default -> old;
          };
      if (random.nextInt(10) > 0) {
        byStart.put(period.start(), period);
      }
    }
    for (int n = random.nextInt(periods.isEmpty() ? 5 : 2); n > 0; n--) {
      int start = random.nextInt(16);
      byStart.put(
          start,
          new Period(
              start, random.nextBoolean() ? 99 : start + 2, random.nextInt(4), random.nextInt(3)));
    }
    List<Period> valid = new ArrayList<>();
    byStart.forEach(
        (start, period) ->
            valid.add(
                new Period(
                    start,
                    Math.max(
                        start,
                        Math.min(period.end(), requireNonNullElse(byStart.higherKey(start), 99))),
                    period.a(),
                    period.u())));
    return valid;
  }

  private static void stage(Warehouse w, Map<Integer, List<Period>> source) throws SQLException {
    List<String> rows = new ArrayList<>();
    source.forEach(
        (key, periods) ->
            periods.forEach(
                p ->
                    rows.add(
                        "(%s, %s, %s, %s, %s)".formatted(key, p.a(), p.u(), p.start(), p.end()))));
    w.run(
        """
        TRUNCATE stg;
        INSERT INTO stg SELECT k, a, u, day + starts * step, day + nullif(ends, 99) * step
        FROM (VALUES %s) v (k, a, u, starts, ends), CAST('2024-01-01' AS timestamp) day, CAST('12 hours' AS interval) step
        """
            .formatted(String.join(", ", rows)));
  }

  private static List<String> versions(Warehouse w, String table) throws SQLException {
    return w.run(
        "SELECT k, a, u, valid_from, valid_to, record_version FROM %s WHERE record_version IS NOT NULL ORDER BY k, valid_from"
            .formatted(table));
  }
}
