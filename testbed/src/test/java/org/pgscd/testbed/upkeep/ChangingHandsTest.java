package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * What a dimension keeps goes with its table: to a backup and to a new owner, not to a namesake.
 */
class ChangingHandsTest {
  private static final String KEPT =
      "TABLE scd.dimension; TABLE scd.run; TABLE scd.reject; SELECT * FROM scd.changes('d', 2)";
  private static final String DEFINE =
      "SELECT scd.define('d', 's', '{id}', effective_at => 'at', on_bad_row => 'reject')";

  @TempDir Path folder;

  /** Two runs, with a rejected row and a confirmation that only the ledger has. */
  private static String filledByNewRole(Warehouse w) throws SQLException {
    String role = creator(w);
    w.run("SET ROLE " + role);
    w.run("CREATE TABLE s (id int, v text, at date); " + DEFINE);
    w.run(
        """
        INSERT INTO s VALUES (1, 'A', '2024-01-01'), (1, 'A', '2024-01-03'), (NULL, 'private', '2024-01-01');
        SELECT scd2_merge('d'); TRUNCATE s; INSERT INTO s VALUES (1, 'C', '2024-01-05'); SELECT scd2_merge('d');
        RESET ROLE
        """);
    return role;
  }

  private static String creator(Warehouse w) throws SQLException {
    String role = w.newRole();
    w.run("GRANT CREATE ON SCHEMA public TO " + role);
    return role;
  }

  private static void assertCarriesOn(Client owner) throws SQLException {
    assertThat(
            owner.run(
                """
                TRUNCATE s; INSERT INTO s VALUES (1, 'B', '2024-01-02');
                SELECT inserted FROM scd2_merge('d');
                SELECT count(*) FROM scd.undo('d', 2, remove => true);
                SELECT source_row ->> 'v' FROM scd.reject
                """))
        .containsExactly("2", "1", "private");
    assertThat(owner.run("SELECT v FROM d ORDER BY valid_from")).containsExactly("A", "B", "A");
  }

  @OnBothHosts
  void aReaderOfAllDataDumpsItWhole(Host host) throws Exception {
    String dump = folder.resolve("dump").toString();
    try (Warehouse w = Warehouse.on(host);
        Warehouse copy = Warehouse.empty()) {
      String etl = filledByNewRole(w);
      String backup = w.newRole();
      w.run("GRANT pg_read_all_data TO " + backup);
      Dumps.run("pg_dump", "-Fc", "-f", dump, w.url(backup));
      copy.allowJava();
      Dumps.run("pg_restore", "--exit-on-error", "-d", copy.url(), dump);
      try (Client restored = copy.connect()) {
        restored.run("SET ROLE " + etl);
        assertThat(restored.run(KEPT)).isEqualTo(w.run(KEPT));
        assertCarriesOn(restored);
      }
    }
  }

  @OnBothHosts
  void anHeirCarriesOnAndANamesakeGetsNothing(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String leaver = filledByNewRole(w);
      String heir = creator(w);
      w.run("REASSIGN OWNED BY %1$s TO %2$s; DROP OWNED BY %1$s".formatted(leaver, heir));
      // Before the heir has written anything, as after.
      w.run("BEGIN");
      assertHiddenFromNamesake(w);
      w.run("ROLLBACK; SET ROLE " + heir);
      assertCarriesOn(w);
      w.run("RESET ROLE; DROP ROLE %s; SET ROLE %s".formatted(leaver, heir));
      assertThat(w.one("SELECT inserted FROM scd2_merge('d')")).isEqualTo("0");
      w.run(DEFINE);

      w.run("RESET ROLE");
      assertHiddenFromNamesake(w);
      for (String call :
          List.of(
              DEFINE,
              "SELECT scd2_merge('d')",
              "SELECT scd.changes('d', 2)",
              "SELECT scd.undefine('d', purge => true)")) {
        assertThat(Warehouse.refusal(w, call).code()).as(call).isEqualTo("42501");
      }
      String namesake = w.one("SELECT current_user");
      w.run("SET ROLE %s; SELECT scd.undefine('d'); SET ROLE %s".formatted(heir, namesake));
      assertThat(w.run("TABLE scd.reject; TABLE scd.run")).isEmpty();
      w.run("SET ROLE %s; SELECT scd.undefine('d', purge => true)".formatted(heir));
      w.run(
          "RESET ROLE; DROP TABLE d; GRANT SELECT ON s TO %1$s; SET ROLE %1$s".formatted(namesake));
      w.run(DEFINE);
      assertThat(w.run("SELECT inserted FROM scd2_merge('d'); TABLE scd.reject"))
          .containsExactly("1");
    }
  }

  private static void assertHiddenFromNamesake(Warehouse w) throws SQLException {
    w.run("DROP TABLE d, _scd_d, _scdlog_d; SET ROLE " + creator(w));
    assertThat(w.run("CREATE TABLE d (id int); TABLE scd.reject; TABLE scd.run")).isEmpty();
  }
}
