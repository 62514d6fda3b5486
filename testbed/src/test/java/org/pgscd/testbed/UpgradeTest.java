package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.installer.Host;
import org.pgscd.installer.Installation;

class UpgradeTest {
  private static final String WAITING =
      "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' HAVING count(*) = ";
  private static final String RELEASE =
      "SELECT version, (SELECT count(*) FROM pg_attribute WHERE attrelid = 'scd.run'::regclass AND attname = 'remark'), (SELECT locked FROM scd._changelog_lock) FROM scd.installation";

  private static Jar next;

  @BeforeAll
  static void buildTheNextRelease(@TempDir Path folder) throws IOException {
    next = NextRelease.build(folder);
  }

  @OnBothHosts
  void keepsEverythingAndNeverRunsOldCode(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client snapshot = w.connect()) {
      LateRow.prepare(w);
      String bi = w.newRole();
      w.run("SELECT scd.grant_merge('d', '" + bi + "')");

      assertThat(next.run("upgrade", "--dry-run", "--url", w.url()).orThrow())
          .contains("Would install pgscd 99.0.0", "ADD COLUMN remark");
      assertThat(w.one(RELEASE)).isEqualTo(Installation.ownVersion() + " | 0 | f");

      snapshot.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      assertThat(next.run("upgrade", "--url", w.url()).orThrow())
          .contains("Installed pgscd 99.0.0");
      assertThat(w.one(RELEASE)).isEqualTo("99.0.0 | 1 | f");
      assertThat(Warehouse.refusal(snapshot, "SELECT scd2_merge('d')").code()).isEqualTo("40001");

      if (host == Host.PLJAVA) {
        assertThat(Warehouse.refusal(w, "SELECT scd2_merge('d')").hint()).startsWith("Reconnect");
      } else {
        assertThat(w.one("SELECT scd.explain('d')")).contains(NextRelease.MARK);
      }
      try (Client granted = new Client(w.url(bi))) {
        assertThat(granted.one("SELECT scd.explain('d')")).contains(NextRelease.MARK);
        assertThat(granted.one("SELECT inserted FROM scd2_merge('d')")).isEqualTo("0");
      }
      LateRow.assertMerges(w.url());

      for (String command : List.of("install", "upgrade", "apply", "uninstall")) {
        Cli older = w.scd(command);
        assertThat(older.exitCode()).isEqualTo(1);
        assertThat(older.err()).contains("newer than this installer");
      }
    }
  }

  @OnBothHosts
  void survivesBeingKilledRunTwiceAndMergedThrough(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client merger = w.connect()) {
      FaultsTest.prepare(w);
      w.run("SELECT pg_advisory_lock(2)");
      Process killed = next.start(Map.of(), "upgrade", "--url", w.url());
      Warehouse.await(w, WAITING + 1);
      killed.destroyForcibly().waitFor();
      assertThat(w.one(RELEASE)).isEqualTo(Installation.ownVersion() + " | 0 | f");
      w.run("SELECT pg_advisory_unlock(2)");

      merger.run("BEGIN; SELECT scd2_merge('d')");
      Process first = next.start(Map.of(), "upgrade", "--url", w.url());
      Process second = next.start(Map.of(), "upgrade", "--url", w.url());
      Warehouse.await(w, WAITING + 2);
      merger.run("SELECT scd2_merge('d'); COMMIT");
      assertThat(Jar.finish(first).orThrow() + Jar.finish(second).orThrow())
          .containsOnlyOnce("Installed pgscd 99.0.0")
          .containsOnlyOnce("Up to date");
      assertThat(w.one(RELEASE)).isEqualTo("99.0.0 | 1 | f");
      assertThat(w.one("SELECT count(*) FROM d")).isEqualTo("200");
    }
  }
}
