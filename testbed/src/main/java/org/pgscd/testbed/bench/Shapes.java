package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Loads of other shapes, each beside the plain case that it should cost about as much as. */
final class Shapes {
  private static final String PLAIN = "plain";
  private static final String SHAPED = "this shape";

  private final Lab lab;
  private final Timings timings = new Timings();

  private Shapes(Lab lab) {
    this.lab = lab;
  }

  static String run(Lab lab, int runs) throws SQLException {
    for (Staging staging : List.of(Staging.DAY1, Staging.DAY2, Staging.HISTORY)) {
      lab.stage(staging);
    }
    Shapes shapes = new Shapes(lab);
    for (int run = 0; run < runs; run++) {
      shapes.staleStatistics();
      shapes.deepHistories();
      shapes.oneBusyKey();
      shapes.historyAgain();
      shapes.wideRows();
    }
    return shapes.timings.table();
  }

  private void staleStatistics() throws SQLException {
    double plain = daily("load.day2");
    lab.run(
        "DROP TABLE IF EXISTS fresh CASCADE; CREATE TABLE fresh (LIKE load.day2) WITH (autovacuum_enabled = off); CREATE VIEW fresh_view AS TABLE fresh");
    for (String source : List.of("fresh", "fresh_view")) {
      lab.run("TRUNCATE fresh; INSERT INTO fresh TABLE load.day2");
      compare(
          "daily, never analysed" + (source.equals("fresh") ? "" : ", through a view"),
          plain,
          daily(source));
    }
    lab.run("DROP TABLE fresh CASCADE");
    lab.run(
        """
        CREATE TABLE fresh WITH (autovacuum_enabled = off) AS SELECT *, 1 AS day FROM load.day1 LIMIT 1000;
        ANALYZE fresh;
        INSERT INTO fresh SELECT *, 2 FROM load.day2;
        CREATE VIEW fresh_view AS SELECT * FROM fresh WHERE day = 2
        """);
    compare(
        "daily, through a filter on a value that is newer than the statistics",
        plain,
        daily("fresh_view"));
    lab.run("DROP TABLE fresh CASCADE");

    List<String> texts = new ArrayList<>();
    for (String day : List.of("day1", "day2")) {
      texts.add(
          "SELECT 'region ' || customer_id % 100 AS region, 'customer ' || customer_id / 100 AS code, first_name, last_name, email, phone, company, city, country, segment, credit_limit, birth_date FROM load."
              + day);
    }
    compare(
        "daily, compound text key",
        plain,
        secondLoad("{region,code}", "on_missing => 'close'", texts));
  }

  private double daily(String source) throws SQLException {
    lab.dropDimension();
    lab.define("load.day1", false, true);
    lab.merge("2024-01-01");
    lab.define(source, false, true);
    return lab.merge("2024-01-02");
  }

  private void deepHistories() throws SQLException {
    String versions =
        "SELECT c.* FROM generate_series(1, (SELECT count(*) / %1$s FROM load.day1)) id, generate_series(1, %1$s) rev, load.customer_at(id, rev, timestamp '2023-01-01' + rev * interval '1 day') c";
    String trickle =
        "SELECT c.* FROM generate_series(1, (SELECT count(*) / %s FROM load.day1)) id, load.customer_at(id, 99, '2024-01-01') c ORDER BY hashint8(id) LIMIT 1000";
    compare(
        "trickle, 20 versions a key",
        events(versions.formatted(1), trickle.formatted(1)),
        events(versions.formatted(20), trickle.formatted(20)));
  }

  private void historyAgain() throws SQLException {
    lab.dropDimension();
    lab.define("load.history", true, false);
    compare("history merged a second time", lab.merge("2024-06-01"), lab.merge("2024-06-02"));
  }

  private void oneBusyKey() throws SQLException {
    String half =
        "SELECT c.* FROM generate_series(%s, 100000, 2) n, load.customer_at(1 + n / %s, n / 3, timestamp '2023-01-01' + n * interval '1 minute') c";
    compare(
        "100,000 interleaved events, one key and not 10,000",
        events(half.formatted(1, 10), half.formatted(2, 10)),
        events(half.formatted(1, 1_000_000), half.formatted(2, 1_000_000)));
  }

  /** The same number of values, in a twentieth of the rows. */
  private void wideRows() throws SQLException {
    List<Double> seconds = new ArrayList<>();
    for (int columns : List.of(10, 200)) {
      List<String> days = new ArrayList<>();
      for (int day = 0; day < 2; day++) {
        days.add(
            "SELECT id, "
                + day
                + " * (load.bucket(id) < 5)::int AS c0"
                + IntStream.range(1, columns)
                    .mapToObj(n -> ", 'value ' || id % " + (n + 100) + " AS c" + n)
                    .collect(Collectors.joining())
                + " FROM generate_series(1, (SELECT count(*) * 10 / "
                + columns
                + " FROM load.day1)) id");
      }
      seconds.add(secondLoad("{id}", "on_missing => 'close'", days));
    }
    compare("daily, 200 columns in a twentieth of the rows", seconds.get(0), seconds.get(1));
  }

  private double events(String first, String second) throws SQLException {
    return secondLoad("{customer_id}", "effective_at => 'updated_at'", List.of(first, second));
  }

  private double secondLoad(String key, String options, List<String> loads) throws SQLException {
    lab.dropDimension();
    double seconds = 0;
    for (int day = 0; day < loads.size(); day++) {
      lab.fill("shaped", loads.get(day));
      lab.define("shaped", key, options);
      seconds = lab.merge("2024-06-0" + (day + 1));
    }
    return seconds;
  }

  private void compare(String shape, double plain, double shaped) {
    timings.add(shape, PLAIN, plain);
    timings.add(shape, SHAPED, shaped);
  }
}
