package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.LogicalServer;
import org.pgscd.testbed.OnBothHosts;

/**
 * The feed "debezium" against Debezium itself. Once it is drained, the dimension equals the source.
 */
class DebeziumTest {
  private static final String COLUMNS = "id, city, tier, bio, tags, scores";

  private static final String TABLES =
      """
      CREATE TABLE customer (id int PRIMARY KEY, city text, tier text DEFAULT 'basic', bio text, tags text[], scores int[]);
      ALTER TABLE customer ALTER bio SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL, ALTER scores SET STORAGE EXTERNAL;
      CREATE TABLE signal (id text PRIMARY KEY, type text, data text);
      CREATE TABLE record_of_landing (id int, city text, tier text, bio text, tags text[], scores int[],
                                      __op text, __ts_ns bigint, __source_ts_ms bigint, __deleted text);
      CREATE TABLE landing (LIKE record_of_landing, landed bigint GENERATED ALWAYS AS IDENTITY);
      CREATE VIEW without_identity AS SELECT id, city, tier, bio, tags, scores, __op, __ts_ns, __source_ts_ms FROM landing;
      INSERT INTO customer (id, city) SELECT id, 'Oslo' FROM generate_series(0, 200) id;
      INSERT INTO customer VALUES (300, 'Oslo', NULL, repeat('long', 3000), array_fill('tag'::text, '{2000}'), array_fill(7, '{3000}'));
      """;

  private static final String CHANGELOG =
      """
      --liquibase formatted sql
      --changeset test:1
      SELECT scd.define('by_identity', 'landing', '{id}', feed => 'debezium');
      SELECT scd.define('by_clock', 'without_identity', '{id}', feed => 'debezium');
      """;

  private int drains;

  @OnBothHosts
  void theDimensionEqualsTheSource(Host host, @TempDir Path folder) throws Exception {
    String url = LogicalServer.on(host);
    Path offsets = folder.resolve("offsets");
    Path earlierOffsets = folder.resolve("earlier");
    try (Client db = new Client(url)) {
      db.run(TABLES);
      Cli.at(url, "apply", Files.writeString(folder.resolve("log.sql"), CHANGELOG).toString())
          .orThrow();

      AtomicBoolean busy = new AtomicBoolean(true);
      CompletableFuture<Void> writers =
          CompletableFuture.allOf(write(url, 1, busy), write(url, 101, busy));
      try (Debezium feed = new Debezium(url, offsets, "initial")) {
        feed.await(db, "SELECT 1 FROM landing WHERE __op = 'u' OFFSET 30");
        db.run(
            "INSERT INTO signal VALUES ('1', 'execute-snapshot', '{\"data-collections\": [\"public.customer\"]}')");
        feed.await(db, "SELECT 1 FROM landing WHERE __op = 'r' AND id = 300 OFFSET 1");
        busy.set(false);
        writers.join();
        assertEqualOnceDrained(feed, db);
      }
      Files.copy(offsets, earlierOffsets);

      try (Debezium feed = new Debezium(url, offsets, "initial")) {
        db.run("UPDATE customer SET city = 'Bern' WHERE id = 300");
        db.run("UPDATE customer SET city = 'Graz' WHERE id = 300");
        db.run("UPDATE customer SET tier = NULL WHERE id = 5; DELETE FROM customer WHERE id = 6");
        assertEqualOnceDrained(feed, db);
        assertThat(db.run("SELECT bio, tags[1], scores[1] FROM landing WHERE city = 'Bern'"))
            .containsExactly("__debezium_unavailable_value | __debezium_unavailable_value | 95");
      }

      String versions =
          "SELECT scd_id, city, valid_from, valid_to FROM by_identity WHERE id = 300 ORDER BY 1";
      List<String> beforeRedelivery = db.run(versions);
      Files.copy(earlierOffsets, offsets, StandardCopyOption.REPLACE_EXISTING);
      try (Debezium feed = new Debezium(url, offsets, "initial")) {
        assertEqualOnceDrained(feed, db);
        assertThat(db.one("SELECT count(*) FROM landing WHERE city = 'Bern'")).isEqualTo("2");
        assertThat(db.run(versions)).isEqualTo(beforeRedelivery);

        db.run("ALTER TABLE customer REPLICA IDENTITY FULL");
        db.run("UPDATE customer SET id = 301 WHERE id = 300");
        assertEqualOnceDrained(feed, db);

        db.run(
            "TRUNCATE customer; INSERT INTO customer (id, city) VALUES (0, 'Rome'), (7, 'Rome')");
        drain(feed, db);
        assertThat(db.one("SELECT count(*) FROM by_identity WHERE is_current")).isEqualTo("201");
        db.run(
            """
            INSERT INTO landing (id, __op, __ts_ns, __source_ts_ms)
            SELECT id, 'd', extract(epoch FROM now()) * 1e9, extract(epoch FROM now()) * 1000
            FROM by_identity WHERE is_current AND id NOT IN (SELECT id FROM customer)
            """);
        assertEqualOnceDrained(feed, db);
      }
      db.run(
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database() AND NOT active");
    }
  }

  /** Slow transactions, so that some are in flight whenever a snapshot begins. */
  private static CompletableFuture<Void> write(String url, int firstKey, AtomicBoolean busy) {
    return CompletableFuture.runAsync(
        () -> {
          try (Client writer = new Client(url)) {
            for (int n = 0; busy.get(); n++) {
              writer.run(
                  "UPDATE customer SET city = 'City %s' WHERE id = %s; SELECT pg_sleep(0.03)"
                      .formatted(n, firstKey + n % 100));
            }
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
        },
        work -> new Thread(work).start());
  }

  private void drain(Debezium feed, Client db) throws Exception {
    String city = "'Drain " + ++drains + "'";
    db.run("UPDATE customer SET city = " + city + " WHERE id = 0");
    feed.await(db, "SELECT 1 FROM landing WHERE city = " + city);
    db.run("SELECT scd2_merge('by_identity'), scd2_merge('by_clock')");
  }

  private void assertEqualOnceDrained(Debezium feed, Client db) throws Exception {
    drain(feed, db);
    for (String dimension : List.of("by_identity", "by_clock")) {
      assertThat(
              db.run(
                  "SELECT %s FROM %s WHERE is_current ORDER BY id".formatted(COLUMNS, dimension)))
          .isEqualTo(db.run("SELECT " + COLUMNS + " FROM customer ORDER BY id"));
      assertThat(db.run("SELECT * FROM scd.validate('" + dimension + "')")).isEmpty();
    }
  }
}
