package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** What "scd apply" says before it runs, and when the database has moved on without it. */
class ApplyPlansTest {
  private static final String FIRST =
      """
      --liquibase formatted sql
      --changeset test:source
      CREATE TABLE s AS SELECT 1 AS id, 'a' AS v;
      --changeset test:declare
      SELECT scd.define('d', 's', '{id}');
      """;
  private static final String RELATIONS =
      "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace";

  @TempDir Path folder;

  private Cli apply(Warehouse w, String text, String... options) throws IOException {
    Path changelog = Files.writeString(folder.resolve("log.sql"), text);
    return w.scd(
        Stream.concat(Stream.of("apply", changelog.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  @OnBothHosts
  void aDryRunForetellsAndLeavesNothing(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      assertThat(apply(w, FIRST, "--dry-run").orThrow())
          .contains("would run: source, declare\n", "a table that is created", "(scd_id, id, v, ");
      assertThat(w.run(RELATIONS)).isEmpty();
      apply(w, FIRST).orThrow();

      String second =
          FIRST
              + """
              --changeset test:index runInTransaction:false
              CREATE INDEX CONCURRENTLY ON s (id);
              --changeset test:widen
              ALTER TABLE s ADD w int;
              SELECT scd.define('d', 's', '{id}', undo_for => '7 days');
              """;
      assertThat(apply(w, second, "--dry-run").orThrow())
          .isEqualTo(
              """
              Changesets that would run: index, widen
              Not tried, since a rollback cannot take them back: index
              d:
                option undo_for: 30 days → 7 days
                column w: none → integer
              A dry run: nothing was changed.
              """);
      assertThat(
              apply(w, FIRST + "--changeset test:sly\nCREATE TABLE sly (); END;\n", "--dry-run")
                  .err())
          .contains("a dry run cannot commit");
      assertThat(w.run(RELATIONS)).doesNotContain("sly", "s_id_idx");

      w.run("ALTER TABLE s ADD x date");
      assertThat(w.scd("apply", "--dry-run").orThrow()).contains("column x: none → date");
      assertThat(w.run("SELECT attname FROM pg_attribute WHERE attrelid = 'd'::regclass"))
          .doesNotContain("w", "x");
      assertThat(apply(w, second).orThrow()).startsWith("Changesets run: index, widen\n");
    }
  }

  @OnBothHosts
  void aRenamedColumnIsFollowedAndAnUndefinedDimensionIsNamed(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      apply(w, FIRST).orThrow();
      w.run("SELECT scd.define('other', 's', '{id}')");
      String renaming =
          FIRST
              + """
              --changeset test:rename
              ALTER TABLE s RENAME v TO label;
              SELECT scd.rename_column(dimension, 'v', 'label') FROM scd.dimension;
              """;
      assertThat(apply(w, renaming).orThrow()).endsWith("up to date: d, other\n");
      assertThat(w.run("SELECT inserted FROM scd2_merge('other'); SELECT label FROM other"))
          .containsExactly("1", "a");

      w.run("SELECT scd.undefine('d')");
      Cli stale = apply(w, renaming);
      assertThat(stale.orThrow()).endsWith("Not declared: d\n");
      assertThat(stale.err())
          .contains("dimension d is not declared", "declare it in a new changeset");
      String again = renaming + "--changeset test:again\nSELECT scd.define('d', 's', '{id}');\n";
      assertThat(apply(w, again).orThrow()).endsWith("up to date: d\n");
      Cli meant = apply(w, again + "--changeset test:retire\nSELECT scd.undefine('d');\n");
      assertThat(meant.orThrow() + meant.err()).doesNotContainIgnoringCase("not declared");
      assertThat(w.scd("uninstall", "--force").orThrow()).contains("_scd_other", "_scdlog_other");
    }
  }
}
