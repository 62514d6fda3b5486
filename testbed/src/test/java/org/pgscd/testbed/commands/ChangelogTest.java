package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

class ChangelogTest {
  private static final String YAML =
      """
      databaseChangeLog:
        - changeSet:
            id: yaml
            author: größe
            runOnChange: true
            changes:
              - scdDimension:
                  dimension: from_yaml
                  source: s
                  key: [id]
                  minValidFrom: 1900-01-01
                  timeType: date
                  timeZone: America/Lima
                  pickTies: true
                  columns: {valid_from: größe, version: null}
      """;
  private static final String XML =
      """
      <?xml version="1.0" encoding="UTF-8"?>
      <databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog"
          xmlns:ext="http://www.liquibase.org/xml/ns/dbchangelog-ext" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://www.liquibase.org/xml/ns/dbchangelog http://www.liquibase.org/xml/ns/dbchangelog/dbchangelog-latest.xsd
            http://www.liquibase.org/xml/ns/dbchangelog-ext http://www.liquibase.org/xml/ns/dbchangelog/dbchangelog-ext.xsd">
        <changeSet id="xml" author="test">
          <ext:scdDimension dimension="from_xml" source="s" key="id" minValidFrom="1900-01-01" timeType="date"
              columns='{"valid_from": "größe", "version": null}'/>
        </changeSet>
      </databaseChangeLog>
      """;
  private static final String SQL =
      """
      --liquibase formatted sql
      --changeset test:sql
      SELECT scd.define('from_sql', 's', '{id}', min_valid_from => '1900-01-01', time_type => 'date',
                        columns => '{"valid_from": "größe", "version": null}');
      """;

  @TempDir Path folder;

  private Cli apply(Warehouse w, String name, String text) throws IOException {
    return w.scd(
        "apply",
        Files.writeString(
                Files.createDirectories(folder.resolve("my change logs")).resolve(name), text)
            .toString());
  }

  private static Warehouse withSource(Host host) throws SQLException {
    Warehouse w = Warehouse.on(host);
    w.run("CREATE TABLE s AS SELECT 1 AS id, 'a' AS v");
    return w;
  }

  @OnBothHosts
  void eachFormatAppliesAlsoAsWindowsSavesIt(Host host) throws Exception {
    try (Warehouse w = withSource(host)) {
      for (Map.Entry<String, String> format :
          Map.of("yaml", YAML, "xml", XML, "sql", SQL).entrySet()) {
        String name = "log." + format.getKey();
        String table = "from_" + format.getKey();
        assertThat(apply(w, name, "\uFEFF" + format.getValue().replace("\n", "\r\n")).orThrow())
            .isEqualTo(
                "Changesets run: " + format.getKey() + "\nDimensions up to date: " + table + "\n");
        assertThat(
                w.run(
                    "SELECT inserted FROM scd2_merge('%1$s'); SELECT größe, to_jsonb(d) ->> 'record_version' FROM %1$s d"
                        .formatted(table)))
            .containsExactly("1", "1900-01-01 | NULL");

        w.run("ALTER TABLE s ADD " + table + "_column int");
        assertThat(apply(w, name, format.getValue()).orThrow()).startsWith("Changesets run: none");
        assertThat(w.one("SELECT " + table + "_column FROM " + table)).isEqualTo("NULL");
      }
    }
  }

  @OnBothHosts
  void mistakesAreNamed(Host host) throws Exception {
    try (Warehouse w = withSource(host)) {
      Cli unknown = apply(w, "log.yaml", YAML.replace("pickTies", "pickTie"));
      assertThat(unknown.exitCode()).isEqualTo(1);
      assertThat(unknown.err())
          .contains("no attribute \"pickTie\"", "\"pickTies\"")
          .doesNotContain("Exception");
      assertThat(apply(w, "log.xml", XML.replace("timeType", "timetype")).err())
          .contains("no attribute \"timetype\"");
      assertThat(apply(w, "log.yaml", YAML.replace("source: s", "")).err())
          .contains("source is required");
      assertThat(apply(w, "log.yaml", YAML.replace("author: größe", "")).err())
          .contains("changeset yaml of log.yaml has no author");
      assertThat(apply(w, "log.yaml", YAML.replace("[id]", "idd")).err())
          .contains(
              "changeset yaml of log.yaml failed: column \"idd\"",
              "HINT: The nearest valid names are \"id\"");
      assertThat(apply(w, "log.sql", SQL.replace("{id}", "{idd}")).err())
          .contains("column \"idd\"");
      assertThat(w.scd("apply", "missing.yaml").exitCode()).isEqualTo(2);
      assertThat(w.run("TABLE scd.dimension; TABLE databasechangelog")).isEmpty();
    }
  }

  @OnBothHosts
  void aChangedDeclarationRunsAgainPastAStaleLock(Host host) throws Exception {
    try (Warehouse w = withSource(host)) {
      apply(w, "log.yaml", YAML).orThrow();
      w.run(
          "SELECT scd2_merge('from_yaml'); UPDATE databasechangeloglock SET locked = true, lockedby = 'killed#pgscd (127.0.0.1)'");
      Cli changed = apply(w, "log.yaml", YAML.replace("pickTies: true", "ignore: v"));
      assertThat(changed.orThrow()).startsWith("Changesets run: yaml");
      assertThat(changed.err())
          .startsWith("NOTICE: column \"v\" of dimension from_yaml is in ignore from now on");
    }
  }

  @OnBothHosts
  void sqlThatDoesNotRunDeclaresNothing(Host host) throws Exception {
    try (Warehouse w = withSource(host)) {
      String changelog =
          """
          --liquibase formatted sql
          --changeset test:sql runOnChange:true splitStatements:false stripComments:false
          -- SELECT scd.define('line', 's', '{id}');
          /* it's /* nested */ SELECT scd.define('block', 's', '{id}'), setval('x', 1); */
          COMMENT ON TABLE s IS $$it's from scd.define('text', 's')$$;
          DO $$ BEGIN
            -- PERFORM scd.define('body', 's', '{id}');
            PERFORM SCD.define(key => ARRAY['id'], source => 's', dimension => '"it''s"');
          END $$;
          """;
      Cli first = apply(w, "log.sql", changelog);
      assertThat(first.orThrow() + first.err())
          .isEqualTo("Changesets run: sql\nDimensions up to date: \"it's\"\n");

      String renamed = changelog.replace("it''s", "other") + "-- scd.define('\"it''s\"', 's')\n";
      assertThat(apply(w, "log.sql", renamed).err()).contains("other in place of \"it's\"");
      Path file = Files.writeString(folder.resolve("log.sql"), changelog + "SELECT 1;");
      assertThat(w.scd("apply", file.toString(), "--dry-run").orThrow())
          .contains("would run: sql")
          .doesNotContain("Not tried");
    }
  }

  @OnBothHosts
  void valuesAreTakenAsWrittenAndNotAsYamlReadsThem(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE TABLE s AS SELECT 1 AS no, 2 AS \"010\"");
      apply(
              w,
              "log.yaml",
              """
              databaseChangeLog:
                - property: {name: table, value: d}
                - changeSet:
                    id: 1
                    author: test
                    changes:
                      - scdDimension: &first
                          dimension: ${table}
                          source: s
                          key: [no, 010]
                          minValidFrom: 1900-01-01 00:00:00+02:00
                          maxValidTo: 9999-12-31 23:59:59.999999
                          timeZone: Asia/Tokyo
                      - scdDimension: {<<: *first, dimension: e, maxValidTo: 2049-12-31 23:59:59.9996}
              """)
          .orThrow();
      assertThat(
              w.run(
                  "SELECT key, min_valid_from, max_valid_to FROM scd.dimension ORDER BY dimension"))
          .containsExactly(
              "{no,010} | 1900-01-01 00:00:00+02:00 | 9999-12-31 23:59:59.999999",
              "{no,010} | 1900-01-01 00:00:00+02:00 | 2049-12-31 23:59:59.9996");
    }
  }

  @Test
  void aPathIsLookedForBesideTheChangelogAndInTheWorkingDirectory() throws Exception {
    for (String file : List.of("dw/changes/ours", "changes/theirs", "shared/common")) {
      Path script = folder.resolve(file + ".sql");
      Files.createDirectories(script.getParent());
      Files.writeString(script, "CREATE TABLE " + Path.of(file).getFileName() + " ()");
    }
    Files.writeString(
        folder.resolve("dw/all.yaml"),
        """
        databaseChangeLog:
          - includeAll: {path: changes/}
          - include: {file: shared/common.sql}
        """);
    try (Warehouse w = Warehouse.on(Host.PORTABLE)) {
      Jar jar = Jar.copyTo(folder);
      assertThat(jar.run("apply", "dw/all.yaml", "--url", w.url()).err())
          .contains("changes is both beside the changelog and in the", "write dw/changes.");
      Files.move(folder.resolve("changes"), folder.resolve("other"));
      jar.run("apply", "dw/all.yaml", "--url", w.url()).orThrow();
      assertThat(w.one("SELECT to_regclass('ours'), to_regclass('theirs'), to_regclass('common')"))
          .isEqualTo("ours | NULL | common");
    }
  }

  @Test
  void aChangelogThatIncludesItselfIsOneError() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE)) {
      for (String include :
          List.of(
              "include: {file: log.yaml}",
              "include: {file: ./log.yaml, relativeToChangelogFile: true}")) {
        Cli refused = apply(w, "log.yaml", "databaseChangeLog:\n  - " + include);
        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(refused.err()).contains("includes itself").hasLineCount(2);
      }
    }
  }

  @Test
  void aNoBreakSpaceIsNamed() throws Exception {
    try (Warehouse w = withSource(Host.PORTABLE)) {
      assertThat(apply(w, "log.yaml", YAML.replace("id: yaml", "id:\u00A0yaml")).err())
          .contains("Line 3 has a no-break space");
    }
  }

  @OnBothHosts
  void anEditedChangesetRunsUnderAPublicationOfAllTables(Host host) throws Exception {
    try (Warehouse w = withSource(host)) {
      w.run("CREATE PUBLICATION everything FOR ALL TABLES");
      apply(w, "log.yaml", YAML).orThrow();
      // As the previous release, or another Liquibase, leaves it.
      w.run("ALTER TABLE databasechangelog REPLICA IDENTITY DEFAULT");
      assertThat(apply(w, "log.yaml", YAML.replace("pickTies: true", "pickTies: false")).orThrow())
          .startsWith("Changesets run: yaml");
    }
  }

  @OnBothHosts
  void sqlOutsideATransactionDeclaresToo(Host host) throws Exception {
    try (Warehouse w = withSource(host)) {
      apply(w, "log.sql", SQL.replace("test:sql", "test:sql runInTransaction:false")).orThrow();
      assertThat(w.one("SELECT inserted FROM scd2_merge('from_sql')")).isEqualTo("1");
    }
  }

  @OnBothHosts
  void mapsKeepTheirJsonValuesAndListsTheirSpelling(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {

      w.run(
          "CREATE TABLE s (id int, zip text, land text, vip boolean, tags jsonb, op text, lsn bigint, at date)");
      apply(
              w,
              "log.yaml",
              """
              databaseChangeLog:
                - changeSet:
                    id: 1
                    author: test
                    changes:
                      - scdDimension:
                          dimension: feed
                          source: s
                          key: id
                          effectiveAt: at
                          sequence: [lsn]
                          deleted: op
                          deletedWhen: [d, 01]
                          unchanged: {zip: null, vip: false}
                          incrementalBy: lsn
                          retain: 90 days
                          undoFor: 0
                          maxChangePercent: 12.5
                          maxFuture: 1 day
                      - scdDimension:
                          dimension: extracts
                          source: s
                          key: id
                          onMissing: close
                          missingWithin: land
                          unknownMember: {id: -1, zip: 00123, land: NO, vip: true, tags: [a], at: 1900-01-01}
              """)
          .orThrow();
      assertThat(
              w.run(
                  """
                  SELECT sequence, deleted_when, unchanged, incremental_by, retain, undo_for, max_change_percent, max_future
                  FROM scd.dimension WHERE dimension = 'feed';
                  SELECT missing_within, unknown_member FROM scd.dimension WHERE dimension = 'extracts'
                  """))
          .containsExactly(
              "{lsn} | {d,01} | {\"vip\": false, \"zip\": null} | lsn | 90 days | 00:00:00 | 12.5 | 1 day",
              "{land} | {\"at\": \"1900-01-01\", \"id\": -1, \"vip\": true, \"zip\": \"00123\", \"land\": \"NO\", \"tags\": [\"a\"]}");
    }
  }
}
