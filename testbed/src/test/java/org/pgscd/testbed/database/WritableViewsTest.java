package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * Each view or table of ours that everyone may write is an API. Through it a stranger, a reader and
 * a merging role can do what the manual's table of roles allows, and no more.
 */
class WritableViewsTest {
  private enum Rights {
    NONE("SELECT '%s'"),
    READ("SELECT scd.grant_read('d', '%s')"),
    MERGE("SELECT scd.grant_merge('d', '%s')");

    final String grant;

    Rights(String grant) {
      this.grant = grant;
    }
  }

  private static final String STAR =
      """
      CREATE TABLE s AS SELECT * FROM (VALUES (1, 'a'), (NULL, 'b')) v (id, v);
      CREATE TABLE sale (id int, at date, sk bigint);
      SELECT scd.define('d', 's', '{id}', on_missing => 'close', on_bad_row => 'reject'), scd.link('sale', 'd', '{id}', 'at', 'sk')
      """;

  private static final String OWN_LINK =
      "INSERT INTO scd._link (fact_schema, fact_name, surrogate, dimension, key, occurred_at, infer, append_only, linked_by) VALUES ('public', %s, 'sk', 'd', '{id}', 'at', %s, false, 'postgres')";

  /** What no role but the owner may do, by the relation that it would go through. */
  private static final Map<String, List<String>> OWNERS =
      Map.of(
          "_registry",
          List.of(
              "UPDATE scd._registry SET source_name = 'x' WHERE dimension = 'd'",
              "UPDATE scd._registry SET declared = false, declared_by = current_user WHERE dimension = 'd'",
              "DELETE FROM scd._registry WHERE dimension = 'd'",
              "INSERT INTO scd._registry SELECT (jsonb_populate_record(r, jsonb_build_object('dimension', 'e', 'table_name', 'e', 'declared', false, 'declared_by', current_user))).* FROM scd._registry r WHERE dimension = 'd'"),
          "_progress",
          List.of(
              "UPDATE scd._progress SET table_owner = current_user, table_oid = 0 WHERE dimension = 'd'",
              "UPDATE scd._progress SET table_oid = 'sale'::regclass",
              "UPDATE scd._progress SET former_names = '{sale}'",
              "UPDATE scd._progress SET has_erased = true WHERE dimension = 'd'",
              "DELETE FROM scd._progress WHERE dimension = 'd'"),
          "run",
          List.of(
              "DELETE FROM scd.run WHERE dimension = 'd'",
              "UPDATE scd.run SET error = 'x' WHERE dimension = 'd'",
              "UPDATE scd.run SET dimension = 'e' WHERE dimension = 'd'",
              "INSERT INTO scd.run (dimension, status, run_time, run_by, started_at, elapsed) VALUES ('d', 'failed', now(), 'postgres', now(), '0')",
              "INSERT INTO scd.run (dimension, status, run_time, started_at, elapsed) VALUES ('later', 'succeeded', now(), now(), '0')"),
          "reject",
          List.of("DELETE FROM scd.reject", "UPDATE scd.reject SET source_row = '{}'"),
          "_link",
          List.of(
              "DELETE FROM scd._link WHERE fact_name = 'sale'",
              "UPDATE scd._link SET seen_run = 99 WHERE fact_name = 'sale'",
              OWN_LINK.formatted("'sale'", false).replace("'sk'", "'id'"),
              OWN_LINK.formatted("'later'", false),
              OWN_LINK.formatted("current_user", false).replace("'{id}'", "'{at}'")),
          "_filing",
          List.of(
              "INSERT INTO scd._filing (dimension, filed_by, request) VALUES ('d', 'postgres', '{}')"),
          "_link_target",
          List.of("UPDATE scd._link_target SET dimension = 'e'"),
          "_step",
          List.of(
              "DELETE FROM scd._step WHERE name = 'd'",
              "INSERT INTO scd._step (run_by, refresh_at, step, kind, name, needs) VALUES ('postgres', now(), 1, 'dimension', 'd', '{}')"));

  /** What is part of a merge, and so open to a merging role alone. */
  private static final Map<String, List<String>> MERGERS =
      Map.of(
          "_progress",
          List.of("UPDATE scd._progress SET last_run_time = now() WHERE dimension = 'd'"),
          "run",
          List.of(
              "INSERT INTO scd.run (dimension, status, run_time, started_at, elapsed) VALUES ('d', 'failed', now(), now(), '0')"),
          "_reject",
          List.of("INSERT INTO scd._reject VALUES (1, 'd', '', '{}')"),
          "_extract",
          List.of("INSERT INTO scd._extract VALUES ('d', now())", "DELETE FROM scd._extract"),
          "_change",
          List.of(
              "INSERT INTO scd._change VALUES ('d', 99, 'merge', now(), now(), false)",
              "UPDATE scd._change SET undone_by = 99",
              "DELETE FROM scd._change"),
          "_attempt",
          List.of("INSERT INTO scd._attempt VALUES ('d', 1, 1, now())"),
          "_link",
          List.of(OWN_LINK.formatted("current_user", true)));

  /** Whether a statement wrote a row. It is rolled back. */
  private static boolean writes(Client client, String statement) throws SQLException {
    client.run("BEGIN");
    try {
      return !client.run(statement + " RETURNING 1").isEmpty();
    } catch (SQLException refused) {
      assertThat(refused.getSQLState()).as(refused.getMessage()).isIn("42501", "44000", "42804");
      return false;
    } finally {
      client.run("ROLLBACK");
    }
  }

  @OnBothHosts
  void eachRoleWritesWhatTheTableOfRolesAllows(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(STAR);
      w.run("CALL scd.refresh()");
      Map<String, List<String>> tried = new TreeMap<>(OWNERS);
      tried.putAll(MERGERS);
      assertThat(
              w.run(
                  "SELECT relname FROM pg_class WHERE relnamespace = 'scd'::regnamespace AND relkind IN ('r', 'v') AND (has_any_column_privilege('public', oid, 'INSERT, UPDATE') OR has_table_privilege('public', oid, 'DELETE, TRUNCATE, TRIGGER'))"))
          .containsExactlyInAnyOrderElementsOf(tried.keySet());

      for (Rights rights : Rights.values()) {
        String role = w.newRole();
        w.run("GRANT CREATE ON SCHEMA public TO " + role + "; " + rights.grant.formatted(role));
        try (Client client = new Client(w.url(role))) {
          client.run(
              "CREATE TABLE %1$s (id int, at date, sk bigint); CREATE TABLE %1$s_s (id int); SELECT scd.define('%1$s_d', '%1$s_s', '{id}')"
                  .formatted(role));
          List<String> allowed = new ArrayList<>();
          List<String> written = new ArrayList<>();
          MERGERS.values().stream()
              .filter(unused -> rights == Rights.MERGE)
              .forEach(allowed::addAll);
          for (Map<String, List<String>> statements : List.of(OWNERS, MERGERS)) {
            for (String statement : statements.values().stream().flatMap(List::stream).toList()) {
              if (writes(client, statement)) {
                written.add(statement);
              }
            }
          }
          assertThat(written).as("with %s", rights).containsExactlyInAnyOrderElementsOf(allowed);
          assertThat(writes(client, OWN_LINK.formatted("current_user", false)))
              .isEqualTo(rights != Rights.NONE);
        }
      }
    }
  }

  @OnBothHosts
  void aStrangersStepsAndLinksPassForNobodyElses(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String reader = w.newRole();
      String other = w.newRole();
      w.run(STAR);
      w.run(
          "GRANT CREATE ON SCHEMA public TO %1$s; SELECT scd.grant_read('d', '%1$s')"
              .formatted(reader));
      try (Client watcher = new Client(w.url(reader));
          Client stranger = new Client(w.url(other))) {
        stranger.run(
            "INSERT INTO scd._step (refresh_at, step, kind, name, needs, status, error) VALUES (now(), 1, 'dimension', 'd', '{}', 'skipped', 'forged')");
        assertThat(watcher.run("TABLE scd.refresh_step; SELECT * FROM scd.problems()")).isEmpty();
        assertThat(w.run("SELECT * FROM scd.problems()")).isEmpty();

        watcher.run(
            "CREATE TABLE "
                + reader
                + " (LIKE d); ALTER TABLE "
                + reader
                + " ADD at date, ADD sk bigint; "
                + OWN_LINK.formatted("current_user", false));
        assertThat(watcher.one("SELECT linked_by FROM scd._link")).isEqualTo(reader);
      }
    }
  }
}
