package org.pgscd.testbed.star;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Warehouse;

/**
 * After any series of loads and repairs, a refresh leaves each fact where the manual puts it, for
 * the types that people give keys and times. It writes a fact at most once, and not at all if its
 * keys stand. A loader may commit at any moment of it, and the next refresh makes up for that.
 */
class StarPropertiesTest {
  private static final List<String> EVENTS =
      List.of(
          "INSERT INTO events SELECT key((random() * 9)::int), random() * 2, moment(30), random() < 0.15 FROM generate_series(1, 8)",
          "INSERT INTO periods SELECT key((random() * 9)::int), random() * 2, moment(30) FROM generate_series(1, 8) ON CONFLICT DO NOTHING",
          "DELETE FROM periods WHERE id <> key(0) AND random() < 0.3",
          "SELECT scd.correct('person', jsonb_build_object('id', id), valid_from AT TIME ZONE 'Asia/Kolkata', jsonb_build_object('value', (random() * 2)::int)) FROM (SELECT * FROM real_versions ORDER BY random() LIMIT 1) v",
          "SELECT scd.remove_key('person', jsonb_build_object('id', id)) FROM (SELECT * FROM real_versions ORDER BY random() LIMIT 1) v",
          "SELECT scd.undo('person', max(run_id), remove => random() < 0.5) FROM scd.run WHERE dimension = 'person' AND rows_read > 0 AND inserted > 0 AND run_id > (SELECT coalesce(max(run_id), 0) FROM scd.run WHERE dimension = 'person' AND rows_read = 0 AND inserted + updated + deleted > 0) HAVING count(*) > 0");

  static Stream<Arguments> trials() throws SQLException {
    Host host = Warehouse.oneHost().findFirst().orElseThrow();
    return IntStream.range(0, Integer.getInteger("scd.stars", StarShape.KINDS))
        .mapToObj(
            trial ->
                Arguments.of(host, StarShape.of(trial, random(trial, host)), random(trial, host)));
  }

  private static Random random(int trial, Host host) {
    return new Random(
        new Random(Long.getLong("scd.seed", 0) * 1000 + trial * 2L + host.name().hashCode())
            .nextLong());
  }

  @ParameterizedTest(name = "on {0}, {1}")
  @MethodSource("trials")
  void factsPointAtTheVersionOfTheirTime(Host host, StarShape shape, Random random)
      throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect()) {
      shape.create(w);
      for (int night = 0; night < Integer.getInteger("scd.nights", 6); night++) {
        w.run("TRUNCATE events, writes; SELECT setseed(" + random.nextDouble() + ")");
        for (String event : EVENTS) {
          if (random.nextBoolean()) {
            w.run(event);
          }
        }
        w.run(shape.load(15));
        if (random.nextInt(4) == 0) {
          assertRefusedUnderRowSecurity(w);
        }
        if (random.nextBoolean()) {
          loader.run("SELECT setseed(" + random.nextDouble() + ")");
          refreshBesideLoader(w, loader, shape, random.nextInt(4));
          w.run("TRUNCATE writes");
        }
        w.run(
            "TRUNCATE held; INSERT INTO held SELECT n, buyer_key, seller_key, item_key FROM fact");
        w.run("CALL scd.refresh()");
        assertThat(w.run(shape.wrongFacts())).as("wrong facts after night %s", night).isEmpty();
        assertThat(w.run(shape.keysToInfer())).as("keys with no member").isEmpty();
        assertThat(
                w.run(
                    "SELECT n FROM writes GROUP BY n HAVING count(*) > 1 OR NOT bool_and(changed)"))
            .isEmpty();
      }
    }
  }

  /**
   * The loader holds the turn that each task of a refresh takes, and commits before one of them.
   */
  private static void refreshBesideLoader(
      Warehouse w, Client loader, StarShape shape, int tasksBefore) throws Exception {
    String turn = "(hashtext('pgscd refresh'), hashtext(current_user))";
    loader.run("SELECT pg_advisory_lock" + turn);
    FutureTask<List<String>> refresh = new FutureTask<>(() -> w.run("CALL scd.refresh()"));
    new Thread(refresh).start();
    String waiting =
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    for (int task = 0; task < Math.min(tasksBefore, shape.infers() ? 3 : 2); task++) {
      Warehouse.await(loader, waiting);
      loader.run("SELECT pg_advisory_unlock" + turn + "; SELECT pg_advisory_lock" + turn);
    }
    Warehouse.await(loader, waiting);
    // Its update makes the facts that the refresh has read by then change their addresses.
    loader.run("BEGIN; " + shape.load(8) + "; UPDATE fact SET n = n WHERE random() < 0.2");
    loader.run("SELECT pg_advisory_unlock" + turn + ", pg_sleep(random() / 10); COMMIT");
    refresh.get();
  }

  private static void assertRefusedUnderRowSecurity(Warehouse w) throws SQLException {
    String role = w.newRole();
    List<String> before = w.run("TABLE fact");
    w.run(
        "GRANT SELECT, UPDATE ON fact, writes TO %1$s; SELECT scd.grant_read('person', '%1$s'); ALTER TABLE person ENABLE ROW LEVEL SECURITY"
            .formatted(role));
    try (Client bound = new Client(w.url(role))) {
      assertThat(
              Warehouse.refusal(
                      bound,
                      "SELECT scd.assign_keys('person', 'fact', '{buyer}', 'at', 'buyer_key')")
                  .message())
          .startsWith("row security hides");
    }
    assertThat(w.run("TABLE fact")).isEqualTo(before);
    w.run("ALTER TABLE person DISABLE ROW LEVEL SECURITY");
  }
}
