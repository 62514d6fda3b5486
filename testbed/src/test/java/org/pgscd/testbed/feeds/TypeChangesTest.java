package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Warehouse;

/**
 * A source's column goes from each type to each other. That is followed with no false version, or
 * refused with statements that work. CI tries a sample, and -Dscd.typePairs=999 tries them all.
 */
class TypeChangesTest {
  private static final String NOON = "2024-01-01 12:00";

  /** Each type, with a value. */
  private static final Map<String, String> TYPES =
      Map.ofEntries(
          Map.entry("smallint", "1"),
          Map.entry("int", "1"),
          Map.entry("bigint", "9007199254740993"),
          Map.entry("numeric", "19.99"),
          Map.entry("real", "19.99"),
          Map.entry("double precision", "19.99"),
          Map.entry("boolean", "true"),
          Map.entry("text", "1"),
          Map.entry("uuid", "b68a35a7-17ad-35b3-af2a-ae46edb4545a"),
          Map.entry("json", "{\"a\":1}"),
          Map.entry("jsonb", "{\"a\":1}"),
          Map.entry("date", "2024-01-01"),
          Map.entry("timestamp", NOON),
          Map.entry("timestamptz", NOON));

  private static final List<String> TIMES = List.of("text", "date", "timestamp", "timestamptz");

  private enum Use {
    TRACKED,
    KEY,
    EFFECTIVE_AT
  }

  private record Change(Use use, String from, String to, boolean viewOnTop) {}

  static Stream<Arguments> changes() throws SQLException {
    List<Change> all = new ArrayList<>();
    List<String> types = TYPES.keySet().stream().sorted().toList();
    for (String from : types) {
      for (String to : types.stream().filter(type -> !type.equals(from)).toList()) {
        for (boolean viewOnTop : List.of(false, true)) {
          all.add(new Change(Use.TRACKED, from, to, viewOnTop));
          if (!from.equals("json")) {
            all.add(new Change(Use.KEY, from, to, viewOnTop));
          }
          if (TIMES.containsAll(List.of(from, to))) {
            all.add(new Change(Use.EFFECTIVE_AT, from, to, viewOnTop));
          }
        }
      }
    }
    Collections.shuffle(all, new Random(Long.getLong("scd.seed", 0)));
    int count = Math.min(all.size(), Integer.getInteger("scd.typePairs", 12));
    return Warehouse.oneHost().map(host -> Arguments.of(host, all.subList(0, count)));
  }

  @ParameterizedTest(name = "on {0}")
  @MethodSource("changes")
  void isFollowedOrRefusedWithAWayOut(Host host, List<Change> changes) throws SQLException {
    try (Warehouse w = Warehouse.on(host)) {
      List<String> failures = new ArrayList<>();
      for (Change change : changes) {
        w.run(
            "DROP SCHEMA IF EXISTS t CASCADE; SELECT scd.undefine(dimension, purge => true) FROM scd.dimension; CREATE SCHEMA t; SET search_path = t, public; SET TimeZone = 'UTC'");
        try {
          tryChange(w, host, change);
        } catch (SQLException | AssertionError | IllegalStateException failure) {
          failures.add(change + ": " + failure.getMessage());
        }
      }
      assertThat(failures).isEmpty();
    }
  }

  private static void tryChange(Warehouse w, Host host, Change change) throws SQLException {
    boolean time = change.use() == Use.EFFECTIVE_AT;
    w.run(
        "CREATE TABLE s (id int, city text, c %s); INSERT INTO s VALUES (1, 'Oslo', '%s')"
            .formatted(change.from(), time ? NOON : TYPES.get(change.from())));
    if (time) {
      w.run("INSERT INTO s VALUES (1, 'Bern', '2024-01-02 14:00')");
    }
    w.run(
        "SELECT scd.define('d', 's', '%s', views => true, time_zone => 'America/Chicago'%s)"
            .formatted(
                change.use() == Use.KEY ? "{c}" : "{id}", time ? ", effective_at => 'c'" : ""));
    w.run("SELECT scd2_merge('d')");
    if (change.viewOnTop()) {
      w.run("CREATE VIEW report AS SELECT * FROM d_current; GRANT SELECT ON report TO PUBLIC");
    }
    String versions = "SELECT scd_id, city, valid_from, valid_to FROM d ORDER BY 1";
    List<String> before = w.run(versions);
    String value = time ? "" : stored(w, change);
    boolean sameValue = retype(w, change);

    ServerMessage refusal = merge(w, host);
    if (refusal != null) {
      assertThat(refusal.hint()).as(refusal.toString()).containsIgnoringCase("run: ");
      w.run(refusal.hint().replaceFirst("(?s).*?[Rr]un: ", ""));
      assertThat(merge(w, host)).isNull();
    }
    if (sameValue) {
      assertThat(w.run(versions)).isEqualTo(before);
    } else {
      assertThat(plain(stored(w, change))).isEqualTo(plain(value));
    }
    assertThat(w.run("SELECT * FROM scd.validate('d')")).isEmpty();
    if (change.viewOnTop()) {
      assertThat(
              w.one(
                  "SELECT has_table_privilege('public', 'report', 'SELECT') AND count(*) > 0 FROM report"))
          .startsWith("t");
    }
  }

  /** An instant prints in the zone of whoever converted it. */
  private static String stored(Warehouse w, Change change) throws SQLException {
    return w.one(
        "SELECT %s FROM d WHERE scd_id = 1"
            .formatted(
                change.from().equals("timestamptz")
                    ? "btrim(c::text, '\"')::timestamptz"
                    : "c::text"));
  }

  /** A value as any type prints it. JSON quotes and spaces it in its own way, and true is 1. */
  private static String plain(String value) {
    return value.replaceAll("[\" T]", "").replace("true", "1");
  }

  /** Converts the source's value as a loader would, or else gives it one of the new type. */
  private static boolean retype(Warehouse w, Change change) throws SQLException {
    String alter = "ALTER TABLE s ALTER c TYPE %1$s USING %2$s::%1$s";
    if (change.use() == Use.EFFECTIVE_AT) {
      w.run(alter.formatted(change.to(), change.to().equals("date") ? "c::timestamp" : "c"));
      return true;
    }
    String value = w.one("SELECT c::text FROM s");
    try {
      w.run(alter.formatted(change.to(), "c::text"));
      return w.one(
              "SELECT to_jsonb(c::text::%1$s) = to_jsonb('%2$s'::%1$s) FROM s"
                  .formatted(change.from(), value))
          .startsWith("t");
    } catch (SQLException noSuchValue) {
      w.run(alter.formatted(change.to(), "'" + TYPES.get(change.to()) + "'"));
      return false;
    }
  }

  /** Returns the refusal, if there is one. */
  private static ServerMessage merge(Warehouse w, Host host) {
    if (host == Host.PORTABLE) {
      String errors = w.scd("apply").err();
      if (errors.contains("ERROR")) {
        return new ServerMessage("", errors, null, errors.replaceFirst("(?s).*HINT: ", ""));
      }
    }
    try {
      w.run("SELECT scd2_merge('d')");
      return null;
    } catch (SQLException refusal) {
      return ServerMessage.of(refusal);
    }
  }
}
