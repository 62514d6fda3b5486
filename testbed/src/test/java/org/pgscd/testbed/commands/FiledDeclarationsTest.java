package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.PgBouncer;
import org.pgscd.testbed.Warehouse;

/** On the portable host, scd.define from a plain SQL client. */
class FiledDeclarationsTest {
  private static final String SOURCE =
      "CREATE TABLE s AS SELECT 1 AS id, 'Oslo' AS city, 'a' AS tier";
  private static final String DEFINE = "SELECT scd.define('d', 's', '{id}', time_zone => 'UTC'%s)";

  private static void define(Client client, String options) throws SQLException {
    client.jdbc().execute(DEFINE.formatted(options));
  }

  @Test
  void waitsForApplyAndKeepsWhatWasInForce() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE)) {
      w.run(SOURCE);
      define(w, "");
      assertThat(Warehouse.refusal(w, "SELECT scd.merge('d')").hint())
          .isEqualTo("Run \"scd apply\" as role postgres.");
      assertThat(w.one("SELECT problem FROM scd.problems()"))
          .startsWith("has a declaration that waits");
      assertThat(w.scd("status", "--check").exitCode()).isEqualTo(1);
      w.scd("apply", "--dry-run").orThrow();
      assertThat(w.run("TABLE scd.dimension")).isEmpty();
      w.scd("apply").orThrow();
      define(w, "");
      assertThat(w.run("TABLE scd._filing")).isEmpty();
      assertThat(w.one("SELECT inserted FROM scd.merge('d')")).isEqualTo("1");

      define(w, ", overwrite => '{city}'");
      assertThat(Warehouse.refusal(w, "SELECT scd.merge('d')").code()).isEqualTo("55000");
      define(w, "");
      define(w, ", type => 1");
      Cli refused = w.scd("apply");
      assertThat(refused.exitCode()).isEqualTo(1);
      assertThat(refused.err()).contains("type of dimension d cannot change");
      assertThat(w.one("SELECT problem FROM scd.problems()"))
          .contains("was refused", "type of dimension d cannot change");
      assertThat(w.one("SELECT inserted FROM scd.merge('d')")).isEqualTo("0");
      define(w, "");
      assertThat(w.run("SELECT * FROM scd.problems()")).isEmpty();

      w.run("ALTER TABLE s ADD score int DEFAULT 1; UPDATE s SET city = 'Bern'");
      assertThat(w.one("SELECT inserted FROM scd.merge('d')")).isEqualTo("1");
      assertThat(w.one("SELECT problem FROM scd.problems()"))
          .startsWith("lacks new columns of its source: score.");
      w.scd("apply").orThrow();
      w.run("SELECT scd.merge('d')");
      assertThat(w.one("SELECT score FROM d WHERE is_current")).isEqualTo("1");
      assertThat(w.run("SELECT * FROM scd.problems()")).isEmpty();
    }
  }

  @Test
  void isCheckedAtOnceAndCarriedOutOnlyAsItsOwnRole() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE)) {
      String role = w.newRole();
      w.run(SOURCE + "; GRANT CREATE ON SCHEMA public TO " + role);
      try (Client other = new Client(w.url(role))) {
        assertThat(
                Warehouse.refusal(
                        other, "SELECT scd.define ('d', 's', '{ident}', time_zone => 'UTC')")
                    .code())
            .isEqualTo("42703");
        assertThat(
                Warehouse.refusal(
                        other, "SELECT scd.define ('d', 'none', '{id}', time_zone => 'UTC')")
                    .code())
            .isEqualTo("42P01");
        define(other, ", type => 1");
        w.scd("apply").orThrow();
        assertThat(w.run("TABLE scd.dimension")).isEmpty();

        // What a stranger has filed holds up no merge, and is refused in the end.
        w.run(DEFINE.formatted(""));
        assertThat(w.one("SELECT inserted FROM scd.merge('d')")).isEqualTo("1");
        assertThat(w.run("SELECT * FROM scd.problems()")).isEmpty();
        assertThat(Cli.at(w.url(role), "apply").err()).contains("must be owner");
        assertThat(
                Warehouse.refusal(
                        other, "UPDATE scd._filing SET filed_by = 'postgres', error = NULL")
                    .code())
            .isEqualTo("44000");
      }
    }
  }

  @Test
  void execWorksThroughAPoolerAndPassesSignalsOn(@TempDir Path folder) throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE);
        PgBouncer pooler = PgBouncer.before(Warehouse.server(), folder)) {
      w.run(SOURCE);
      Jar jar = Jar.copyTo(folder);
      String url = pooler.url(w.name());
      Process exec =
          jar.start(
              Map.of(),
              "exec",
              "--url",
              url,
              "--",
              "sh",
              "-c",
              "trap 'exit 42' TERM; echo $SCD_EXEC; while :; do sleep 0.1; done");
      assertThat(
              new BufferedReader(
                      new InputStreamReader(exec.getInputStream(), StandardCharsets.UTF_8))
                  .readLine())
          .isEqualTo("1");
      for (String options : List.of("", ", overwrite => '{tier}'", ", ignore => '{tier}'", "")) {
        define(w, options);
        w.run("SELECT scd._await_filing('public.d', true)");
      }
      assertThat(w.one("SELECT inserted FROM scd.merge('d')")).isEqualTo("1");
      exec.toHandle().destroy();
      assertThat(exec.waitFor()).isEqualTo(42);
      assertThat(jar.run("exec", "--url", url, "--", "no-such-program").exitCode()).isEqualTo(2);
    }
  }
}
