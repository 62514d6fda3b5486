package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * One changelog for old and new databases, and the hints of changes that cannot be made in place.
 */
class RenamingTest {
  private static final String SOURCE =
      "CREATE TABLE s AS SELECT 1 AS id, 'Lyon' AS %s, date '2024-01-01' AS at, date '2024-01-01' AS since";
  private static final String ROWS = "SELECT scd_id, city FROM dw.client ORDER BY 1";

  @TempDir Path folder;

  private Cli apply(Warehouse w, String id, String attributes) throws IOException {
    String changelog =
        "databaseChangeLog: [{changeSet: {id: %s, author: a, runOnChange: true, changes: [{scdDimension: {source: s, key: id, %s}}]}}]";
    return w.scd(
        "apply",
        Files.writeString(folder.resolve("dimensions.yaml"), changelog.formatted(id, attributes))
            .toString());
  }

  @OnBothHosts
  void oneChangelogBringsAnOldDatabaseForwardAndBuildsANewOne(Host host) throws Exception {
    String renamed =
        "dimension: dw.client, track: city, renamedFrom: customer, renamedColumns: {town: city}";
    try (Warehouse old = Warehouse.on(host);
        Warehouse fresh = Warehouse.on(host)) {
      old.run("CREATE SCHEMA dw; " + SOURCE.formatted("town"));
      apply(old, "1", "dimension: customer, track: town").orThrow();
      String merger = old.newRole();
      old.run("SELECT scd2_merge('customer'), scd.grant_merge('customer', '" + merger + "')");
      old.run(
          "UPDATE s SET town = 'Nice'; SELECT scd2_merge('customer'); ALTER TABLE s RENAME town TO city");

      assertThat(apply(old, "1", "dimension: dw.client, track: city").err())
          .contains("renamedFrom: customer");
      assertThat(apply(old, "2", "dimension: dw.client, track: city").err())
          .contains("renamedFrom: customer");
      assertThat(apply(old, "1", "dimension: customer, track: city").err())
          .contains("renamedColumns");
      assertThat(old.run("SELECT dimension, track FROM scd.dimension"))
          .containsExactly("customer | {town}");

      assertThat(apply(old, "1", renamed).err()).isEmpty();
      assertThat(apply(old, "2", renamed).err()).isEmpty();
      assertThat(old.run(ROWS)).containsExactly("1 | Lyon", "2 | Nice");
      old.run("SELECT scd.undo('dw.client', 2, remove => true); UPDATE s SET city = 'Pau'");
      Cli.at(old.url(merger), "merge", "dw.client").orThrow();
      assertThat(old.run(ROWS)).containsExactly("1 | Lyon", "3 | Pau");

      fresh.run("CREATE SCHEMA dw; " + SOURCE.formatted("city"));
      apply(fresh, "1", renamed).orThrow();
      fresh.scd("merge").orThrow();
      assertThat(fresh.run(ROWS)).containsExactly("1 | Lyon");
    }
  }

  @OnBothHosts
  void anOwnerWhoIsNoSuperuserRenamesWhileAMergeRuns(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String role = w.newRole();
      w.run("GRANT CREATE ON SCHEMA public TO " + role);
      try (Client owner = new Client(w.url(role));
          Client loader = new Client(w.url(role))) {
        owner.run(
            SOURCE.formatted("city")
                + "; SELECT scd.define('a', 's', '{id}', type => 1, on_bad_row => 'reject')");
        owner.run("INSERT INTO s DEFAULT VALUES");
        loader.run("BEGIN; SELECT scd1_merge('a')");
        FutureTask<List<String>> rename =
            new FutureTask<>(
                () ->
                    owner.run(
                        "SELECT scd.define('b', 's', '{id}', on_bad_row => 'reject', renamed_from => 'a')"));
        new Thread(rename).start();
        Warehouse.await(
            w,
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
        loader.run("COMMIT");
        rename.get();
        assertThat(
                owner.run(
                    "SELECT city, record_version, r.dimension, j.dimension FROM b, scd.run r, scd.reject j"))
            .containsExactly("Lyon | 1 | b | b");
      }
    }
  }

  @OnBothHosts
  void theStepsInAHintWorkAsWritten(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(SOURCE.formatted("city"));
      String options = "dimension: d, track: city, ";
      apply(w, "1", options + "effectiveAt: at").orThrow();
      w.run("SELECT scd2_merge('d')");
      int versions = 1;
      for (String change :
          List.of(
              "effectiveAt: since",
              "effectiveAt: since, maxValidTo: none",
              "effectiveAt: since, maxValidTo: none, endGap: 1 day",
              "effectiveAt: since, maxValidTo: infinity",
              "effectiveAt: since, timeZone: Asia/Tokyo",
              "onMissing: close")) {
        Cli refused = apply(w, "1", options + change);
        assertThat(refused.err()).as(change).contains("cannot change");
        w.run(refused.err().replaceFirst("(?s).*HINT: Run: (.*;) Then declare.*", "$1"));
        apply(w, "1", options + change).orThrow();
        w.run("UPDATE s SET city = city || '!', since = since + 7; SELECT scd2_merge('d')");
        assertThat(w.one("SELECT count(*), max(scd_id) FROM d"))
            .as(change)
            .isEqualTo(++versions + " | " + versions);
        w.scd("validate").orThrow();
      }
    }
  }

  @OnBothHosts
  void onCitusARenameWorksAndTheOtherChangesAreRefusedByName(Host host) throws Exception {
    try (Distributed cluster = Distributed.on(host, 4)) {
      cluster.run("CREATE SCHEMA dw; CREATE TABLE s (id int, town text, at date)");
      cluster.run("SELECT scd.define('a', 's', '{id}', type => 1, track => '{town}')");
      cluster.run("INSERT INTO s VALUES (1, 'Lyon', '2024-01-01'), (2, 'Nice', '2024-01-01')");
      cluster.run("SELECT scd1_merge('a')");
      cluster.run("ALTER TABLE s RENAME town TO city");
      cluster.run(
          "SELECT scd.define('dw.b', 's', '{id}', type => 1, effective_at => 'at', renamed_from => 'a', renamed_columns => '{\"town\": \"city\"}')");
      cluster.run("UPDATE s SET city = 'Pau' WHERE id = 2");
      cluster.run("SELECT scd1_merge('dw.b')");
      assertThat(cluster.run("SELECT city FROM dw.b ORDER BY id")).containsExactly("Lyon", "Pau");
      for (String options : List.of("'{id}'", "'{id,city}', type => 1")) {
        assertThat(
                Warehouse.refusal(
                        cluster,
                        "SELECT scd.define('dw.b', 's', " + options + ", effective_at => 'at')")
                    .message())
            .startsWith("distributed dimension dw.b cannot");
      }
    }
  }
}
