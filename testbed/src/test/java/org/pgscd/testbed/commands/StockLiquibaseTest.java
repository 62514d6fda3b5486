package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** A changelog means the same to Liquibase's own command line as to "scd apply". */
class StockLiquibaseTest {
  private static final String MASTER = "db/master.yaml";
  private static final String DECLARE = "{scdDimension: {dimension: d, source: s, key: id%s}}";
  private static final String LINK =
      "{scdFact: {table: f, links: [{dimension: d, key: id, surrogate: k, occurredAt: at%s}]}}";
  private static final String SEEDS = "SELECT id FROM s ORDER BY 1";

  @TempDir Path folder;

  private static Warehouse withTables(Host host) throws SQLException {
    Warehouse w = Warehouse.on(host);
    w.run("CREATE TABLE s (id int, v text); CREATE TABLE f (id int, at date, k bigint)");
    return w;
  }

  private static String changeSet(String id, String... changes) {
    return "{changeSet: {id: %s, author: a, changes: [%s]}}"
        .formatted(id, String.join(", ", changes));
  }

  private static String editable(String changeSet) {
    return changeSet.replace("author: a", "author: a, runOnChange: true");
  }

  private static String seed(int id) {
    return changeSet("seed" + id, "{sql: 'INSERT INTO s VALUES (" + id + ")'}");
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    Files.writeString(folder.resolve(file), text);
  }

  private void changelog(String file, String... entries) throws IOException {
    write(file, "databaseChangeLog: [" + String.join(",\n", entries) + "]");
  }

  /** Its files have a changeset of each format, and are included in each way. */
  private void project(String... more) throws IOException {
    write("db/changes/2.sql", "INSERT INTO s VALUES (2)");
    write("shared/3.sql", "--liquibase formatted sql\n--changeset a:3\nINSERT INTO s VALUES (3);");
    changelog(
        MASTER,
        Stream.concat(
                Stream.of(
                    seed(1),
                    "{includeAll: {path: changes, relativeToChangelogFile: true}}",
                    "{include: {file: ../shared/3.sql, relativeToChangelogFile: true}}"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private Cli applyFrom(Warehouse w, String workingDirectory, String file) throws IOException {
    return new Jar(Jar.BUILT)
        .runIn(
            Files.createDirectories(folder.resolve(workingDirectory)),
            "apply",
            folder.resolve(file).toString(),
            "--url",
            w.url());
  }

  @OnBothHosts
  void whatLiquibaseRanIsNotRunAgainFromAnyFolder(Host host) throws Exception {
    try (Warehouse w = withTables(host)) {
      changelog("db/star.yaml", changeSet("star", DECLARE.formatted(""), LINK.formatted("")));
      String star = "{include: {file: db/star.yaml}}";
      project(star);
      StockLiquibase liquibase = StockLiquibase.withExtension(w, folder);
      liquibase.run(MASTER, "update").orThrow();
      for (String from : new String[] {"", "db", "elsewhere"}) {
        assertThat(applyFrom(w, from, MASTER).orThrow())
            .isEqualTo("Changesets run: none\nDimensions up to date: d\n");
      }

      project(star, seed(4));
      write("db/changes/5.sql", "INSERT INTO s VALUES (5)");
      applyFrom(w, "db", MASTER).orThrow();
      assertThat(w.run("SELECT DISTINCT filename FROM databasechangelog"))
          .containsExactlyInAnyOrder(
              MASTER, "db/changes/2.sql", "db/changes/5.sql", "db/star.yaml", "shared/3.sql");
      liquibase.run(MASTER, "update").orThrow();
      assertThat(w.run(SEEDS)).containsExactly("1", "2", "3", "4", "5");
    }
  }

  @OnBothHosts
  void whatApplyRanIsKnownToLiquibaseEvenWithoutTheExtension(Host host) throws Exception {
    try (Warehouse w = withTables(host)) {
      project();
      applyFrom(w, "", MASTER).orThrow();
      StockLiquibase.alone(w, folder).run(MASTER, "update").orThrow();
      assertThat(w.run(SEEDS)).containsExactly("1", "2", "3");
    }
  }

  @OnBothHosts
  void whatAnEarlierReleaseLoggedUnderTheBareNameIsNotRunAgain(Host host) throws Exception {
    Warehouse.require(host);
    try (Warehouse w = Warehouse.empty()) {
      Jar old = PreviousRelease.SECOND.jar();
      old.run("install", "--host", host.toString(), "--url", w.url()).orThrow();
      w.run("CREATE TABLE s (id int, v text)");
      project(editable(changeSet("d", DECLARE.formatted(""))));
      old.runIn(folder, "apply", MASTER, "--url", w.url()).orThrow();
      w.scd("upgrade").orThrow();

      assertThat(applyFrom(w, "", MASTER).orThrow()).startsWith("Changesets run: none");
      project(editable(changeSet("d", DECLARE.formatted(", ignore: v"))), seed(4));
      StockLiquibase.withExtension(w, folder).run(MASTER, "update").orThrow();
      assertThat(w.run(SEEDS)).containsExactly("1", "2", "3", "4");
      assertThat(
              w.run("SELECT filename, exectype FROM databasechangelog WHERE id IN ('d', 'seed4')"))
          .containsExactlyInAnyOrder("master.yaml | RERAN", "master.yaml | EXECUTED");
    }
  }

  @Test
  void filesOfOneNameAreToldApartAndAMovedOneIsRefused() throws Exception {
    try (Warehouse w = withTables(Host.PORTABLE)) {
      changelog("log.yaml", seed(1));
      changelog("a/log.yaml", seed(2).replace("seed2", "seed1"));
      applyFrom(w, "", "log.yaml").orThrow();
      StockLiquibase.withExtension(w, folder).run("a/log.yaml", "update").orThrow();
      changelog("b/log.yaml", seed(3).replace("seed3", "seed1"));
      applyFrom(w, "", "b/log.yaml").orThrow();

      Files.move(folder.resolve("a"), folder.resolve("c"));
      String refusal = applyFrom(w, "", "c/log.yaml").err();
      assertThat(refusal).contains("has already run as part of a/log.yaml");
      w.run(refusal.replaceFirst("(?s).*run: ", ""));
      applyFrom(w, "", "c/log.yaml").orThrow();
      assertThat(w.run(SEEDS)).containsExactly("1", "2", "3");
    }
  }

  @OnBothHosts
  void aScriptWorksInPsqlOrIsRefused(Host host) throws Exception {
    try (Warehouse w = withTables(host)) {
      changelog(MASTER, seed(1), changeSet("star", DECLARE.formatted(""), LINK.formatted("")));
      Path script = folder.resolve("update.sql");
      StockLiquibase liquibase = StockLiquibase.withExtension(w, folder);
      Cli written = liquibase.run(MASTER, "--output-file=" + script, "update-sql");
      if (host == Host.PORTABLE) {
        assertThat(written.exitCode()).isEqualTo(1);
        assertThat(written.out()).contains("a SQL script cannot declare", "--dry-run");
        assertThat(script).content().doesNotContain("INSERT INTO s", "seed1");
        write("plain.sql", "SELECT scd.define('d', 's', '{id}')");
        assertThat(liquibase.run("plain.sql", "update-sql").out())
            .contains("a SQL script cannot declare");
        return;
      }
      written.orThrow();
      assertThat(w.run("TABLE scd.dimension")).isEmpty();
      Dumps.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", script.toString(), w.url());
      assertThat(w.one("SELECT inserted, surrogate FROM scd2_merge('d'), scd.fact"))
          .isEqualTo("1 | k");
      assertThat(applyFrom(w, "", MASTER).orThrow()).startsWith("Changesets run: none");
    }
  }

  @OnBothHosts
  void aRollbackBringsBackTheEarlierDeclaration(Host host) throws Exception {
    try (Warehouse w = withTables(host)) {
      changelog("db/first.yaml", changeSet("first", DECLARE.formatted(""), LINK.formatted("")));
      changelog(
          MASTER,
          seed(1),
          "{include: {file: db/first.yaml}}",
          changeSet(
              "second",
              DECLARE.formatted(", ignore: v").replace(" d,", " public.d,"),
              LINK.formatted(", infer: true")));
      applyFrom(w, "db", MASTER).orThrow();
      String state = "SELECT ignore, infer FROM scd.dimension, scd.fact";
      assertThat(w.one(state)).isEqualTo("{v} | t");

      StockLiquibase liquibase = StockLiquibase.withExtension(w, folder);
      liquibase.run(MASTER, "rollback-count", "--count=1").orThrow();
      assertThat(w.one(state)).isEqualTo("NULL | f");
      assertThat(w.one("SELECT inserted FROM scd2_merge('d')")).isEqualTo("1");

      liquibase.run(MASTER, "rollback-count", "--count=1").orThrow();
      assertThat(
              w.run(
                  "TABLE scd.dimension; TABLE scd.fact; SELECT id FROM d; SELECT id FROM databasechangelog"))
          .containsExactly("1", "seed1");
    }
  }

  @OnBothHosts
  void aRollbackThatCannotKnowTheEarlierDeclarationIsRefused(Host host) throws Exception {
    try (Warehouse w = withTables(host)) {
      StockLiquibase liquibase = StockLiquibase.withExtension(w, folder);
      w.run("SELECT scd.define('d', 's', '{id}')");
      String edited = editable(changeSet("1", DECLARE.formatted(", undoFor: 2 days")));
      String plain = changeSet("2", "{sql: \"SELECT scd.define('d', 's', '{id}')\"}");
      String[][] cases = {
        {"declared before it", edited.replace("2 days", "1 day")},
        {"run more than once", edited},
        {"plain SQL", edited, plain, changeSet("3", DECLARE.formatted(""))},
        {
          "it has renamedFrom",
          changeSet(
              "4", DECLARE.formatted(", renamedFrom: d").replace("dimension: d", "dimension: e"))
        }
      };
      for (String[] refused : cases) {
        changelog(MASTER, Stream.of(refused).skip(1).toArray(String[]::new));
        applyFrom(w, "", MASTER).orThrow();
        String state = "TABLE scd.dimension; SELECT count(*) FROM databasechangelog";
        var before = w.run(state);
        assertThat(liquibase.run(MASTER, "rollback-count", "--count=1").out())
            .contains("cannot be rolled back", refused[0], "rollback block");
        assertThat(w.run(state)).hasSize(2).isEqualTo(before);
      }

      String block = "rollback: [" + DECLARE.formatted(", renamedFrom: e") + "], changes:";
      changelog(MASTER, cases[3][1].replace("changes:", block));
      liquibase.run(MASTER, "rollback-count", "--count=1").orThrow();
      assertThat(w.one("SELECT dimension FROM scd.dimension")).isEqualTo("d");
    }
  }

  @OnBothHosts
  void aNewNameIsRefusedAsByApply(Host host) throws Exception {
    try (Warehouse w = withTables(host)) {
      String star = editable(changeSet("star", DECLARE.formatted(""), LINK.formatted("")));
      changelog(MASTER, star);
      StockLiquibase liquibase = StockLiquibase.withExtension(w, folder);
      liquibase.run(MASTER, "update").orThrow();

      w.run("CREATE VIEW other AS TABLE s");
      String renamed = star.replace("dimension: d", "dimension: e").replace(": s,", ": other,");
      changelog(MASTER, seed(1), renamed);
      String[] refusal = {"now declares dimension e in place of d", "add renamedFrom: d"};
      assertThat(liquibase.run(MASTER, "update").out()).contains(refusal);
      assertThat(applyFrom(w, "db", MASTER).err()).contains(refusal);
      assertThat(w.run(SEEDS + "; SELECT dimension FROM scd.fact")).containsExactly("d");

      changelog(MASTER, renamed.replace("source:", "renamedFrom: d, source:"));
      liquibase.run(MASTER, "update").orThrow();
      assertThat(w.run("SELECT dimension FROM scd.dimension")).containsExactly("e");
    }
  }
}
