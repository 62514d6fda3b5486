package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.installer.Host;

/**
 * After any series of loads and repairs, a refresh leaves each fact where a plain range join puts
 * it. It writes a fact at most once, and not at all if its keys stand.
 */
class StarPropertiesTest {
  private static final String SCHEMA =
      """
      CREATE TABLE events (id int, value int, at date, gone boolean);
      CREATE TABLE periods (id int, value int, at date, PRIMARY KEY (id, at));
      CREATE TABLE fact (n serial, buyer int, seller int, item int, at timestamp, buyer_key bigint, seller_key bigint, item_key bigint)
        PARTITION BY HASH (n);
      CREATE TABLE even PARTITION OF fact FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE odd PARTITION OF fact FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      CREATE TABLE writes (n int, changed boolean);
      CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO writes VALUES (NEW.n, OLD IS DISTINCT FROM NEW); RETURN NEW; END $$;
      CREATE TRIGGER noted AFTER UPDATE ON fact FOR EACH ROW EXECUTE FUNCTION note();
      INSERT INTO periods VALUES (0, 0, '2024-01-01');
      SELECT scd.define('person', 'events', '{id}', effective_at => 'at', deleted => 'gone', pick_ties => true, unknown_member => '{"id": -1}');
      SELECT scd.define('item', 'periods', '{id}', effective_at => 'at', on_missing => 'withdraw', max_delete_percent => 100)
      """;

  private static final String WRONG =
      """
      SELECT f.* FROM fact f
      LEFT JOIN person b ON b.id = buyer AND at >= b.valid_from AND at < b.valid_to
      LEFT JOIN person s ON s.id = seller AND at >= s.valid_from AND at < s.valid_to
      LEFT JOIN item i ON i.id = item AND at >= i.valid_from AND at < i.valid_to
      WHERE (buyer_key, seller_key, item_key) IS DISTINCT FROM (coalesce(b.scd_id, -1), coalesce(s.scd_id, -1), i.scd_id)
      """;

  private static final String SOME_VERSION =
      "FROM (SELECT * FROM %s WHERE id > 0 AND valid_from < valid_to AND value IS NOT NULL ORDER BY random() LIMIT 1) v";

  private static final List<String> EVENTS =
      List.of(
          "INSERT INTO events SELECT random() * 9, random() * 2, date '2024-01-01' + (random() * 30)::int, random() < 0.15 FROM generate_series(1, 8)",
          "INSERT INTO periods SELECT random() * 9, random() * 2, date '2024-01-01' + (random() * 30)::int FROM generate_series(1, 8) ON CONFLICT DO NOTHING",
          "DELETE FROM periods WHERE id > 0 AND random() < 0.3",
          "SELECT scd.correct('person', jsonb_build_object('id', id), valid_from, jsonb_build_object('value', (random() * 2)::int)) "
              + SOME_VERSION.formatted("person"),
          "SELECT scd.remove_key('person', jsonb_build_object('id', id)) "
              + SOME_VERSION.formatted("person"),
          "SELECT scd.undo('person', max(run_id), remove => random() < 0.5) FROM scd.run WHERE dimension = 'person' AND rows_read > 0 AND inserted > 0 AND run_id > (SELECT coalesce(max(run_id), 0) FROM scd.run WHERE dimension = 'person' AND rows_read = 0 AND inserted + updated + deleted > 0) HAVING count(*) > 0");

  static Stream<Arguments> trials() {
    return Stream.of(Host.values())
        .flatMap(host -> Stream.of(Arguments.of(host, false), Arguments.of(host, true)));
  }

  @ParameterizedTest(name = "on {0}, append_only {1}")
  @MethodSource("trials")
  void factsPointAtTheVersionOfTheirTime(Host host, boolean appendOnly) throws Exception {
    Random random =
        new Random(
            Long.getLong("scd.seed", 0) * 4 + host.toString().length() + (appendOnly ? 1 : 0));
    try (Warehouse w = Warehouse.on(host)) {
      w.run(SCHEMA);
      w.run(
          """
          SELECT scd.link('fact', 'person', '{buyer}', 'at', 'buyer_key', infer => %2$s, append_only => %1$s),
                 scd.link('fact', 'person', '{seller}', 'at', 'seller_key', append_only => %1$s),
                 scd.link('fact', 'item', '{item}', 'at', 'item_key', append_only => %1$s)
          """
              .formatted(appendOnly, random.nextBoolean()));
      for (int night = 0; night < Integer.getInteger("scd.nights", 10); night++) {
        w.run("TRUNCATE events, writes; SELECT setseed(" + random.nextDouble() + ")");
        for (String event : EVENTS) {
          if (random.nextBoolean()) {
            w.run(event);
          }
        }
        w.run(
            "INSERT INTO fact (buyer, seller, item, at) SELECT random() * 12, nullif((random() * 9)::int, 3), random() * 9, timestamp '2024-01-01' + random() * interval '40 days' FROM generate_series(1, 15)");
        w.run("CALL scd.refresh()");
        assertThat(w.run(WRONG)).as("wrong facts after night %s", night).isEmpty();
        assertThat(
                w.run(
                    "SELECT n FROM writes GROUP BY n HAVING count(*) > 1 OR NOT bool_and(changed)"))
            .isEmpty();
      }
    }
  }
}
