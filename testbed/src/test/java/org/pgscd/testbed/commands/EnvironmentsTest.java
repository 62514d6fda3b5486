package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** One changelog for several schemas of a database, which come and go. */
class EnvironmentsTest {
  private static final String DIMENSIONS = "SELECT dimension FROM scd.dimension ORDER BY 1";
  private static final String SOURCE =
      "CREATE SCHEMA dev; CREATE TABLE dev.s AS SELECT %d AS id, 'a' AS v";

  @TempDir Path folder;

  private String changelog(String dimension, String source) throws IOException {
    return Files.writeString(
            folder.resolve("log.yaml"),
            "databaseChangeLog: [{changeSet: {id: 1, author: a, runOnChange: true, changes: [{scdDimension: {dimension: '%s', source: %s, key: id, views: true}}]}}]"
                .formatted(dimension, source))
        .toString();
  }

  private static Cli applyFor(Warehouse w, String stage, String changelog, String log)
      throws IOException {
    return new Jar(Jar.BUILT)
        .run(
            Map.of("stage", stage), "apply", changelog, "--tracking-schema", log, "--url", w.url());
  }

  @OnBothHosts
  void aPropertyInANameGivesEachStageItsOwnDimension(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE SCHEMA prod; CREATE SCHEMA dev; CREATE SCHEMA qa; CREATE TABLE s (id int)");
      String changelog = changelog("${stage}.dim", "s");
      applyFor(w, "prod", changelog, "prod").orThrow();
      applyFor(w, "dev", changelog, "dev").orThrow();
      applyFor(w, "qa", changelog, "dev").orThrow();
      assertThat(w.run(DIMENSIONS)).containsExactly("dev.dim", "prod.dim", "qa.dim");

      assertThat(applyFor(w, "dev", changelog("${stage}.client", "s"), "dev").err())
          .contains("dev.client in place of dev.dim");
    }
  }

  @OnBothHosts
  void soDoesAPropertyInTheTablesNameOrAnotherSearchPath(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE TABLE s (id int); GRANT SELECT ON s TO PUBLIC");
      String changelog = changelog("dim_${stage}", "s");
      applyFor(w, "prod", changelog, "public").orThrow();
      applyFor(w, "dev", changelog, "public").orThrow();
      assertThat(w.run(DIMENSIONS)).containsExactly("dim_dev", "dim_prod");

      for (String role : List.of(w.newRole(), w.newRole())) {
        w.run("CREATE SCHEMA AUTHORIZATION " + role);
        Cli.at(w.url(role), "apply", changelog("dim", "s")).orThrow();
        assertThat(w.run(DIMENSIONS)).contains(role + ".dim");
      }
    }
  }

  @OnBothHosts
  void aDimensionWhoseSchemaWasDroppedStartsAnew(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String role = w.newRole();
      w.run("ALTER DATABASE " + w.name() + " OWNER TO " + role);
      String url = w.url(role);
      String changelog = changelog("dev.dim", "dev.s");
      try (Client owner = new Client(url)) {
        owner.run(SOURCE.formatted(0));
        Cli.at(url, "apply", changelog).orThrow();
        owner.run(
            "CREATE TABLE f AS SELECT id, now() + '1 day' AS at, NULL::bigint AS k FROM generate_series(0, 4) id; SELECT scd.link('f', 'dev.dim', '{id}', 'at', 'k')");
        int id = 0;
        for (String[] apply :
            new String[][] {
              {"apply"},
              {"apply", changelog},
              {"apply", changelog, "--tracking-schema=dev"},
              {"apply", changelog, "--tracking-schema=dev"}
            }) {
          owner.run("SELECT scd2_merge('dev.dim'); DROP SCHEMA dev CASCADE");
          Cli early = Cli.at(url, "apply");
          assertThat(early.orThrow()).endsWith("up to date: none\n");
          assertThat(early.err()).contains("dimension dev.dim is left out");

          owner.run(SOURCE.formatted(++id));
          assertThat(Cli.at(url, apply).orThrow()).endsWith("up to date: dev.dim\n");
          assertThat(owner.run("TABLE dev.dim")).isEmpty();
          assertThat(
                  owner.run(
                      "SELECT inserted FROM scd2_merge('dev.dim'); SELECT id FROM dev.dim_current"))
              .containsExactly("1", String.valueOf(id));
          Cli.at(url, "validate").orThrow();
          Cli.at(url, "refresh").orThrow();
          assertThat(owner.one("SELECT f.id FROM f JOIN dev.dim ON scd_id = k")).isEqualTo("" + id);
        }

        owner.run("ALTER TABLE dev.dim RENAME TO kept");
        assertThat(Cli.at(url, "apply").err())
            .contains("the table of dimension dev.dim does not exist", "renamedFrom");
        assertThat(owner.one("SELECT to_regclass('dev.dim')")).isEqualTo("NULL");

        owner.run("DROP SCHEMA dev CASCADE");
        owner.run(Cli.at(url, "apply").err().replaceFirst("(?s).*run: ", ""));
        assertThat(owner.run(DIMENSIONS)).isEmpty();
      }
    }
  }
}
