package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.LogicalServer;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** Every call works in a database that publishes all its tables, and a subscriber follows. */
class ReplicationTest {
  private static final String MERGE = "CALL scd.merge_all()";

  @TempDir Path folder;

  @OnBothHosts
  void aSubscriberFollowsEveryKindOfWrite(Host host) throws Exception {
    String url = LogicalServer.on(host);
    String copy = LogicalServer.empty();
    try (Client publisher = new Client(url);
        Client subscriber = new Client(copy)) {
      publisher.run(
          """
          CREATE PUBLICATION everything FOR ALL TABLES;
          CREATE SCHEMA dw; CREATE TABLE dw.finished (); CREATE PUBLICATION dw FOR TABLES IN SCHEMA dw;
          CREATE UNLOGGED TABLE s (id int, v text, payload json, at timestamp);
          SELECT scd.define(format('dw.%s_%s', layout, type), 's', '{id}', type, ignore => '{payload}', effective_at => 'at',
                            on_bad_row => 'reject', layout => layout)
          FROM unnest('{default,adf,dbt_scd2_plus,databricks,dbt_snapshot}'::text[]) layout, generate_series(1, 2) type
          WHERE type = 2 OR layout IN ('default', 'databricks');
          SELECT scd.define('dw.extracts', 's', '{id}', track => '{v}', ignore => '{payload}', on_missing => 'close', on_bad_row => 'reject')
          """);
      subscribe(publisher, url, subscriber, copy);

      load(publisher, "(1, 'A', 1), (2, 'X', 1), (NULL, 'bad', 1)");
      load(publisher, "(1, 'A', 3), (2, 'Y', 3)");
      load(publisher, "(1, 'C', 5)");
      load(publisher, "(1, 'B', 2), (3, 'Z', 2)");
      assertThat(
              publisher.run("SELECT v FROM dw.databricks_2 WHERE id = 1 ORDER BY scd_start_date"))
          .containsExactly("A", "B", "A", "C");
      for (String call :
          List.of(
              "scd.undo(dimension, (SELECT max(run_id) FROM scd.run r WHERE r.dimension = d.dimension), remove => true)",
              "scd.erase(dimension, '{\"id\": 2}')",
              "scd.prune(dimension, now())",
              "scd.reread(dimension)")) {
        publisher.run("SELECT " + call + " FROM scd.dimension d");
      }
      assertThat(publisher.run("SELECT id, v FROM dw.databricks_2 ORDER BY 1, scd_start_date"))
          .containsExactly("1 | A", "1 | C", "2 | NULL", "2 | NULL");

      publisher.run("INSERT INTO dw.finished DEFAULT VALUES");
      Warehouse.await(
          subscriber,
          "SELECT 1 FROM dw.finished UNION SELECT 1 FROM pg_subscription WHERE NOT subenabled");
      List<String> followed = rows(subscriber);
      subscriber.run("DROP SUBSCRIPTION dw");
      assertThat(followed).containsExactlyElementsOf(rows(publisher));

      publisher.run(
          "SELECT scd.undefine('dw.extracts'); SELECT scd.undefine('dw.extracts', purge => true)");
      publisher.run("SELECT scd.undefine(dimension, purge => true) FROM scd.dimension");
      assertThat(publisher.run("TABLE scd.dimension; TABLE scd.run; TABLE scd.reject")).isEmpty();
    }
  }

  /** PostgreSQL 18 refuses whole rows as the identity of a table with a generated column. */
  @Test
  void aTableWithAGeneratedColumnCanBeUpdatedOnceItIsPublished() throws Exception {
    try (Client publisher = new Client(LogicalServer.on(Host.PORTABLE))) {
      publisher.run(
          """
          CREATE TABLE s AS SELECT 1 AS id, 'a' AS v;
          CREATE TABLE keyed (sk serial, id int, v text, loud text GENERATED ALWAYS AS (upper(v)) STORED, valid_from date, valid_to date);
          CREATE TABLE bare (id int, v text, loud text GENERATED ALWAYS AS (upper(v)) STORED, valid_from date, valid_to date);
          CREATE TABLE latest (id int, v text, loud text GENERATED ALWAYS AS (upper(v)) STORED);
          SELECT scd.define(name, 's', '{id}', type, columns => jsonb_build_object(
                   'surrogate', surrogate, 'current', NULL, 'version', NULL, 'inserted_at', NULL, 'updated_at', NULL))
          FROM (VALUES ('keyed', 2, 'sk'), ('bare', 2, NULL), ('latest', 1, NULL)) t (name, type, surrogate);
          CREATE PUBLICATION everything FOR ALL TABLES
          """);
      publisher.run("CALL scd.merge_all()");
      publisher.run("TRUNCATE s; INSERT INTO s VALUES (1, 'b')");
      publisher.run("CALL scd.merge_all()");
      assertThat(
              publisher.run(
                  "SELECT max(loud) FROM keyed UNION ALL SELECT max(loud) FROM bare UNION ALL SELECT loud FROM latest"))
          .containsExactly("B", "B", "B");
      assertThat(
              publisher.run(
                  "SELECT DISTINCT relreplident FROM pg_class WHERE relname IN ('keyed', 'bare', 'latest')"))
          .containsExactly("i");
    }
  }

  private void subscribe(Client publisher, String url, Client subscriber, String copy)
      throws Exception {
    String dump = folder.resolve("dump").toString();
    Dumps.run("pg_dump", "-Fc", "--schema-only", "--table=dw.*", "-f", dump, url);
    subscriber.run("CREATE SCHEMA dw");
    Dumps.run("pg_restore", "--exit-on-error", "-d", copy, dump);
    // Within one server, a subscription would wait for itself to create its slot.
    String slot =
        publisher.one(
            "SELECT slot_name FROM pg_create_logical_replication_slot(current_database(), 'pgoutput')");
    subscriber.run(
        "CREATE SUBSCRIPTION dw CONNECTION '%s' PUBLICATION dw WITH (create_slot = false, slot_name = %s, copy_data = false, disable_on_error)"
            .formatted(url, slot));
  }

  private static void load(Client client, String rows) throws SQLException {
    client.run(
        "TRUNCATE s; INSERT INTO s SELECT id, v, json_build_object('day', day), date '2023-12-31' + day FROM (VALUES %s) r (id, v, day)"
            .formatted(rows));
    client.run(MERGE);
  }

  private static List<String> rows(Client client) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (String table :
        client.run("SELECT tablename FROM pg_tables WHERE schemaname = 'dw' ORDER BY 1")) {
      rows.addAll(client.run("SELECT '%1$s', t::text FROM dw.%1$s t ORDER BY 2".formatted(table)));
    }
    return rows;
  }
}
