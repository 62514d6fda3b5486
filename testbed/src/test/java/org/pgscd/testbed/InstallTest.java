package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.installer.Host;
import org.pgscd.testbed.server.Binaries;

class InstallTest {

  @OnBothHosts
  void aDryRunChangesNothingAndARepeatNothingMore(Host host) throws Exception {
    Warehouse.require(host);
    try (Warehouse w = Warehouse.empty()) {
      assertThat(w.scd("doctor").exitCode()).isEqualTo(1);
      assertThat(w.scd("upgrade").err()).contains("Run \"scd install\"");
      assertThat(w.scd("install", "--host", host.toString(), "--dry-run").orThrow())
          .contains("CREATE TABLE scd.run", "FUNCTION public.scd2_merge");
      assertThat(w.one("SELECT to_regnamespace('scd'), to_regnamespace('sqlj')"))
          .isEqualTo("NULL | NULL");

      assertThat(w.scd("install", "--host", host.toString()).orThrow())
          .contains("on the " + host + " host");
      assertThat(w.scd("install").orThrow()).startsWith("Up to date");
      assertThat(w.scd("doctor").orThrow())
          .containsPattern("ok +pgscd")
          .containsPattern(host == Host.PLJAVA ? "ok +JVM options" : "ok +rights");
      assertThat(
              w.run(
                  "SELECT DISTINCT lanname, lanpltrusted FROM pg_proc JOIN pg_language l ON l.oid = prolang WHERE proname ~ '^_java_'"))
          .isEqualTo(host == Host.PLJAVA ? List.of("java | t") : List.of());
      assertThat(
              w.run(
                  "SELECT proname FROM pg_proc WHERE (pronamespace = 'scd'::regnamespace OR proname ~ '^scd') AND (prosecdef OR obj_description(oid, 'pg_proc') IS NULL)"))
          .isEmpty();
    }
  }

  @Test
  void jvmOptionsOfTheDbaStay() throws Exception {
    Warehouse.require(Host.PLJAVA);
    try (Warehouse w = Warehouse.empty()) {
      w.run(
          "ALTER DATABASE "
              + w.name()
              + " SET pljava.vmoptions = '-Xmx100m -Djava.security.manager=allow'");
      w.scd("install").orThrow();
      assertThat(w.scd("doctor").orThrow()).containsPattern("warning +JVM options +-Xmx100m");
    }
  }

  @Test
  void aJvmThatCannotStartIsExplained() throws Exception {
    Warehouse.require(Host.PLJAVA);
    try (Warehouse w = Warehouse.empty()) {
      w.run("ALTER DATABASE " + w.name() + " SET pljava.libjvm_location = '/no/such/libjvm.so'");
      assertThat(w.scd("install").err())
          .contains("could not start a JVM", "ALTER SYSTEM SET pljava.libjvm_location");
    }
  }

  @Test
  void movesBetweenHostsWithNothingLost() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PLJAVA)) {
      LateRow.prepare(w);
      w.scd("install", "--host", "portable").orThrow();
      assertThat(
              w.one(
                  "SELECT inserted, (SELECT count(*) FROM sqlj.jar_repository) FROM scd2_merge('d')"))
          .isEqualTo("0 | 0");
      w.scd("install", "--host", "pljava").orThrow();
      assertThat(w.one("SELECT to_regproc('_scd_d'), count(*) FROM scd.run")).isEqualTo("NULL | 2");
      LateRow.assertMerges(w.url());
    }
  }

  @OnBothHosts
  void aDumpRestoresToAWorkingInstall(Host host, @TempDir Path folder) throws Exception {
    Binaries binaries = Warehouse.local(Warehouse.server()).binaries();
    try (Warehouse w = Warehouse.on(host);
        Warehouse copy = Warehouse.empty()) {
      LateRow.prepare(w);
      String dump = folder.resolve("dump").toString();
      Binaries.run(List.of(binaries.program("pg_dump"), "-Fc", "-f", dump, w.url()));
      Binaries.run(
          List.of(binaries.program("pg_restore"), "--exit-on-error", "-d", copy.url(), dump));
      LateRow.assertMerges(copy.url());
      assertThat(copy.run("SELECT run_id FROM scd.run ORDER BY 1")).containsExactly("1", "2");
      assertThat(copy.scd("upgrade").orThrow()).contains("Up to date");
    }
  }

  @OnBothHosts
  void uninstallLeavesTheTablesForALaterInstall(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      LateRow.prepare(w);
      assertThat(w.scd("uninstall").err()).contains("still declared: d");
      w.run("CREATE VIEW my_runs AS TABLE scd.run");
      assertThat(w.scd("uninstall", "--force").err())
          .contains("depend on pgscd: view public.my_runs");
      w.run("DROP VIEW my_runs");
      w.scd("uninstall", "--force").orThrow();
      assertThat(
              w.one(
                  "SELECT to_regnamespace('scd'), to_regproc('scd2_merge'), to_regproc('_scd_d'), count(*) FROM d"))
          .isEqualTo("NULL | NULL | NULL | 1");

      w.scd("install", "--host", host.toString()).orThrow();
      LateRow.define(w);
      LateRow.assertMerges(w.url());
    }
  }

  /**
   * A difference means that users need a migration. With -Dscd.rewrite the dump is written instead.
   */
  @OnBothHosts
  void theSchemaIsTheCheckedInOne(Host host) throws Exception {
    Path checkedIn = Testbed.file("testbed/src/test/schema/" + host + ".txt");
    try (Warehouse w = Warehouse.on(host)) {
      List<String> dump = w.run(Files.readString(checkedIn.resolveSibling("dump.sql")));
      if (Boolean.getBoolean("scd.rewrite")) {
        Files.write(checkedIn, dump);
      }
      assertThat(dump).isEqualTo(Files.readAllLines(checkedIn));
    }
  }
}
