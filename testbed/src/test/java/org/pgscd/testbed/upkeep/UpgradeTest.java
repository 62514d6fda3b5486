package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.EveryShape;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.RepairedCustomers;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.Server;

/** Upgrades of databases that an earlier release itself installed and filled. */
class UpgradeTest {
  private static final String WAITING =
      "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' HAVING count(*) = ";
  private static final String RELEASE =
      "SELECT version, (SELECT locked FROM scd._changelog_lock) FROM scd.installation";
  private static final String INSTALLED = "Installed pgscd " + Installation.ownVersion();
  private static final String EVERY_KIND_OF_ATTRIBUTE =
      """
      databaseChangeLog:
        - changeSet:
            id: d
            author: test
            changes:
              - sql: CREATE TABLE s AS SELECT 1 AS id, 'A' AS v, 0 AS n, date '2024-01-01' AS at
              - scdDimension:
                  dimension: d
                  source: s
                  key: [id]
                  track: [v, n]
                  ignore: []
                  type: 2
                  effectiveAt: at
                  pickTies: yes
                  maxDeletePercent: 12.50
                  minValidFrom: 1900-01-01
                  maxValidTo: 2999-12-31 00:00:00.000001
                  loadedAt: null
                  columns: {valid_from: since, version: null}
      """;

  private static final Map<Host, String> TEMPLATES = new EnumMap<>(Host.class);

  @TempDir Path folder;

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  /** A database of the first release with one dimension, d, of one row. */
  private Warehouse firstRelease(Host host) throws Exception {
    Warehouse.require(host);
    String changelog = file("log.yaml", EVERY_KIND_OF_ATTRIBUTE);
    if (!TEMPLATES.containsKey(host)) {
      Jar old = PreviousRelease.FIRST.jar();
      try (Warehouse w = Warehouse.empty()) {
        old.run("install", "--host", host.toString(), "--url", w.url()).orThrow();
        old.run("apply", changelog, "--url", w.url()).orThrow();
        TEMPLATES.put(host, w.name());
      }
    }
    return Warehouse.copyOf(TEMPLATES.get(host));
  }

  @ParameterizedTest(name = "from the {0} release on {1}")
  @CsvSource({
    "FIRST, PLJAVA",
    "FIRST, PORTABLE",
    "SECOND, PLJAVA",
    "SECOND, PORTABLE",
    "THIRD, PLJAVA",
    "THIRD, PORTABLE"
  })
  void keepsAllThatWasStored(PreviousRelease release, Host host) throws Exception {
    Warehouse.require(host);
    Jar old = release.jar();
    boolean hasJournal = release != PreviousRelease.FIRST;
    boolean cron = Warehouse.available("pg_cron");
    try (Server server = Server.start(Map.of("fsync", "off"));
        Client admin = new Client(server.url("postgres", "postgres"))) {
      String url = server.url("postgres", "postgres");
      String owners = server.url("postgres", "etl");
      old.run("install", "--host", host.toString(), "--url", url).orThrow();
      admin.run(
          """
          CREATE EXTENSION pgcrypto;
          CREATE ROLE etl LOGIN; CREATE ROLE bi LOGIN; GRANT CREATE ON SCHEMA public TO etl;
          REVOKE EXECUTE ON FUNCTION scd.define, scd.prune, public.scd1_merge FROM PUBLIC;
          GRANT EXECUTE ON FUNCTION scd.define, public.scd1_merge TO etl WITH GRANT OPTION
          """);
      if (cron) {
        admin.run("CREATE EXTENSION pg_cron; GRANT USAGE ON SCHEMA cron TO etl");
      }
      String rights =
          """
          SELECT pronamespace::regnamespace::text, proname, grantee::regrole::text, is_grantable FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner)))
          WHERE proname IN ('define', 'prune', 'scd1_merge') ORDER BY 1, 2, 3
          """;
      String kept =
          "SELECT * FROM my_runs ORDER BY 1; SELECT to_jsonb(d) - 'max_future' FROM my_dimensions d ORDER BY 1;"
              + rights
              + (hasJournal ? ";" + RepairedCustomers.ROWS : "")
              + (cron ? "; TABLE cron.job" : "");
      List<String> rows;
      List<String> before;
      try (Client etl = new Client(owners)) {
        etl.run(EveryShape.SOURCES);
        String changelog = EveryShape.changelog() + (hasJournal ? RepairedCustomers.CHANGESET : "");
        old.run("apply", file("log.sql", changelog), "--url", owners).orThrow();
        EveryShape.fill(etl);
        if (hasJournal) {
          RepairedCustomers.fill(etl);
        }
        etl.run(
            """
            CREATE VIEW my_merge AS SELECT * FROM scd2_merge('default_2_dated');
            CREATE VIEW my_own_merge AS SELECT * FROM scd.scd2_merge('default_2_dated');
            CREATE VIEW my_runs AS SELECT * FROM scd.run;
            CREATE VIEW my_dimensions AS SELECT * FROM scd.dimension;
            SELECT scd.grant_merge('default_2_dated', 'bi')
            """);
        if (cron) {
          etl.run("SELECT scd.schedule('default_2_dated', '0 0 29 2 *')");
        }
        rows = EveryShape.rows(etl);
        before = etl.run(kept);
        admin.run("CREATE PUBLICATION everything FOR ALL TABLES");

        assertThat(Cli.at(url, "upgrade", "--dry-run").orThrow())
            .contains("Would install pgscd", "FUNCTION scd.define")
            .doesNotContain("Changeset tables-1");
        assertThat(admin.one(RELEASE)).isEqualTo(release.version + " | f");
        assertThat(Cli.at(url, "upgrade").orThrow())
            .contains(INSTALLED, "on the " + host + " host, in place of " + release.version)
            .doesNotContain("Dimension ");
        if (host == Host.PLJAVA) {
          assertThat(Warehouse.refusal(etl, "TABLE my_merge").hint()).startsWith("Reconnect");
        }
      }

      try (Client etl = new Client(owners);
          Client bi = new Client(server.url("postgres", "bi"));
          Warehouse fresh = Warehouse.on(host)) {
        assertThat(EveryShape.rows(etl)).isEqualTo(rows);
        assertThat(etl.run(kept)).isEqualTo(before);
        assertThat(etl.run("SELECT DISTINCT max_future FROM scd.dimension"))
            .containsExactly("10 years");
        assertThat(Dumps.schema(url)).containsExactlyElementsOf(Dumps.schema(fresh.url()));
        EveryShape.assertTheSameStagingChangesNothing(etl);
        EveryShape.assertLateRowsAndBackfills(etl);
        if (hasJournal) {
          RepairedCustomers.assertErasedAndUndoable(etl);
        }
        assertThat(bi.one("SELECT inserted FROM scd2_merge('default_2_dated')")).isEqualTo("0");
        assertThat(etl.run("SELECT inserted FROM my_merge; SELECT inserted FROM my_own_merge"))
            .containsExactly("0", "0");
        if (cron) {
          etl.run(etl.one("SELECT command FROM cron.job"));
          assertThat(etl.run("SELECT scd.unschedule('default_2_dated'); TABLE cron.job")).isEmpty();
        }
      }
      // One start of the old jar for each host, and so both commands for each release.
      assertThat(old.run(host == Host.PLJAVA ? "upgrade" : "uninstall", "--url", url).err())
          .contains("newer than this installer");
    }
  }

  @OnBothHosts
  void survivesBeingKilledRunTwiceAndMergedThrough(Host host) throws Exception {
    Jar next = new Jar(Jar.BUILT);
    try (Warehouse w = firstRelease(host);
        Client holder = w.connect();
        Client snapshot = w.connect()) {
      // The routines have been dropped by the time that the upgrade renames this table.
      holder.run("BEGIN; LOCK scd.run IN ACCESS SHARE MODE");
      Process killed = next.start(Map.of(), "upgrade", "--url", w.url());
      Warehouse.await(w, WAITING + 1);
      killed.destroyForcibly().waitFor();
      assertThat(w.one(RELEASE)).isEqualTo("1.0.0 | f");

      snapshot.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      holder.run("ROLLBACK; BEGIN; SELECT scd2_merge('d')");
      Process first = next.start(Map.of(), "upgrade", "--url", w.url());
      Process second = next.start(Map.of(), "upgrade", "--url", w.url());
      Warehouse.await(w, WAITING + 2);
      holder.run("SELECT scd2_merge('d'); COMMIT");
      assertThat(Jar.finish(first).orThrow() + Jar.finish(second).orThrow())
          .containsOnlyOnce(INSTALLED)
          .containsOnlyOnce("Up to date");
      assertThat(w.one(RELEASE)).isEqualTo(Installation.ownVersion() + " | f");
      assertThat(Warehouse.refusal(snapshot, "SELECT scd2_merge('d')").code()).isEqualTo("40001");
      assertThat(w.one("SELECT inserted, (SELECT count(*) FROM d) FROM scd2_merge('d')"))
          .isEqualTo("0 | 1");
    }
  }

  @OnBothHosts
  void aMigrationThatIsKilledHalfwayLeavesTheOldFormat(Host host) throws Exception {
    String changelog =
        file(
            "log.sql",
            """
            --liquibase formatted sql
            --changeset test:d
            CREATE TABLE s AS SELECT 1 AS id, 'A' AS v, date '2024-01-01' + n AS at FROM unnest('{0,2}'::int[]) n;
            SELECT scd.define('d', 's', '{id}', effective_at => 'at');
            """);
    String stored =
        "SELECT conname FROM pg_constraint WHERE conname ~ '^_scd_format'; TABLE _scd_d; TABLE d";
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host);
        Client holder = w.connect()) {
      PreviousRelease.THIRD.jar().run("apply", changelog, "--url", w.url()).orThrow();
      holder.run("SELECT scd2_merge('d')");
      List<String> before = w.run(stored);
      // Its last steps write to the journal.
      holder.run("BEGIN; LOCK _scdlog_d IN SHARE MODE");
      Process killed = new Jar(Jar.BUILT).start(Map.of(), "upgrade", "--url", w.url());
      Warehouse.await(w, WAITING + 1);
      killed.destroyForcibly().waitFor();
      holder.run("ROLLBACK");
      assertThat(w.run(stored)).isEqualTo(before).startsWith("_scd_format_3");

      w.scd("upgrade").orThrow();
      try (Client client = w.connect()) {
        client.run("INSERT INTO s VALUES (1, 'B', '2024-01-02'); SELECT scd2_merge('d')");
        assertThat(client.run("SELECT v FROM d ORDER BY valid_from"))
            .containsExactly("A", "B", "A");
      }
    }
  }

  @OnBothHosts
  void aRestoredPublishedOrMismarkedDatabaseUpgrades(Host host) throws Exception {
    String dump = folder.resolve("dump").toString();
    try (Warehouse w = firstRelease(host);
        Warehouse copy = Warehouse.empty();
        Warehouse shell = Warehouse.empty();
        Warehouse fresh = Warehouse.on(host)) {
      // As the first release did when the variable VERSION was set.
      w.run("UPDATE scd.installation SET version = '2.3.1'");
      Dumps.run("pg_dump", "-Fc", "-f", dump, w.url());
      copy.allowJava();
      shell.allowJava();

      Dumps.run("pg_restore", "--exit-on-error", "-d", copy.url(), dump);
      copy.run("CREATE PUBLICATION everything FOR ALL TABLES");
      assertThat(copy.scd("upgrade").orThrow()).contains(INSTALLED, "in place of 1.0.0");
      // The changeset is not runOnChange, so another checksum would fail it.
      assertThat(copy.scd("apply", folder.resolve("log.yaml").toString()).orThrow())
          .isEqualTo("Changesets run: none\nDimensions up to date: d\n");
      assertThat(copy.scd("merge").orThrow()).containsPattern("d +1 +1 ");

      Dumps.run("pg_restore", "--exit-on-error", "--schema-only", "-d", shell.url(), dump);
      assertThat(shell.scd("upgrade").orThrow()).contains(INSTALLED, "on the " + host + " host");
      assertThat(Dumps.schema(shell.url())).containsExactlyElementsOf(Dumps.schema(fresh.url()));
    }
  }

  @Test
  void anotherRolesDimensionIsLeftForItsOwner() throws Exception {
    Jar old = PreviousRelease.FIRST.jar();
    try (Warehouse w = Warehouse.empty()) {
      String dba = w.newRole();
      String etl = w.newRole();
      w.run(
          "ALTER DATABASE %s OWNER TO %s; GRANT CREATE ON SCHEMA public TO %s"
              .formatted(w.name(), dba, etl));
      old.run("install", "--url", w.url(dba)).orThrow();
      old.run("apply", file("log.yaml", EVERY_KIND_OF_ATTRIBUTE), "--url", w.url(etl)).orThrow();

      assertThat(Cli.at(w.url(dba), "upgrade").orThrow())
          .contains(INSTALLED, "Dimension d is left until its owner runs \"scd apply\"");
      Cli.at(w.url(etl), "apply").orThrow();
      assertThat(Cli.at(w.url(etl), "merge").orThrow()).containsPattern("d +1 +1 ");
    }
  }

  @OnBothHosts
  void routinesMayChangeTheirSignaturesOrVanish(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      List<String> fresh = Dumps.schema(w.url());
      String etl = w.newRole();
      w.run(
          """
          INSERT INTO scd._changelog (id, author, filename, dateexecuted, orderexecuted, exectype)
          VALUES ('raw', 'includeAll', 'org/pgscd/sql/internal/gone.sql', now(), 0, 'EXECUTED');
          UPDATE scd.installation SET version = version || '-rc1', build = 'earlier';
          CREATE FUNCTION scd._gone() RETURNS int RETURN 1;
          CREATE FUNCTION scd._gone_too() RETURNS int RETURN scd._gone();
          DROP FUNCTION scd._engine_run, scd.define;
          CREATE FUNCTION scd._engine_run(a text, b text, c text) RETURNS int RETURN 1;
          CREATE FUNCTION scd.define(dimension text) RETURNS void LANGUAGE sql AS '';
          REVOKE ALL ON FUNCTION scd.define FROM PUBLIC;
          GRANT EXECUTE ON FUNCTION scd.define TO %s;
          REVOKE ALL ON scd.dimension FROM PUBLIC;
          CREATE VIEW mine AS SELECT scd._gone()
          """
              .formatted(etl));
      assertThat(w.scd("upgrade").err()).contains("view public.mine depends on function scd._gone");
      w.run("DROP VIEW mine");
      assertThat(w.scd("upgrade").orThrow()).contains(INSTALLED, "-rc1");

      assertThat(mayDefine(w, etl) + mayDefine(w, "public")).isEqualTo("tf");
      assertThat(
              w.run("SELECT filename FROM scd._changelog WHERE filename ~ '/(gone|declare)[.]sql'"))
          .containsExactly("org/pgscd/sql/internal/declare/declare.sql");
      assertThat(w.one("SELECT has_table_privilege('public', 'scd.dimension', 'SELECT')"))
          .isEqualTo("f");
      w.run("GRANT SELECT ON scd.dimension TO PUBLIC");
      assertThat(Dumps.schema(w.url())).containsExactlyElementsOf(fresh);
    }
  }

  private static String mayDefine(Client client, String role) throws SQLException {
    return client.one(
        "SELECT has_function_privilege('" + role + "', 'scd.define'::regproc, 'EXECUTE')");
  }
}
