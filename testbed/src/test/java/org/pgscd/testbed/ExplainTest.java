package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.installer.Host;

class ExplainTest {
  private static final String SOURCE =
      "CREATE TABLE s (id int, name text, city text, at timestamp, loaded timestamp, gone boolean)";

  private static final Map<String, String> DECLARATIONS =
      Map.of(
          "plain",
          "track => '{name,city}'",
          "extracts",
          "track => '{name,city}', on_missing => 'close'",
          "events",
          "track => '{city}', overwrite => '{name}', effective_at => 'at'",
          "soft_deletes",
          "effective_at => 'at', loaded_at => 'loaded', deleted => 'gone', type => 1");

  /** A difference is a change of the merge's SQL. With -Dscd.rewrite the files are written. */
  @OnBothHosts
  void plansAreTheCheckedInOnes(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(SOURCE);
      for (Map.Entry<String, String> declared : DECLARATIONS.entrySet()) {
        String name = declared.getKey();
        w.run("SELECT scd.define('" + name + "', 's', '{id}', " + declared.getValue() + ")");
        String plan = w.one("SELECT scd.explain('" + name + "')") + "\n";
        Path golden = Testbed.file("testbed/src/test/plans/" + name + ".psql");
        if (Boolean.getBoolean("scd.rewrite")) {
          Files.writeString(golden, plan);
        }
        assertThat(plan).as(name).isEqualTo(Files.readString(golden));
      }
    }
  }

  @OnBothHosts
  void thePlainestPlanIsShortAndRunsInPsql(Host host, @TempDir Path folder) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(
          "CREATE TABLE s (id int, name text, city text); INSERT INTO s VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', 'Bern')");
      w.run("SELECT scd.define('d', 's', '{id}')");
      w.run("SELECT scd2_merge('d')");
      String plan = w.one("SELECT scd.explain('d')");
      assertThat(plan.lines()).hasSizeLessThan(400);

      Path script = Files.writeString(folder.resolve("merge.psql"), plan);
      for (String change :
          List.of(
              "UPDATE s SET city = 'Rome' WHERE id = 1",
              "UPDATE s SET city = 'Riga' WHERE id = 2; INSERT INTO s TABLE s")) {
        w.run(change);
        Dumps.run("psql", "-X1", "-v", "ON_ERROR_STOP=1", "-f", script.toString(), w.url());
      }
      assertThat(w.run("SELECT id, city, is_current FROM d ORDER BY id, valid_from"))
          .containsExactly("1 | Oslo | f", "1 | Rome | t", "2 | Bern | f", "2 | Riga | t");
    }
  }
}
