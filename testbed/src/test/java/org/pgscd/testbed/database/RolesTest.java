package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Example;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** What an ordinary owner and a BI role can and cannot do. */
class RolesTest {

  private static Client owner(Warehouse w, String role) throws SQLException {
    w.run("CREATE SCHEMA AUTHORIZATION " + role);
    Client owner = new Client(w.url(role));
    owner.run(
        """
        CREATE TABLE s (id int, v text);
        INSERT INTO s VALUES (1, 'a'), (NULL, 'secret');
        SELECT scd.define(name, 's', '{id}', on_bad_row => 'reject') FROM unnest('{shared,private}'::text[]) name
        """);
    owner.run("SELECT scd2_merge('private')");
    return owner;
  }

  @OnBothHosts
  void aGrantCoversOneDimensionAndOnlyMerging(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String etl = w.newRole();
      String tool = w.newRole();
      try (Client owner = owner(w, etl);
          Client bi = new Client(w.url(tool))) {
        String merge = "SELECT inserted, rejected FROM scd2_merge('" + etl + ".shared')";
        assertThat(Warehouse.refusal(bi, merge).hint())
            .contains("scd.grant_merge('" + etl + ".shared', '" + tool + "')");

        owner.run("SELECT scd.grant_merge('shared', '" + tool + "')");
        assertThat(bi.one(merge)).isEqualTo("1 | 1");
        owner.run("UPDATE s SET v = 'b'; INSERT INTO s VALUES (1, 'b')");
        assertThat(bi.one(merge)).isEqualTo("1 | 1");
        assertThat(bi.run("SELECT dimension FROM scd.reject UNION SELECT dimension FROM scd.run"))
            .containsExactly(etl + ".shared");

        for (String call :
            List.of(
                "scd2_merge('%s.private')",
                "scd.define('%1$s.private', '%1$s.s', '{id}')",
                "scd.define('%1$s.shared', '%1$s.s', '{id}')",
                "scd.undefine('%s.private')",
                "scd.undefine('%s.shared', true)",
                "scd.prune('%s.shared', now())",
                "scd.grant_merge('%s.private', current_user)",
                "scd.validate('%s.private')")) {
          assertThat(Warehouse.refusal(bi, "SELECT " + call.formatted(etl)).code())
              .as(call)
              .isEqualTo("42501");
        }
        assertThat(
                bi.run(
                    "UPDATE scd._registry SET source_name = 'x' RETURNING 1; DELETE FROM scd._registry RETURNING 1; DELETE FROM scd.run RETURNING 1"))
            .isEmpty();
        assertThat(
                Warehouse.refusal(
                        bi, "INSERT INTO scd.reject VALUES (1, '" + etl + ".private', '', '{}')")
                    .code())
            .isEqualTo("42501");

        owner.run("ALTER TABLE s ALTER id TYPE numeric");
        ServerMessage reshaped = Warehouse.refusal(bi, merge);
        assertThat(reshaped.code()).isEqualTo("55000");
        assertThat(reshaped.hint()).contains("scd apply");
        Cli.at(w.url(etl), "apply").orThrow();
        assertThat(bi.one(merge)).isEqualTo("0 | 1");

        owner.run("SELECT scd.revoke_merge('shared', '" + tool + "')");
        assertThat(Warehouse.refusal(bi, merge).code()).isEqualTo("42501");
        assertThat(bi.run("TABLE scd.reject")).isEmpty();
      }
    }
  }

  @OnBothHosts
  void aSourceIsReadOnlyForAsLongAsAMergeNeedsIt(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client owner = owner(w, w.newRole())) {
      String tool = w.newRole();
      String loader = w.newRole();
      String reads =
          "SELECT has_any_column_privilege('%s', 's', 'SELECT'), has_table_privilege('%s', 's', 'SELECT')"
              .formatted(tool, loader);
      String both = "SELECT scd.%s('%s', role) FROM unnest('{%s,%s}'::text[]) role";
      owner.run("GRANT SELECT ON s TO " + loader);
      owner.run(both.formatted("grant_merge", "shared", tool, loader));
      owner.run(both.formatted("grant_merge", "private", tool, loader));

      owner.run(both.formatted("revoke_merge", "shared", tool, loader));
      assertThat(owner.one(reads)).isEqualTo("t | t");
      owner.run(both.formatted("revoke_merge", "private", tool, loader));
      assertThat(owner.one(reads)).isEqualTo("f | t");
    }
  }

  @OnBothHosts
  void metadataCannotCarrySqlOrBorrowRights(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String etl = w.newRole();
      try (Client owner = owner(w, etl)) {
        String merge = "SELECT scd2_merge('" + etl + ".shared')";
        w.run("CREATE TABLE payroll (id int, v text); INSERT INTO payroll VALUES (1, 'salary')");
        w.run("CALL scd.merge_all()");
        assertThat(owner.run("TABLE shared"))
            .as("a superuser's merge_all leaves others' dimensions")
            .isEmpty();

        owner.run(
            "UPDATE scd._registry SET source_schema = 'public', source_name = 'payroll' WHERE table_name = 'shared'");
        assertThat(Warehouse.refusal(w, merge).code()).isEqualTo("42501");
        assertThat(
                Warehouse.refusal(owner, "UPDATE scd._registry SET declared_by = 'postgres'")
                    .code())
            .isEqualTo("42501");

        owner.run(
            "UPDATE scd._registry SET source_schema = current_user, source_name = 's', settled = jsonb_set(settled, '{open_end}', to_jsonb($$9999-12-31'); CREATE TABLE public.marker (); --$$::text)) WHERE table_name = 'shared'");
        Cli.at(w.url(etl), "apply").orThrow();
        assertThat(Warehouse.refusal(w, merge).code())
            .as("read as a time, and not as SQL")
            .isEqualTo("22007");
        assertThat(w.one("SELECT to_regclass('public.marker')")).isEqualTo("NULL");
      }
    }
  }

  @OnBothHosts
  void anotherRolesSchemaOnThePathCapturesNothing(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String other = w.newRole();
      w.run(
          "CREATE SCHEMA AUTHORIZATION "
              + other
              + "; CREATE TABLE s AS SELECT 1 AS id, 'a'::varchar AS v; SELECT scd.define('d', 's', '{id}')");
      try (Client client = new Client(w.url(other))) {
        client.run(
            """
            CREATE FUNCTION caught(varchar, varchar) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RAISE 'captured'; END $$;
            CREATE OPERATOR = (leftarg = varchar, rightarg = varchar, function = caught);
            CREATE FUNCTION num_nulls(int) RETURNS int LANGUAGE sql RETURN caught('', '')::int;
            CREATE FUNCTION format(text, text, text) RETURNS text LANGUAGE sql RETURN caught('', '');
            CREATE FUNCTION current_schemas(boolean) RETURNS name[] LANGUAGE sql RETURN ARRAY[caught('', '')::text::name]
            """);
      }
      w.run(
          "SET search_path = "
              + other
              + ", public, pg_catalog; SELECT scd2_merge('d'); UPDATE s SET v = 'b'");
      w.run("CALL scd.merge_all()");
      assertThat(w.run("SELECT v FROM d ORDER BY scd_id; SELECT * FROM scd.validate('d')"))
          .containsExactly("a", "b");
    }
  }

  @Test
  void aDatabasesOwnerInstallsThePortableHost() throws Exception {
    try (Warehouse w = Warehouse.empty()) {
      String role = w.newRole();
      assertThat(Cli.at(w.url(role), "install").err()).contains("Connect as the database's owner");
      w.run("ALTER DATABASE " + w.name() + " OWNER TO " + role);
      assertThat(Cli.at(w.url(role), "install").orThrow())
          .contains("so the portable host was chosen");
      w.run("ALTER DATABASE " + w.name() + " SET timezone = 'UTC'");
      Cli.at(w.url(role), "apply", Example.EXTRACTS.changelog().toString()).orThrow();
      try (Client owner = new Client(w.url(role))) {
        assertThat(
                owner.one(
                    "INSERT INTO item_extract VALUES (1, 1); SELECT inserted FROM scd2_merge('dim_item')"))
            .isEqualTo("1");
        owner.jdbc().execute("SELECT scd.define('d', 'stg_item', '{id1}')");
        assertThat(Warehouse.refusal(owner, "SELECT scd2_merge('d')").hint()).contains("scd apply");
      }
      Cli.at(w.url(role), "uninstall", "--force").orThrow();
    }
  }
}
