package org.pgscd.testbed.star;

import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.pgscd.testbed.Client;

/**
 * A star with one choice of types and options, and what the manual says of its facts, as plain SQL.
 *
 * @param hashed whether the people's surrogate keys are md5 digests
 */
record StarShape(
    Key key, Time time, boolean hashed, boolean appendOnly, boolean infers, boolean takesFirst) {
  /** The types of the dimension's key and of the fact's, and how a number n becomes one. */
  record Key(String inDimension, String inFact, String ofNumber) {}

  /**
   * The type of a fact's time, how a timestamp t becomes one, and the span that fact f stands for.
   */
  record Time(String type, String ofTimestamp, String start, String length) {}

  private static final List<Key> KEYS =
      List.of(
          new Key("int", "bigint", "n"),
          new Key("char(6)", "char(8)", "'k' || n"),
          new Key("text", "varchar(5)", "'k' || n"),
          new Key("uuid", "uuid", "md5(n::text)::uuid"),
          new Key("code", "code", "'k' || n"),
          new Key("varchar(6)", "char(6)", "'k' || n"));

  private static final List<Time> TIMES =
      List.of(
          new Time("timestamp", "t", "f.at", "1 microsecond"),
          new Time("date", "t::date", "f.at::timestamp", "1 day"),
          new Time(
              "int",
              "to_char(t, 'YYYYMMDD')::int",
              "to_date(f.at::text, 'YYYYMMDD')::timestamp",
              "1 day"),
          new Time(
              "timestamptz",
              "t AT TIME ZONE 'Asia/Kolkata'",
              "(f.at AT TIME ZONE 'Asia/Kolkata')",
              "1 microsecond"),
          new Time("day", "t::date", "f.at::timestamp", "1 day"));

  /** So many trials have every type of key and of time. */
  static final int KINDS = KEYS.size();

  static StarShape of(int trial, Random random) {
    return new StarShape(
        KEYS.get(trial % KEYS.size()),
        TIMES.get(trial % TIMES.size()),
        random.nextBoolean(),
        random.nextInt(3) > 0,
        random.nextInt(3) > 0,
        random.nextBoolean());
  }

  void create(Client client) throws SQLException {
    client.run(
        """
        CREATE DOMAIN code AS varchar(6) CHECK (VALUE <> '');
        CREATE DOMAIN day AS date;
        CREATE FUNCTION key(n int) RETURNS %1$s RETURN %3$s;
        CREATE FUNCTION moment(days int) RETURNS timestamp RETURN timestamp '2024-01-01' + (random() * days * 4)::int * interval '6 hours';
        CREATE TABLE events (id %1$s, value int, at timestamp, gone boolean);
        CREATE TABLE periods (id %1$s, value int, at date, PRIMARY KEY (id, at));
        CREATE TABLE fact (n serial, buyer %2$s, seller %2$s, item %2$s, at %4$s, buyer_key %5$s, seller_key %5$s, item_key int) PARTITION BY HASH (n);
        CREATE TABLE even PARTITION OF fact FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE odd PARTITION OF fact FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE TABLE held AS SELECT n, buyer_key, seller_key, item_key FROM fact;
        CREATE TABLE writes (n int, changed boolean);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO writes VALUES (NEW.n, OLD IS DISTINCT FROM NEW); RETURN NEW; END $$;
        CREATE TRIGGER noted AFTER UPDATE ON fact FOR EACH ROW EXECUTE FUNCTION note();
        INSERT INTO periods VALUES (key(0), 0, '2024-01-01');
        SELECT scd.define('person', 'events', '{id}', effective_at => 'at', deleted => 'gone', pick_ties => true, on_same_time => 'correct', time_zone => 'Asia/Kolkata',
                          layout => '%6$s', columns => '{"surrogate": "scd_id"}',
                          unknown_member => jsonb_build_array(jsonb_build_object('id', key(-1)), jsonb_build_object('id', key(-2))));
        SELECT scd.define('item', 'periods', '{id}', effective_at => 'at', on_missing => 'withdraw', max_delete_percent => 100, time_zone => 'Asia/Kolkata')
        """
            .formatted(
                key.inDimension(),
                key.inFact(),
                key.ofNumber(),
                time.type(),
                hashed ? "char(32)" : "bigint",
                hashed ? "dbt_scd2_plus" : "default"));
    client.run(
        """
        CREATE VIEW real_versions AS SELECT * FROM person WHERE valid_from < coalesce(valid_to, 'infinity') AND value IS NOT NULL;
        SELECT scd.link('fact', 'person', '{buyer}', 'at', 'buyer_key', infer => %2$s, append_only => %1$s, early_facts => %3$s),
               scd.link('fact', 'person', '{seller}', 'at', 'seller_key', append_only => %1$s),
               scd.link('fact', 'item', '{item}', 'at', 'item_key', append_only => %1$s)
        """
            .formatted(appendOnly, infers, takesFirst ? "NULL" : "'unknown'"));
  }

  /**
   * Some have no seller, and come with a member or some version in its place. Some have no time.
   */
  String load(int facts) {
    return """
        INSERT INTO fact (buyer, seller, item, at, seller_key)
        SELECT key((random() * 40)::int - 2), key(seller), key((random() * 9)::int), %s,
               CASE WHEN seller IS NULL OR %s THEN (SELECT scd_id FROM person WHERE n > 0 ORDER BY random() LIMIT 1) END
        FROM (SELECT n, CASE WHEN random() < 0.8 THEN (random() * 9)::int END AS seller, CASE WHEN random() < 0.9 THEN moment(40) END AS t
              FROM generate_series(1, %s) n) v
        """
        .formatted(time.ofTimestamp(), appendOnly ? "false" : "random() < 0.4", facts);
  }

  /**
   * The facts whose keys are not those that the rules give. The table held has their keys of
   * before.
   */
  String wrongFacts() {
    return "SELECT f.*, held.* FROM fact f JOIN held USING (n) WHERE f.buyer_key IS DISTINCT FROM %s OR f.seller_key IS DISTINCT FROM %s OR f.item_key IS DISTINCT FROM %s"
        .formatted(
            wanted("person", "buyer", takesFirst),
            wanted("person", "seller", true),
            wanted("item", "item", false));
  }

  private String wanted(String dimension, String column, boolean early) {
    return """
        coalesce(
          (SELECT scd_id FROM {versions} AND valid_from < {start} + interval '{length}' AND coalesce(valid_to, 'infinity') > {start} ORDER BY valid_from DESC LIMIT 1),
          (SELECT scd_id FROM (SELECT * FROM {versions} ORDER BY valid_from LIMIT 1) first WHERE {early} AND {start} < valid_from),
          (SELECT scd_id FROM {dimension} WHERE scd_id = held.{column}_key AND scd_id <> '-1'
                                            AND (scd_id = '-2' OR f.{column} IS NULL OR f.at IS NULL AND id = f.{column})),
          (SELECT scd_id FROM {dimension} WHERE scd_id = '-2' AND id = f.{column}),
          (SELECT scd_id FROM {dimension} WHERE scd_id = '-1'))
        """
        .replace(
            "{versions}",
            "{dimension} WHERE id = f.{column} AND scd_id NOT IN ('-1', '-2') AND valid_from < coalesce(valid_to, 'infinity')")
        .replace("{dimension}", dimension)
        .replace("{column}", column)
        .replace("{early}", String.valueOf(early))
        .replace("{start}", time.start())
        .replace("{length}", time.length());
  }

  String keysToInfer() {
    return "SELECT buyer FROM fact WHERE %s AND at IS NOT NULL AND NOT EXISTS (SELECT FROM person WHERE id = buyer AND valid_from < coalesce(valid_to, 'infinity'))"
        .formatted(infers);
  }
}
