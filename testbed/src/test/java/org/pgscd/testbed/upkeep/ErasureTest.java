package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** An erased value is nowhere in a dump of the whole database, whatever happens afterwards. */
class ErasureTest {
  private static final String TABLES =
      """
      CREATE TABLE landed (id int, email text, city text, note json, at timestamp, lsn int);
      CREATE VIEW feed AS
      SELECT id, CASE WHEN city = 'cast' THEN email::int::text ELSE email END AS email, city, note, at, lsn FROM landed;
      CREATE VIEW extract AS
      SELECT id, email, city, note FROM feed f WHERE at = (SELECT max(at) FROM landed WHERE id = f.id) OR city = 'cast';
      SELECT scd.define('md5', 'feed', '{id}', track => '{email,city}', ignore => '{note}', effective_at => 'at',
                        on_bad_row => 'reject', layout => 'dbt_scd2_plus'),
             scd.define('sha1', 'extract', '{id}', ignore => '{note}', on_missing => 'close', on_bad_row => 'reject', layout => 'databricks'),
             scd.define('roles', 'feed', '{id}', track => '{city}', overwrite => '{email}', update_latest => '{note}', effective_at => 'at',
                        loaded_at => 'lsn', on_bad_row => 'reject'),
             scd.define('inherits', 'feed', '{id}', effective_at => 'at', sequence => '{lsn}', unchanged => '{"email": null}', on_bad_row => 'reject'),
             scd.define('dated_1', 'feed', '{id}', 1, track => '{email,city,note}', effective_at => 'at', on_bad_row => 'reject'),
             scd.define('closing_1', 'extract', '{id}', 1, on_missing => 'close', on_bad_row => 'reject')
      """;
  private static final String FAILED = "SELECT count(*) FROM scd.run WHERE status = 'failed'";

  private final List<String> secrets = new ArrayList<>(List.of("ada@"));
  private int position;

  @OnBothHosts
  void noLaterCallBringsItBack(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(TABLES);
      send(w, "('ada@old', 'Lyon', 1)");
      send(w, "('ada@typo', 'Lyon', 3)");
      secrets.addAll(hashes(w));
      send(w, "('ada@new', 'Lyon', 3), ('ada@undated', 'Lyon', NULL)");
      send(w, "('ada@new', 'Lyon', 4)");
      send(w, "('ada@tie', 'Metz', 5), ('ada@tied', 'Nice', 5)");
      send(w, "('ada@undone', 'Metz', 6)");
      secrets.addAll(hashes(w));
      undo(w, "max(run_id)");
      fail(w);
      assertThat(dump(w)).contains(secrets).contains("ada@undated", "ada@failed");

      w.run("SELECT scd.erase(dimension, '{\"id\": 1}', '{email,note}') FROM scd.dimension");
      assertGone(w, "right after");
      send(w, "('ada@new', 'Lyon', 7)");
      assertGone(w, "sent again");
      send(w, "('ada@old', 'Lyon', NULL), ('ada@tie', 'Metz', 8), ('ada@tied', 'Nice', 8)");
      assertGone(w, "sent as a bad row");
      fail(w);
      assertGone(w, "quoted by an error");
      send(w, "('ada@undone', 'Metz', 2)");
      assertGone(w, "sent late");
      land(w, "('ada@undone', 'Metz', 2)");
      w.run("SELECT scd2_merge('sha1', '2024-01-02'), scd1_merge('closing_1', '2024-01-02')");
      assertGone(w, "backfilled");
      undo(w, "(array_agg(run_id ORDER BY run_id))[3]");
      assertGone(w, "after the undo of a correction");
      undo(w, "min(run_id)");
      send(w, "('ada@old', 'Lyon', 1)");
      assertGone(w, "after the undo of the first load");

      assertThat(w.run("SELECT email, city FROM md5 WHERE id = 1")).contains("NULL | Metz");
      assertThat(w.run("SELECT v.* FROM scd.dimension d, scd.validate(d.dimension) v")).isEmpty();
    }
  }

  private static List<String> hashes(Client client) throws SQLException {
    return client.run(
        "SELECT scd_hash FROM md5 WHERE id = 1 UNION SELECT scd_hash_key FROM sha1 WHERE id = 1");
  }

  /** Rows of key 1, as email, city and day, beside a key that is never erased. */
  private void land(Client client, String rows) throws SQLException {
    client.run(
        """
        TRUNCATE landed;
        INSERT INTO landed SELECT 1, email, city, to_json(email), date '2023-12-31' + day, %d FROM (VALUES %s) r (email, city, day);
        INSERT INTO landed VALUES (2, 'bo@home', 'Nice', NULL, '2024-01-01', 0)
        """
            .formatted(++position, rows));
  }

  private void send(Client client, String rows) throws SQLException {
    land(client, rows);
    client.run("CALL scd.merge_all()");
  }

  private void fail(Client client) throws SQLException {
    int before = Integer.parseInt(client.one(FAILED));
    land(client, "('ada@failed', 'cast', 9)");
    assertThat(Warehouse.refusal(client, "CALL scd.merge_all()").detail()).contains("ada@failed");
    assertThat(Integer.parseInt(client.one(FAILED))).isEqualTo(before + 6);
  }

  private static void undo(Client client, String run) throws SQLException {
    client.run(
        "SELECT scd.undo(dimension, run) FROM (SELECT dimension, %s AS run FROM scd.run WHERE status = 'succeeded' GROUP BY 1) r"
            .formatted(run));
  }

  private static String dump(Warehouse w) throws SQLException, IOException {
    w.run("TRUNCATE landed");
    return Dumps.run("pg_dump", w.url());
  }

  private void assertGone(Warehouse w, String when) throws SQLException, IOException {
    String dump = dump(w);
    assertThat(dump.lines().filter(line -> secrets.stream().anyMatch(line::contains)))
        .as(when)
        .isEmpty();
    assertThat(dump).contains("bo@home");
  }
}
