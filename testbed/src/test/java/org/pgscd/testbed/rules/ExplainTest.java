package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.Warehouse;

class ExplainTest {
  private static final String SOURCE =
      "CREATE TABLE s (id int, name text, city text, at timestamp, loaded timestamp, gone boolean)";

  /** A difference is a change of the merge's SQL. With -Dscd.rewrite the file is written. */
  @OnBothHosts
  void thePlanIsTheCheckedInOne(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(SOURCE);
      w.run("SELECT scd.define('plain', 's', '{id}', track => '{name,city}')");
      String plan = w.one("SELECT scd.explain('plain')") + "\n";
      Path pinned = Testbed.file("testbed/src/test/plans/plain.psql");
      if (Boolean.getBoolean("scd.rewrite")) {
        Files.writeString(pinned, plan);
      }
      assertThat(plan).isEqualTo(Files.readString(pinned));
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
