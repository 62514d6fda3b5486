package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.LogicalServer;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * PostgreSQL's own change feed, through wal2json: as of each commit, the dimension equals the
 * table. -Dscd.commits sets its length.
 */
class DecodedFeedTest {
  private static final int COMMITS = Integer.getInteger("scd.commits", 200);
  private static final int BATCHES = 6 + COMMITS / 100;

  /** Newer minor releases of PostgreSQL decode only through the plugins that are listed. */
  private static final String ALLOW_PLUGIN =
      "SELECT set_config(name, 'wal2json', false) FROM pg_settings WHERE name = 'output_plugin_libraries'";

  private static final String TABLES =
      """
      CREATE TABLE customer (id int PRIMARY KEY, city text, bio text);
      ALTER TABLE customer ALTER bio SET STORAGE EXTERNAL;
      CREATE TABLE truth (xid bigint, id int, city text, bio text);
      CREATE FUNCTION pick(n int) RETURNS int RETURN floor(random() * n);
      CREATE FUNCTION city() RETURNS text RETURN ('{Oslo,Bern,Rome,NULL}'::text[])[1 + pick(4)];
      CREATE FUNCTION bio() RETURNS text RETURN CASE pick(6) WHEN 0 THEN NULL WHEN 1 THEN 'short' ELSE repeat(md5(pick(9)::text), 100) END
      """;

  /** A new key has no earlier value to inherit, so a change of key states the large column. */
  private static final String WORKLOAD =
      """
      DO $$
      DECLARE
        one int;
        other int;
      BEGIN
        PERFORM setseed(0.11);
        FOR i IN 1..%d LOOP
          FOR change IN 0..pick(4) LOOP
            one := pick(12);
            other := pick(12);
            CASE pick(8)
              WHEN 0, 1 THEN INSERT INTO customer VALUES (one, city(), bio()) ON CONFLICT DO NOTHING;
              WHEN 2 THEN DELETE FROM customer WHERE id = one;
              WHEN 3 THEN UPDATE customer SET id = other, bio = bio || '' WHERE id = one AND other NOT IN (SELECT id FROM customer);
              WHEN 4 THEN UPDATE customer SET bio = bio() WHERE id = one;
              ELSE UPDATE customer SET city = city() WHERE id = one;
            END CASE;
          END LOOP;
          INSERT INTO truth SELECT txid_current(), id, city, md5(bio) FROM customer;
          COMMIT;
        END LOOP;
      END $$
      """;

  /** wal2json leaves out a TOASTed value that did not change. A change of key is two rows. */
  private static final String LAND =
      """
      CREATE TABLE decoded AS
      SELECT lsn, xid::text::bigint, j ->> 'action' AS op, (j ->> 'timestamp')::timestamptz AS at, (j #>> '{identity,0,value}')::int AS old_id,
             (SELECT jsonb_object_agg(c ->> 'name', c -> 'value') FROM jsonb_array_elements(j -> 'columns') c) AS new
      FROM pg_logical_slot_get_changes(current_database(), NULL, NULL, 'format-version', '2', 'include-timestamp', 'on',
                                       'include-transaction', 'off', 'add-tables', 'public.customer'), CAST(data AS jsonb) j;
      CREATE TABLE landed AS
      SELECT *, pick(%1$d) AS shuffled, pick(2 * %1$d) AS again, ntile(%1$d) OVER (ORDER BY lsn) - 1 AS in_order
      FROM (SELECT (new ->> 'id')::int AS id, new ->> 'city' AS city, CASE WHEN new ? 'bio' THEN new ->> 'bio' ELSE '__unchanged' END AS bio, op, at, lsn
            FROM decoded WHERE op <> 'D'
            UNION ALL
            SELECT old_id, NULL, NULL, 'D', at, lsn FROM decoded WHERE op = 'D' OR old_id <> (new ->> 'id')::int) changes;
      CREATE TABLE s AS SELECT id, city, bio, op, at, lsn FROM landed LIMIT 0;
      CREATE VIEW commits AS SELECT DISTINCT xid, at FROM decoded
      """;

  @OnBothHosts
  void theDimensionAsOfEachCommitEqualsTheTable(Host host) throws Exception {
    Warehouse.local(Warehouse.server());
    assumeTrue(
        Files.exists(Path.of(Dumps.run("pg_config", "--pkglibdir").strip(), "wal2json.so")),
        "wal2json is not installed in " + Warehouse.server());
    try (Client db = new Client(LogicalServer.on(host))) {
      db.run(TABLES);
      db.run(ALLOW_PLUGIN);
      db.run("SELECT 1 FROM pg_create_logical_replication_slot(current_database(), 'wal2json')");
      db.run(WORKLOAD.formatted(COMMITS));
      db.run(LAND.formatted(BATCHES));
      db.run("SELECT pg_drop_replication_slot(current_database())");
      assertThat(
              db.one(
                  "SELECT bool_or(op = 'D'), bool_or(op = 'U' AND NOT new ? 'bio'), bool_or(old_id <> (new ->> 'id')::int) FROM decoded"))
          .as("deletions, unchanged TOAST and changes of key")
          .isEqualTo("t | t | t");

      for (int type = 1; type <= 2; type++) {
        replay(db, "shuffled_" + type, type, "'at'", "%d IN (shuffled, again)");
        replay(
            db,
            "ordered_" + type,
            type,
            "'at'",
            "in_order = %1$d OR in_order < %1$d AND again = %1$d");
        replay(
            db,
            "undated_" + type,
            type,
            "NULL",
            "in_order = %1$d OR in_order < %1$d AND again = %1$d");
      }
      for (String dimension : List.of("shuffled_2", "ordered_2")) {
        assertSame(
            db,
            "SELECT xid, id, city, bio FROM commits JOIN truth USING (xid)",
            "SELECT xid, id, city, md5(bio) FROM commits JOIN %s ON at >= valid_from AND at < valid_to"
                .formatted(dimension));
      }
      for (String dimension : List.of("shuffled_1", "ordered_1", "undated_1", "undated_2")) {
        assertSame(
            db,
            "SELECT id, city, md5(bio) FROM customer",
            "SELECT id, city, md5(bio) FROM " + dimension + " WHERE is_current");
      }
    }
  }

  private static void replay(Client db, String dimension, int type, String time, String inBatch)
      throws SQLException {
    db.run(
        """
        SELECT scd.define('%s', 's', '{id}', %d, track => '{city,bio}', effective_at => %s, sequence => '{lsn}',
                          deleted => 'op', deleted_when => '{D}', unchanged => '{"bio": "__unchanged"}')
        """
            .formatted(dimension, type, time));
    for (int batch = 0; batch < BATCHES; batch++) {
      db.run(
          "TRUNCATE s; INSERT INTO s SELECT id, city, bio, op, at, lsn FROM landed WHERE %s ORDER BY random(); SELECT scd%d_merge('%s')"
              .formatted(inBatch.formatted(batch), type, dimension));
    }
    assertThat(db.run("SELECT * FROM scd.validate('" + dimension + "')")).as(dimension).isEmpty();
  }

  private static void assertSame(Client db, String expected, String actual) throws SQLException {
    assertThat(db.run(expected + " LIMIT 1")).isNotEmpty();
    assertThat(
            db.run(
                "SELECT 'missing', * FROM (%1$s EXCEPT ALL %2$s) m UNION ALL SELECT 'extra', * FROM (%2$s EXCEPT ALL %1$s) e ORDER BY 2, 3 LIMIT 10"
                    .formatted(expected, actual)))
        .as(actual)
        .isEmpty();
  }
}
