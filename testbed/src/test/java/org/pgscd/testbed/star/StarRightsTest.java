package org.pgscd.testbed.star;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** Keying and the views for analysts give no role more than it has, and run no stranger's code. */
class StarRightsTest {
  private static final String DIMENSION =
      """
      CREATE TABLE s AS SELECT n AS id, 'city' || n AS city, date '2024-01-01' AS at FROM generate_series(1, 100) n;
      SELECT scd.define('d', 's', '{id}', effective_at => 'at', views => true)
      """;

  /** A fact table whose trigger notes whom it ran as. */
  private static final String WATCHED =
      """
      CREATE TABLE %1$s AS SELECT id, date '2024-02-01' AS at, NULL::bigint AS sk FROM generate_series(1, 100) id;
      CREATE TABLE %1$s_ran_as (role name);
      CREATE FUNCTION note_%1$s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.%1$s_ran_as VALUES (current_user); RETURN NULL; END $$;
      CREATE TRIGGER noted AFTER UPDATE ON %1$s EXECUTE FUNCTION note_%1$s()
      """;

  private static Warehouse star(Host host) throws SQLException {
    Warehouse w = Warehouse.on(host);
    w.run(DIMENSION);
    w.run("CALL scd.refresh()");
    return w;
  }

  private static Client role(Warehouse w, String grant) throws SQLException {
    String role = w.newRole();
    w.run("GRANT CREATE ON SCHEMA public TO " + role + "; " + grant.formatted(role));
    return new Client(w.url(role));
  }

  private static Client reader(Warehouse w) throws SQLException {
    return role(w, "SELECT scd.grant_read('d', '%s')");
  }

  private static void assertDenied(Client client, String sql) {
    assertThat(Warehouse.refusal(client, sql).code()).as(sql).isEqualTo("42501");
  }

  @OnBothHosts
  void aRefreshKeysOnlyWhatItsCallerChose(Host host) throws Exception {
    try (Warehouse w = star(host);
        Client reader = reader(w)) {
      reader.run(WATCHED.formatted("theirs"));
      reader.run("SELECT scd.link('theirs', 'd', '{id}', 'at', 'sk')");
      w.run("CALL scd.refresh()");
      w.run("CALL scd.refresh('{d}')");
      assertThat(w.takeNotices())
          .extracting(ServerMessage::detail)
          .containsExactly("They are theirs.");
      assertThat(w.run("TABLE theirs_ran_as; SELECT sk FROM theirs WHERE sk IS NOT NULL"))
          .isEmpty();

      w.run("CALL scd.refresh('{theirs}')");
      assertThat(w.one("SELECT count(sk) FROM theirs")).isEqualTo("100");
      w.run("SELECT scd.revoke_read('d', '" + reader.one("SELECT current_user") + "')");
      assertDenied(w, "CALL scd.refresh('{theirs}')");
    }
  }

  @OnBothHosts
  void aLinkPassesToNoOtherRolesTable(Host host) throws Exception {
    try (Warehouse w = star(host);
        Client reader = reader(w)) {
      reader.run(
          "CREATE TABLE sale (id int, at date, sk bigint); SELECT scd.link('sale', 'd', '{id}', 'at', 'sk'); DROP TABLE sale");
      w.run("CREATE TABLE sale AS SELECT 1 AS id, current_date AS at, 777::bigint AS sk");
      assertDenied(w, "CALL scd.refresh()");
      assertThat(w.one("SELECT sk FROM sale")).isEqualTo("777");

      w.run("SELECT scd.link('sale', 'd', '{id}', 'at', 'sk', infer => true)");
      w.run(
          "SET client_min_messages = error; SELECT scd.undefine('d', purge => true); DROP TABLE d CASCADE");
      reader.run(
          "CREATE TABLE bait (id int, at date); SELECT scd.define('d', 'bait', '{id}', effective_at => 'at')");
      assertThat(Warehouse.refusal(w, "CALL scd.refresh()").detail()).contains("has changed hands");
      assertThat(w.run("TABLE d")).isEmpty();
    }
  }

  @OnBothHosts
  void rowSecurityStopsKeyingBeforeAnyKeyChanges(Host host) throws Exception {
    try (Warehouse w = star(host);
        Client reader = reader(w)) {
      reader.run(WATCHED.formatted("sale"));
      reader.run("SELECT scd.link('sale', 'd', '{id}', 'at', 'sk')");
      reader.run("CALL scd.refresh()");
      w.run("ALTER TABLE d ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON d USING (id <= 10)");
      assertDenied(reader, "CALL scd.refresh()");
      assertDenied(reader, "SELECT scd.assign_keys('d', 'sale', '{id}', 'at', 'sk')");
      assertThat(w.one("SELECT count(sk) FROM sale")).isEqualTo("100");

      w.run("ALTER TABLE d DISABLE ROW LEVEL SECURITY; UPDATE sale SET sk = NULL");
      reader.run(
          "ALTER TABLE sale ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY few ON sale USING (id <= 10)");
      assertDenied(reader, "CALL scd.refresh()");
      assertDenied(reader, "SELECT scd.assign_keys('d', 'sale', '{id}', 'at', 'sk')");
      assertThat(w.one("SELECT count(sk) FROM sale")).isEqualTo("0");
    }
  }

  @OnBothHosts
  void noLogOrLedgerShowsAReaderAHiddenRow(Host host) throws Exception {
    try (Warehouse w = star(host);
        Client reader = reader(w)) {
      w.run(
          """
          CREATE TABLE sale AS SELECT 1 AS id, current_date AS at, 'secret' AS note, NULL::bigint AS sk;
          ALTER TABLE sale ADD CHECK (sk IS NULL), ENABLE ROW LEVEL SECURITY;
          GRANT SELECT ON sale TO PUBLIC;
          SELECT scd.link('sale', 'd', '{id}', 'at', 'sk');
          ALTER TABLE d ADD CHECK (city <> 'secret'), ENABLE ROW LEVEL SECURITY
          """);
      assertThat(Warehouse.refusal(w, "CALL scd.refresh()").detail()).contains("secret");
      w.run("INSERT INTO s VALUES (101, 'secret', '2024-01-01')");
      assertThat(Warehouse.refusal(w, "CALL scd.refresh()").detail()).contains("secret");
      assertThat(
              reader.run(
                  "SELECT error FROM scd.refresh_step WHERE status = 'failed'; SELECT error FROM scd.run WHERE status = 'failed'; SELECT problem FROM scd.problems()"))
          .hasSize(5)
          .noneMatch(text -> text.contains("secret"));
      assertDenied(reader, "SELECT id FROM _scd_d");

      w.run(
          "ALTER TABLE d DISABLE ROW LEVEL SECURITY; DELETE FROM s WHERE id = 101; SELECT scd2_merge('d')");
      assertThat(reader.run("SELECT * FROM scd.validate('d')")).isEmpty();
    }
  }

  @OnBothHosts
  void defaultPrivilegesReachNoTableOfOurs(Host host) throws Exception {
    Warehouse.require(host);
    try (Warehouse empty = Warehouse.empty()) {
      String anon = empty.newRole();
      empty.run(
          "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO %1$s; ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO %1$s; ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO %1$s"
              .formatted(anon));
      empty.scd("install", "--host", host.toString()).orThrow();
      try (Warehouse w = empty.reconnected()) {
        w.run(DIMENSION);
        w.run("SELECT scd2_merge('d'); SELECT scd.remove_key('d', '{\"id\": 1}')");
        assertThat(
                w.run(
                    "SELECT DISTINCT relname FROM pg_class, aclexplode(relacl) WHERE grantee = '"
                        + anon
                        + "'::regrole AND (relnamespace::regnamespace::text <> 'sqlj' OR privilege_type <> 'SELECT') AND relname !~ '^d_scd_id' ORDER BY 1"))
            .containsExactly("d", "d_current", "d_history", "s");
        assertThat(w.one("SELECT has_schema_privilege('" + anon + "', 'scd', 'CREATE')"))
            .isEqualTo("f");
        w.run(
            "SELECT scd.grant_merge('d', '%s'), scd.grant_read('d', '%s')"
                .formatted(w.newRole(), w.newRole()));
        assertThat(w.scd("doctor").out()).contains("no role has more");

        w.run("GRANT SELECT ON _scdlog_d, scd._all_rejects TO " + anon);
        assertThat(w.scd("doctor").out())
            .contains(
                "than pgscd gave: " + anon,
                "REVOKE ALL ON _scdlog_d, scd._all_rejects FROM " + anon);
      }
    }
  }

  @OnBothHosts
  void aViewOnOursCanBeGrantedAloneAndBypassesNothing(Host host) throws Exception {
    try (Warehouse w = star(host);
        Client reader = reader(w);
        Client guest =
            role(
                w,
                "CREATE VIEW ids AS SELECT id FROM d_current JOIN d_history USING (id); GRANT SELECT ON ids TO %s")) {
      String count =
          "SELECT (SELECT count(*) FROM d_current), (SELECT count(changed IS NULL) FROM d_history), (SELECT count(*) FROM d_as_of(now()))";
      assertThat(guest.one("SELECT count(*) FROM ids")).isEqualTo("100");
      assertDenied(guest, "TABLE d_current");
      assertDenied(guest, "SELECT * FROM d_as_of(now())");
      assertDenied(guest, "SELECT _scdview_d()");
      assertThat(reader.one(count)).isEqualTo("100 | 100 | 100");

      w.run("ALTER TABLE d ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON d USING (id <= 10)");
      assertThat(reader.one(count)).isEqualTo("10 | 10 | 10");
      assertDenied(guest, "TABLE ids");
      w.run("SELECT scd.define('d', 's', '{id}', effective_at => 'at', views => true)");
      assertThat(reader.one(count)).isEqualTo("10 | 10 | 10");
      assertDenied(guest, "TABLE ids");

      w.run(
          "ALTER TABLE d DISABLE ROW LEVEL SECURITY; SELECT scd.define('d', 's', '{id}', effective_at => 'at', views => true)");
      w.run("REVOKE SELECT ON d FROM " + reader.one("SELECT current_user"));
      assertDenied(reader, "TABLE d_current");
      assertDenied(reader, "TABLE d_history");
      w.run(
          "GRANT SELECT ON d TO " + guest.one("SELECT current_user") + "; SELECT scd2_merge('d')");
      assertThat(guest.one(count)).isEqualTo("100 | 100 | 100");
    }
  }
}
