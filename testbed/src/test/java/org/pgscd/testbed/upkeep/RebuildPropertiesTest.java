package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.pgscd.extension.Host;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.Warehouse;

/** After a change of roles and a rebuild, a dimension equals a twin that always had those roles. */
class RebuildPropertiesTest {
  private static final List<String> READINGS =
      List.of(
          "on_missing => 'close', max_delete_percent => 100, exclude => '{at,gone}'",
          "deleted => 'gone', exclude => '{at}', max_delete_percent => 100",
          "effective_at => 'at', deleted => 'gone', on_same_time => 'correct', max_delete_percent => 100",
          "captured_at => 'at', deleted => 'gone', max_delete_percent => 100");
  private static final List<String> ROLES =
      List.of("track", "overwrite", "update_latest", "ignore", "fixed");

  /**
   * An erasure pins the versions that key 1 had under the roles of that time, so each twin cuts it
   * elsewhere. Its equal neighbours count as one, without the columns that follow those cuts.
   */
  private static final String VERSIONS =
      """
      SELECT id, name, jsonb_build_object('a', a, 'b', b) - CASE id WHEN 1 THEN '{}'::text[] || "ignore" || update_latest ELSE '{}' END,
             unnest(range_agg(tstzrange(valid_from, valid_to))), CASE WHEN id > 1 THEN count(*) END
      FROM %s, scd.dimension WHERE dimension = 'twin' AND valid_from < valid_to GROUP BY 1, 2, 3 ORDER BY 1, 4
      """;

  private final List<String> story = new ArrayList<>();
  private Warehouse w;
  private Random random;
  private String reading;
  private boolean backfills;

  @OnOneHost
  void equalsItsTwin(Host host) throws SQLException {
    try (Warehouse warehouse = Warehouse.on(host)) {
      w = warehouse;
      for (int trial = 0; trial < Integer.getInteger("scd.rebuildTries", 5); trial++) {
        random =
            new Random(
                new Random(
                        Long.getLong("scd.seed", 0) * 1000 + trial * 2L + host.toString().length())
                    .nextLong());
        reading = READINGS.get(trial % READINGS.size());
        backfills = trial % (2 * READINGS.size()) == READINGS.size();
        story.clear();
        play();
      }
    }
  }

  private void play() throws SQLException {
    w.run(
        "DROP TABLE IF EXISTS s, d, twin; SELECT scd.undefine(dimension, purge => true) FROM scd.dimension");
    w.run("CREATE TABLE s (id int, name text, a int, b int, at timestamptz, gone boolean)");
    // Without a time of its own, a change of an ignore or a fixed column is not recorded.
    int recorded = reading.contains("effective_at") ? ROLES.size() : 3;
    String roles = roles(recorded);
    run(define("twin", roles));
    run(define("d", roles(recorded)));
    List<String[]> merges = new ArrayList<>();
    for (int day = 1; day <= 9; day++) {
      merges.add(load(day));
      switch (random.nextInt(7)) {
        case 0 -> run(define("d", roles(recorded)));
        case 1 -> {
          String[] runs = merges.remove(random.nextInt(merges.size()));
          run("SELECT scd.undo('d', %s), scd.undo('twin', %s)".formatted(runs[0], runs[1]));
        }
        case 2 ->
            run("SELECT scd.erase(d, '{\"id\": 1}', '{name}') FROM unnest('{d,twin}'::text[]) d");
        case 3 ->
            run(
                "SELECT scd.correct(d, '{\"id\": 2}', at, '{\"name\": \"right\"}') FROM unnest('{d,twin}'::text[]) d, (SELECT max(valid_from) FROM twin WHERE id = 2 AND valid_from < valid_to) t (at) WHERE at IS NOT NULL");
        default -> {}
      }
    }
    run(define("d", roles));
    String rows =
        "SELECT scd_id, id, name, a, b, valid_from, valid_to FROM d WHERE valid_from < valid_to ORDER BY 1";
    List<String> before = w.run(rows);
    run("SELECT scd.undo('d', run_id) FROM scd.rebuild('d')");
    assertThat(w.run(rows)).as("undone rebuild after %s", story).isEqualTo(before);
    run("SELECT scd.rebuild('d')");
    assertThat(w.run(VERSIONS.formatted("d")))
        .as("%s", story)
        .isEqualTo(w.run(VERSIONS.formatted("twin")));
    assertThat(w.run("SELECT * FROM scd.validate('d')")).isEmpty();
  }

  private void run(String sql) throws SQLException {
    story.add(sql);
    w.run(sql);
  }

  /** The name is overwritten in both, so that a correction of it reaches as far in both. */
  private String roles(int choices) {
    List<String> options = new ArrayList<>();
    String a = ROLES.get(random.nextInt(choices));
    String b = ROLES.get(random.nextInt(choices));
    for (String role : ROLES.subList(1, ROLES.size())) {
      List<String> columns =
          new ArrayList<>(role.equals("overwrite") ? List.of("name") : List.of());
      columns.addAll(role.equals(a) ? List.of("a") : List.of());
      columns.addAll(role.equals(b) ? List.of("b") : List.of());
      if (!columns.isEmpty()) {
        options.add("%s => '{%s}'".formatted(role, String.join(",", columns)));
      }
    }
    return String.join(", ", options);
  }

  private String define(String dimension, String roles) {
    return "SELECT scd.define('%s', 's', '{id}', %s, %s, time_zone => 'UTC')"
        .formatted(dimension, roles, reading);
  }

  /** Returns the run of each dimension. Some rows are late, and some extracts. */
  private String[] load(int day) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (int id = 1; id <= 20; id++) {
      if (random.nextInt(6) > 0) {
        rows.add(
            "(%s, 'n%s', %s, %s, timestamptz '2024-01-01Z' + interval '%s hours', %s)"
                .formatted(
                    id,
                    random.nextInt(2),
                    random.nextInt(2),
                    random.nextInt(2),
                    day * 24 - random.nextInt(3) * 25,
                    random.nextInt(8) == 0));
      }
    }
    w.run("TRUNCATE s; INSERT INTO s VALUES " + String.join(", ", rows));
    int hour = day * 24 - (backfills && random.nextBoolean() ? 1 + random.nextInt(day * 24) : 0);
    story.add("merge at hour " + hour);
    return w.one(
            "SELECT d.run_id, twin.run_id FROM (SELECT timestamptz '2024-01-01Z' + interval '%s hours') t (at), scd.merge('d', at) d, scd.merge('twin', at) twin"
                .formatted(hour))
        .split(" [|] ", -1);
  }
}
