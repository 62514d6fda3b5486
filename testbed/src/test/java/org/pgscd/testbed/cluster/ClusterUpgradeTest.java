package org.pgscd.testbed.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PreviousRelease;

class ClusterUpgradeTest {
  private static final String ROWS = "SELECT d::text FROM dim d ORDER BY id, valid_from, scd_id";

  /** Release 2 has no corrections, so there this follows the upgrade. */
  private static final String CORRECT =
      "SELECT scd.correct('dim', '{\"id\": 2}', '2024-01-02', '{\"v\": \"right\"}')";

  @OnBothHosts
  void aDistributedDimensionOfRelease3GoesOn(Host host, @TempDir Path folder) throws Exception {
    goesOn(PreviousRelease.THIRD, host, folder);
  }

  @OnBothHosts
  void aDistributedDimensionOfRelease2GoesOn(Host host, @TempDir Path folder) throws Exception {
    goesOn(PreviousRelease.SECOND, host, folder);
  }

  private static void goesOn(PreviousRelease release, Host host, Path folder) throws Exception {
    String url;
    List<String> rows;
    String badRun;
    try (Distributed old = Distributed.of(release, host)) {
      url = old.url();
      old.run("CREATE TABLE stg (id int, v text, at timestamp, position bigint)");
      old.run("SELECT create_distributed_table('stg', 'id')");
      Path changelog =
          Files.writeString(
              folder.resolve("dim.sql"),
              "--liquibase formatted sql\n--changeset test:dim\nSELECT scd.define('dim', 'stg', '{id}', effective_at => 'at', sequence => '{position}', distribute_by => 'id');\n");
      release.jar().run("apply", changelog.toString(), "--url", url).orThrow();
      load(old, "A", 1);
      load(old, "A", 3);
      badRun = load(old, "bad", 5);
      if (release == PreviousRelease.THIRD) {
        old.run(CORRECT);
      }
      old.run("SELECT scd.erase('dim', '{\"id\": 3}')");
      rows = old.run(ROWS);
    }

    assertThat(Cli.at(url, "upgrade").orThrow())
        .contains("in place of " + release.version)
        .doesNotContain("Dimension");

    try (Client now = new Client(url)) {
      assertThat(now.run(ROWS)).isEqualTo(rows);
      if (release == PreviousRelease.SECOND) {
        now.run(CORRECT);
      }
      now.run("SELECT scd.undo('dim', " + badRun + ")");
      load(now, "B", 2);
      assertThat(
              now.run(
                  "SELECT id, string_agg(coalesce(v, '-'), ' ' ORDER BY valid_from) FROM dim WHERE id IN (1, 2, 20) AND valid_from < valid_to GROUP BY id ORDER BY id"))
          .containsExactly("1 | A B A", "2 | right B right", "20 | A B A");
      assertThat(now.run("SELECT DISTINCT v FROM dim WHERE id = 3")).containsExactly("NULL");
      assertThat(now.run("SELECT * FROM scd.validate('dim')")).isEmpty();
    }
  }

  /** Returns the run. */
  private static String load(Client client, String value, int day) throws SQLException {
    client.run("TRUNCATE stg");
    client.run(
        "INSERT INTO stg SELECT id, '%1$s', '2024-01-0%2$s', %2$s FROM generate_series(1, 20) id"
            .formatted(value, day));
    return client.one("SELECT run_id FROM scd2_merge('dim')");
  }
}
