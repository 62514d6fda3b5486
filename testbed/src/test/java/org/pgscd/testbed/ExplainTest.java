package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.pgscd.installer.Host;

class ExplainTest {
  private static final String SOURCE =
      "CREATE TABLE s (id int, name text, city text, at timestamp, loaded timestamp, gone boolean)";

  private static final Map<String, String> DECLARATIONS =
      Map.of(
          "extracts", "track => '{name,city}', on_missing => 'close'",
          "events", "track => '{city}', overwrite => '{name}', effective_at => 'at'",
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
}
