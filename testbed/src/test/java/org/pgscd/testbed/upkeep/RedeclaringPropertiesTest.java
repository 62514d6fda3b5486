package org.pgscd.testbed.upkeep;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.Warehouse;

/**
 * After any series of added columns, changed roles and merges, no stored version has lost its
 * period or its values, and a late row still lands where it belongs.
 */
class RedeclaringPropertiesTest {
  private static final int KEYS = 25;
  private static final List<String> ROLES =
      List.of("track", "track", "overwrite", "update_latest", "ignore", "fixed", "none");

  /** A row of the dimension. Its times are days, and an open one ends on day 9999. */
  private record Version(int key, int from, int to, Map<String, String> values) {}

  private final Map<String, String> roles = new TreeMap<>();
  private final Map<Integer, Map<String, Integer>> source = new TreeMap<>();
  private final List<String> story = new ArrayList<>();

  /** The first day on which rows had each column. Versions from before it are filled in. */
  private final Map<String, Integer> carriedSince = new TreeMap<>();

  private int day;

  @OnOneHost
  void storedVersionsStay(Host host) throws Exception {
    Random random = new Random(Long.getLong("scd.seed", 0) * 2 + host.toString().length());
    try (Warehouse w = Warehouse.on(host)) {
      w.run("SET TimeZone = 'UTC'");
      for (int trial = 0; trial < Integer.getInteger("scd.redeclaringTries", 3); trial++) {
        play(w, random, trial % 3 != 2);
      }
    }
  }

  private void play(Client client, Random random, boolean dated) throws SQLException {
    roles.clear();
    source.clear();
    story.clear();
    carriedSince.clear();
    day = 0;
    client.run(
        """
        SELECT scd.undefine('d', purge => true) FROM scd.dimension;
        DROP TABLE IF EXISTS d, s;
        CREATE TABLE s (id int, at date, late int, c0 int, c1 int)
        """);
    roles.putAll(Map.of("c0", "track", "c1", ROLES.get(random.nextInt(6))));
    for (int step = 0; step < 8; step++) {
      if (step > 1 && random.nextInt(3) == 0) {
        String column = "c" + roles.size();
        client.run("ALTER TABLE s ADD " + column + " int");
        roles.put(column, ROLES.get(random.nextInt(6)));
      } else if (step > 1) {
        roles.put("c" + random.nextInt(roles.size()), ROLES.get(random.nextInt(ROLES.size())));
      }
      define(client, dated);
      load(client, random);
      if (dated && step > 2) {
        loadLateRows(client, random);
      }
    }
    assertThat(client.run("SELECT * FROM scd.validate('d')")).as("%s", story).isEmpty();
  }

  private void define(Client client, boolean dated) throws SQLException {
    Map<String, List<String>> named =
        new TreeMap<>(Map.of("track", new ArrayList<>(List.of("late"))));
    roles.forEach(
        (column, role) -> named.computeIfAbsent(role, none -> new ArrayList<>()).add(column));
    roles.keySet().forEach(column -> carriedSince.putIfAbsent(column, day + 16));
    named.getOrDefault("none", List.of()).forEach(carriedSince::remove);
    named.remove("none");
    StringBuilder options =
        new StringBuilder(dated ? "effective_at => 'at'" : "time_type => 'date'");
    named.forEach(
        (role, columns) ->
            options.append(", %s => '{%s}'".formatted(role, String.join(",", columns))));
    story.add(options.toString());
    client.run("SELECT scd.define('d', 's', '{id}', " + options + ")");
  }

  /**
   * The next state of most keys. Only a current version may end, and only it follows the source.
   */
  private void load(Client client, Random random) throws SQLException {
    day += 16;
    List<String> rows = new ArrayList<>();
    for (int key = 0; key < KEYS; key++) {
      if (random.nextInt(4) > 0) {
        Map<String, Integer> values = source.computeIfAbsent(key, none -> new TreeMap<>());
        for (String column : roles.keySet()) {
          values.compute(
              column,
              (same, old) ->
                  old == null || random.nextInt(3) == 0 ? Integer.valueOf(random.nextInt(4)) : old);
        }
        rows.add(row(key, day, 0, values));
      }
    }
    Map<String, Version> before = versions(client);
    Map<String, Version> after = merge(client, rows);
    before.forEach(
        (surrogate, old) -> {
          Version now = after.get(surrogate);
          boolean open = old.to() == 9999;
          assertThat(List.of(now.from(), open && now.to() == day ? 9999 : now.to()))
              .as("period of %s after %s", old, story)
              .containsExactly(old.from(), old.to());
          assertKept(old, now, before, open, false);
        });
  }

  /** Inside a closed version of each key, with a tracked value that no version has. */
  private void loadLateRows(Client client, Random random) throws SQLException {
    Map<String, Version> before = versions(client);
    Map<Integer, Integer> times = new TreeMap<>();
    for (Version version : before.values()) {
      int time = version.from() + 1 + 2 * random.nextInt(8);
      if (time < version.to()
          && version.to() < 9999
          && version.from() % 16 == 0
          && random.nextInt(3) == 0) {
        times.put(version.key(), time);
      }
    }
    times
        .entrySet()
        .removeIf(
            time ->
                before.values().stream()
                    .anyMatch(old -> old.key() == time.getKey() && old.from() == time.getValue()));
    List<String> rows = new ArrayList<>();
    times.forEach((key, time) -> rows.add(row(key, time, day, source.get(key))));
    Map<String, Version> after = merge(client, rows);
    before.forEach(
        (surrogate, old) -> {
          Version now = after.get(surrogate);
          int time = times.getOrDefault(old.key(), -1);
          boolean split = old.from() < time && time < old.to();
          assertThat(List.of(now.from(), now.to()))
              .as("period of %s after a row at %s, and %s", old, time, story)
              .containsExactly(old.from(), split ? time : old.to());
          assertKept(old, now, before, split || old.to() == 9999, time > 0);
          if (split) {
            assertThat(after.values())
                .as("the late row at %s in %s after %s", time, old, story)
                .anyMatch(
                    late ->
                        late.key() == old.key()
                            && late.from() == time
                            && late.to() == Math.min(old.to(), late.to())
                            && late.values().get("late").equals(String.valueOf(day)));
          }
        });
  }

  /**
   * A value changes only as its role says.
   *
   * @param touched whether the version has gained or lost observations
   * @param late whether its key got a late row, which may be the first that has an added column
   */
  private void assertKept(
      Version old, Version now, Map<String, Version> before, boolean touched, boolean late) {
    Version current =
        before.values().stream()
            .filter(its -> its.key() == old.key() && its.to() == 9999)
            .findFirst()
            .orElseThrow();
    old.values()
        .forEach(
            (column, value) -> {
              String role = roles.getOrDefault(column, "track");
              String latest = String.valueOf(source.get(old.key()).get(column));
              int since = carriedSince.getOrDefault(column, 0);
              boolean mayChange =
                  switch (role) {
                    case "overwrite" -> !latest.equals(current.values().get(column));
                    case "update_latest" -> touched;
                    case "fixed" -> value.equals("NULL") || (late && since > 16);
                    default -> touched && (value.equals("NULL") || (late && since > old.from()));
                  };
              if (!mayChange) {
                assertThat(now.values().get(column))
                    .as("%s of %s after %s", column, old, story)
                    .isEqualTo(value);
              }
            });
  }

  private String row(int key, int time, int late, Map<String, Integer> values) {
    return "(%s, date '2024-01-01' + %s, %s, %s)"
        .formatted(
            key,
            time,
            late,
            roles.keySet().stream()
                .map(column -> values.get(column) + "::int")
                .collect(joining(", ")));
  }

  private Map<String, Version> merge(Client client, List<String> rows) throws SQLException {
    if (!rows.isEmpty()) {
      client.run(
          "TRUNCATE s; INSERT INTO s VALUES %s; SELECT scd2_merge('d', date '2024-01-01' + %s)"
              .formatted(String.join(", ", rows), day));
    }
    return versions(client);
  }

  /** By surrogate key. */
  private static Map<String, Version> versions(Client client) throws SQLException {
    Map<String, Version> versions = new TreeMap<>();
    for (String row :
        client.run(
            """
            SELECT scd_id, id, valid_from - '2024-01-01', least(valid_to - '2024-01-01', 9999), e.key, e.value
            FROM d, jsonb_each_text(to_jsonb(d)) e WHERE e.key ~ '^(c\\d|late)'
            """)) {
      String[] cells = row.split(" \\| ", -1);
      versions
          .computeIfAbsent(
              cells[0],
              none ->
                  new Version(
                      Integer.parseInt(cells[1]),
                      Integer.parseInt(cells[2]),
                      Integer.parseInt(cells[3]),
                      new TreeMap<>()))
          .values()
          .put(cells[4], cells[5]);
    }
    return versions;
  }
}
