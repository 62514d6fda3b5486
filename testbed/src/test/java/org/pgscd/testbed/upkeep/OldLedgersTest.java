package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** What the previous release remembered means the same to this one, by upgrade or by resuming. */
class OldLedgersTest {
  private static final List<String> DIMENSIONS = List.of("dated", "hashed", "latest", "extracts");
  private static final String TABLES =
      """
      CREATE TABLE feed (id int, email text, at date, loaded date, gone boolean);
      CREATE TABLE extract (id int, email text);
      CREATE TABLE sale AS SELECT 9 AS id, date '2024-01-02' AS at, NULL::bigint AS customer
      """;
  private static final String DECLARATIONS =
      """
      SELECT scd.define(name, 'feed', '{id}', type, effective_at => 'at', loaded_at => 'loaded', deleted => 'gone',
                        on_bad_row => 'reject', layout => layout)
      FROM (VALUES ('dated', 2, 'default'), ('hashed', 2, 'dbt_scd2_plus'), ('latest', 1, 'default')) d (name, type, layout);
      SELECT scd.define('extracts', 'extract', '{id}', on_missing => 'close');
      """;

  @TempDir Path folder;

  @OnBothHosts
  void upgradedOrResumed(Host host) throws Exception {
    Warehouse.require(host);
    Jar old = PreviousRelease.FIRST.jar();
    try (Warehouse made = Warehouse.empty();
        Warehouse upgraded = Warehouse.empty()) {
      old.run("install", "--host", host.toString(), "--url", made.url()).orThrow();
      String bi = made.newRole();
      try (Client client = made.connect()) {
        fill(old, host, client, made.url());
      }
      made.run("CREATE PUBLICATION everything FOR ALL TABLES");
      List<String> rows = rows(made);
      String dump = folder.resolve("dump").toString();
      Dumps.run("pg_dump", "-Fc", "-f", dump, made.url());
      upgraded.allowJava();
      Dumps.run("pg_restore", "--exit-on-error", "-d", upgraded.url(), dump);
      upgraded.run(
          """
          GRANT CREATE ON SCHEMA public TO %1$s; SELECT scd.grant_merge('dated', '%1$s');
          SET ROLE %1$s; CREATE MATERIALIZED VIEW my_runs AS SELECT run_id, dimension FROM scd.run; RESET ROLE
          """
              .formatted(bi));

      upgraded.scd("upgrade").orThrow();
      try (Client client = upgraded.connect()) {
        assertOldRunsRefuse(client);
        assertNothingMoves(client, rows);
        assertThat(
                client.run(
                    "SET ROLE %s; REFRESH MATERIALIZED VIEW my_runs; SELECT run_id, dimension FROM my_runs ORDER BY 1; RESET ROLE"
                        .formatted(bi)))
            .isEqualTo(
                client.run(
                    "SELECT run_id, dimension FROM scd.run WHERE dimension = 'dated' ORDER BY 1"));
        assertLateRows(client);
        assertErased(client, upgraded.url());
      }

      old.run("uninstall", "--force", "--url", made.url()).orThrow();
      made.scd("install", "--host", host.toString()).orThrow();
      try (Client client = made.connect()) {
        client.run(DECLARATIONS);
        assertNothingMoves(client, rows);
        assertLateRows(client);
      }
    }
  }

  /**
   * The column tier comes later: key 6 is filled in, 1 changes with it, 2 is not seen again, and 3
   * has NULL. Key 4 is deleted softly, 5 comes back from that, and 9 is a placeholder.
   */
  private void fill(Jar old, Host host, Client client, String url) throws Exception {
    client.run(TABLES);
    Path log =
        Files.writeString(
            folder.resolve("log.sql"),
            "--liquibase formatted sql\n--changeset test:all\n" + DECLARATIONS);
    old.run("apply", log.toString(), "--url", url).orThrow();
    load(
        client,
        "SELECT id, CASE id WHEN 1 THEN 'ada@old' ELSE 'a' END, '2024-01-01', '2024-01-01', false FROM generate_series(1, 6) id");
    load(
        client,
        """
        VALUES (1, 'ada@old', '2024-01-03', '2024-01-03', false), (1, 'ada@bad', NULL, '2024-01-03', false), (2, 'a', '2024-01-03', '2024-01-03', false),
               (4, 'a', '2024-01-01', '2024-01-04', true), (5, 'a', '2024-01-01', '2024-01-04', true)
        """);
    client.run("SELECT scd.assign_keys('dated', 'sale', '{id}', 'at', 'customer', infer => true)");
    client.run("ALTER TABLE feed ADD tier text; ALTER TABLE extract ADD tier text");
    if (host == Host.PORTABLE) {
      old.run("apply", "--url", url).orThrow();
    }
    client.run("ALTER TABLE dated ADD CONSTRAINT short CHECK (email <> 'ada@failed')");
    client.run("INSERT INTO feed VALUES (1, 'ada@failed', '2024-01-04', '2024-01-04', false)");
    Warehouse.refusal(client, "CALL scd.merge_all('{dated}')");
    load(
        client,
        """
        VALUES (1, 'ada@new', '2024-01-05', '2024-01-05', false, 'gold'), (3, 'a', '2024-01-05', '2024-01-05', false, NULL),
               (6, 'a', '2024-01-05', '2024-01-05', false, 'gold'), (5, 'b', '2024-01-06', '2024-01-06', false, 'iron'), (4, 'a', '2024-01-01', '2024-01-04', true, NULL)
        """);
    assertThat(
            client.run(
                "SELECT id, email, tier, valid_from, valid_to FROM dated WHERE id IN (4, 9)"))
        .contains("4 | a | NULL | 2024-01-01 | 2024-01-04")
        .hasSize(2);
  }

  private static void load(Client client, String rows) throws SQLException {
    client.run("TRUNCATE feed, extract; INSERT INTO feed " + rows);
    client.run(
        "INSERT INTO extract SELECT (jsonb_populate_record(NULL::public.extract, to_jsonb(f))).* FROM feed f WHERE NOT gone AND at IS NOT NULL");
    client.run("CALL scd.merge_all()");
  }

  private static List<String> rows(Client client) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (String dimension : DIMENSIONS) {
      rows.addAll(client.run("SELECT '%1$s', d::text FROM %1$s d ORDER BY 2".formatted(dimension)));
    }
    return rows;
  }

  private static void assertOldRunsRefuse(Client client) throws SQLException {
    for (String call : List.of("undo", "changes")) {
      assertThat(
              Warehouse.refusal(
                      client,
                      "SELECT scd.%s('dated', max(run_id)) FROM scd.run WHERE dimension = 'dated'"
                          .formatted(call))
                  .code())
          .isEqualTo("55000");
    }
    assertThat(
            Warehouse.refusal(
                    client, "SELECT scd.as_known_at(NULL::dated, min(started_at)) FROM scd.run")
                .code())
        .isEqualTo("55000");
  }

  /** Not by the same rows again, nor by repeats that have each key's history worked out anew. */
  private static void assertNothingMoves(Client client, List<String> rows) throws SQLException {
    assertThat(rows(client)).containsExactlyElementsOf(rows);
    client.run("CALL scd.merge_all()");
    assertThat(rows(client)).containsExactlyElementsOf(rows);
    client.run(
        """
        INSERT INTO feed SELECT id, email, valid_from + 1, valid_from + 1, false, tier FROM dated WHERE id NOT IN (4, 5, 9);
        INSERT INTO feed SELECT id, 'a', '2024-01-01', '2024-01-01', false FROM generate_series(4, 5) id;
        INSERT INTO feed VALUES (5, 'b', '2024-01-07', '2024-01-07', false, 'iron')
        """);
    client.run("CALL scd.merge_all()");
    assertThat(rows(client)).containsExactlyElementsOf(rows);
    assertThat(client.run("SELECT v.* FROM scd.dimension d, scd.validate(d.dimension) v"))
        .isEmpty();
  }

  /** Only the ledger knows that key 2 was confirmed on day 3, and that key 9 is a placeholder. */
  private static void assertLateRows(Client client) throws SQLException {
    load(
        client,
        "VALUES (2, 'late', '2024-01-02', '2024-01-09', false, NULL), (9, 'real', '2024-01-07', '2024-01-09', false, NULL)");
    assertThat(client.run("SELECT email, valid_from FROM dated WHERE id = 2 ORDER BY 2"))
        .containsExactly("a | 2024-01-01", "late | 2024-01-02", "a | 2024-01-03");
    assertThat(client.run("SELECT email, scd_id = customer FROM dated JOIN sale USING (id)"))
        .containsExactly("real | t");
  }

  private static void assertErased(Client client, String url) throws Exception {
    List<String> secrets = new ArrayList<>(client.run("SELECT scd_hash FROM hashed WHERE id = 1"));
    secrets.add("ada@");
    assertThat(Dumps.run("pg_dump", url)).contains(secrets).contains("ada@bad", "Failing row");
    client.run("SELECT scd.erase(dimension, '{\"id\": 1}') FROM scd.dimension");
    load(client, "VALUES (1, 'ada@late', '2024-01-04', '2024-01-09', false, 'gold')");
    client.run("TRUNCATE feed, extract; ALTER TABLE dated DROP CONSTRAINT short");
    assertThat(
            Dumps.run("pg_dump", url)
                .lines()
                .filter(line -> secrets.stream().anyMatch(line::contains)))
        .isEmpty();
  }
}
