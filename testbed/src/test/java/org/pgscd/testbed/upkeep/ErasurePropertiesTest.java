package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.Warehouse;

/**
 * After an erasure, and then any series of documented operations and merges, the value is in no
 * table of ours, no statistics and no dump.
 */
class ErasurePropertiesTest {
  private static final String SECRET = "ada@";
  private static final String TRACES =
      """
      SELECT oid::regclass::text FROM pg_class
      WHERE CASE WHEN relkind = 'r' AND relnamespace::regnamespace::text IN ('public', 'dw', 'scd') AND relname <> 's'
                 THEN query_to_xml(format('SELECT t::text FROM %s t', oid::regclass), false, false, '')::text LIKE '%ada@%' END
      UNION ALL
      SELECT 'statistics of ' || tablename FROM pg_stats s WHERE tablename <> 's' AND schemaname <> 'pg_catalog' AND s::text LIKE '%ada@%'
      """;

  private enum Operation {
    RENAME,
    MOVE_TO_ANOTHER_SCHEMA,
    DROP_TABLE,
    PURGE,
    UNDEFINE,
    EMPTY,
    ADOPT_AN_OLD_COPY,
    ADD_COLUMN,
    CHANGE_ROLE,
    UNDO,
    PRUNE
  }

  private String schema = "public";
  private String table = "d";
  private String roles = "";
  private int day;

  @OnOneHost
  void nothingBringsItBack(Host host) throws Exception {
    Random random = new Random(Long.getLong("scd.seed", 0) * 2 + host.toString().length());
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE SCHEMA dw; CREATE TABLE s (id int, email text, phone text, at date)");
      roles = "track => '{email}', overwrite => '{phone}',";
      define(w);
      load(w);
      // A name that is gone, and a column that is gone from the table, still have values.
      perform(Operation.RENAME, w);
      load(w);
      w.run("ALTER TABLE s DROP phone");
      roles = "track => '{email}',";
      define(w);
      w.run("ALTER TABLE d_ DROP phone; ANALYZE");
      roles = "";
      assertThat(w.run(TRACES))
          .contains("_scd_d_", "_scdlog_d_", "scd._all_rejects", "statistics of d_")
          .doesNotContain("statistics of _all_rejects");

      w.run("SELECT scd.erase('" + name() + "', '{\"id\": 1}')");
      assertThat(w.run(TRACES)).isEmpty();
      List<Operation> operations = new ArrayList<>(List.of(Operation.values()));
      Collections.shuffle(operations, random);
      for (Operation operation : operations) {
        perform(operation, w);
        load(w);
        w.run("ANALYZE %1$s.%2$s, %1$s._scd_%2$s, %1$s._scdlog_%2$s".formatted(schema, table));
        assertThat(w.run(TRACES)).as("after %s of %s", operation, operations).isEmpty();
      }
      w.run("TRUNCATE s");
      assertThat(Dumps.run("pg_dump", w.url())).doesNotContain(SECRET).contains("bo@");

      w.run("DROP TABLE %1$s; SELECT scd.undefine('%1$s', purge => true)".formatted(name()));
      define(w);
      load(w);
      assertThat(w.run(TRACES))
          .as("once it is dropped and purged")
          .contains(name().replace("public.", ""));
    }
  }

  @OnBothHosts
  void aTableThatLeftItsErasuresBehindIsRefusedUntilTheyFollow(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE SCHEMA dw; CREATE TABLE s (id int, email text, at date)");
      define(w);
      load(w);
      w.run("SELECT scd.erase('d', '{\"id\": 1}'), scd.undefine('d'); ALTER TABLE d SET SCHEMA dw");
      schema = "dw";
      w.run(Warehouse.refusal(w, definition()).hint().replace("Run: ", ""));
      define(w);
      load(w);
      assertThat(w.run(TRACES)).isEmpty();
    }
  }

  private String name() {
    return schema + "." + table;
  }

  private String definition() {
    return "SELECT scd.define('%s', 's', '{id}', %s effective_at => 'at', on_bad_row => 'reject')"
        .formatted(name(), roles);
  }

  private void define(Client client) throws SQLException {
    client.run(definition());
  }

  /** The source goes on sending the person, in good rows and bad. */
  private void load(Client client) throws SQLException {
    client.run(
        """
        TRUNCATE s;
        INSERT INTO s SELECT r.*
        FROM (VALUES (1, 'ada@%1$s', %1$s), (1, 'ada@bad', NULL), (2, 'bo@%1$s', %1$s)) v (id, text, day),
             jsonb_populate_record(NULL::s, jsonb_build_object('id', id, 'email', text, 'phone', text, 'note', text, 'at', date '2024-01-01' + day)) r;
        SELECT scd2_merge('%2$s', force => true)
        """
            .formatted(++day, name()));
  }

  private void perform(Operation operation, Client client) throws SQLException {
    String undefine = "SELECT scd.undefine('%s', purge => %s);";
    switch (operation) {
      case RENAME -> {
        alterAllThree(client, "RENAME TO ?_");
        table += "_";
      }
      case MOVE_TO_ANOTHER_SCHEMA -> {
        alterAllThree(client, "SET SCHEMA dw");
        schema = "dw";
      }
      case DROP_TABLE -> client.run("DROP TABLE " + name());
      case PURGE -> client.run(undefine.formatted(name(), true));
      case UNDEFINE -> client.run(undefine.formatted(name(), false));
      case EMPTY -> client.run("TRUNCATE " + name());
      case ADOPT_AN_OLD_COPY ->
          client.run(
              undefine.formatted(name(), true)
                  + "UPDATE "
                  + name()
                  + " SET email = 'ada@copy' WHERE id = 1");
      case ADD_COLUMN -> client.run("ALTER TABLE s ADD note text");
      case CHANGE_ROLE -> roles = "update_latest => '{email}',";
      case UNDO -> {
        load(client);
        client.run("SELECT scd.undo('" + name() + "', (SELECT max(run_id) FROM scd.run))");
      }
      case PRUNE -> client.run("SELECT scd.prune('" + name() + "', now())");
    }
    define(client);
  }

  private void alterAllThree(Client client, String change) throws SQLException {
    client.run("SELECT scd.undefine('" + name() + "')");
    for (String prefix : List.of("", "_scd_", "_scdlog_")) {
      client.run(
          "ALTER TABLE "
              + schema
              + "."
              + prefix
              + table
              + " "
              + change.replace("?", prefix + table));
    }
  }
}
