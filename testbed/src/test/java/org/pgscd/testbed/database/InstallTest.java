package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.LateRow;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.Warehouse;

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

      String installed = w.scd("install", "--host", host.toString()).orThrow();
      assertThat(installed).contains("on the " + host + " host", "scd1_merge, scd2_merge");
      assertLiquibaseRegisteredEverything(w, host);
      assertThat(installed.contains("reconnect")).as(installed).isEqualTo(host == Host.PLJAVA);
      List<String> log = w.run("SELECT xmin, * FROM scd._changelog");
      assertThat(w.scd("install").orThrow()).startsWith("Up to date").doesNotContain("reconnect");
      assertThat(w.run("SELECT xmin, * FROM scd._changelog")).isEqualTo(log);
      assertThat(w.scd("doctor").orThrow())
          .containsPattern("ok +pgscd")
          .containsPattern(host == Host.PLJAVA ? "ok +JVM options" : "ok +rights");
      assertThat(
              w.run(
                  "SELECT DISTINCT lanname, lanpltrusted FROM pg_proc JOIN pg_language l ON l.oid = prolang WHERE proname ~ '^_java_'"))
          .isEqualTo(host == Host.PLJAVA ? List.of("java | t") : List.of());
      assertThat(
              w.run(
                  "SELECT proname FROM pg_proc WHERE (pronamespace = 'scd'::regnamespace OR proname ~ '^scd') AND obj_description(oid, 'pg_proc') IS NULL"))
          .isEmpty();
      // The only routine with its owner's rights takes no argument, and reads one setting.
      assertThat(
              w.run(
                  "SELECT oid::regprocedure FROM pg_proc WHERE prosecdef AND pronamespace::regnamespace::text <> 'sqlj'"))
          .containsExactly("scd._database_zone()");
    }
  }

  /** Its log names each file, either as a changeset of its own or in the description of one. */
  private static void assertLiquibaseRegisteredEverything(Client client, Host host)
      throws Exception {
    List<String> ids = client.run("SELECT id FROM scd._changelog");
    assertThat(ids).contains("scd1_merge", "scd2_merge", "merges-in-public");
    assertThat(ids.containsAll(List.of("jar", "java-functions"))).isEqualTo(host == Host.PLJAVA);
    String log = String.join("\n", client.run("SELECT filename, description FROM scd._changelog"));
    for (String folder : List.of("views", "internal", "api", "hosts/" + host)) {
      try (Stream<Path> files = Files.walk(Testbed.file("sql/" + folder))) {
        // Liquibase cuts the long description of java-functions short.
        assertThat(
                files.filter(
                    file -> Files.isRegularFile(file) && !file.getParent().endsWith("java")))
            .isNotEmpty()
            .allSatisfy(
                file -> assertThat(log).contains(Testbed.file("").relativize(file).toString()));
      }
    }
  }

  @Test
  void aDatabaseWithNoSchemaPublicGetsTheMergesInScdAlone() throws Exception {
    try (Warehouse w = Warehouse.empty()) {
      w.run("DROP SCHEMA public");
      w.scd("install", "--host", "portable").orThrow();
      assertThat(
              w.run("SELECT pronamespace::regnamespace FROM pg_proc WHERE proname = 'scd2_merge'"))
          .containsExactly("scd");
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
      w.scd("install", "--host", "pljava").orThrow();
      assertThat(w.scd("doctor").orThrow()).containsPattern("warning +JVM options +-Xmx100m");
    }
  }

  @Test
  void aJvmThatCannotStartIsExplained() throws Exception {
    Warehouse.require(Host.PLJAVA);
    try (Warehouse w = Warehouse.empty()) {
      w.run("ALTER DATABASE " + w.name() + " SET pljava.libjvm_location = '/no/such/libjvm.so'");
      assertThat(w.scd("install", "--host", "pljava").err())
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

  @Test
  void aMissingPolicyFileIsNotBlamedOnTheJvm() throws Exception {
    Warehouse.local(Warehouse.server());
    Warehouse.require(Host.PLJAVA);
    try (Warehouse w = Warehouse.empty()) {
      String folder = w.one("SELECT setting FROM pg_config WHERE name = 'SYSCONFDIR'");
      String setting = "ALTER DATABASE " + w.name() + " SET pljava.policy_urls = ";
      String missing = setting + "'\"file:${org.postgresql.sysconfdir}/none.policy\",\"=\"'";
      String cause = "policy file " + folder + "/none.policy does not exist";
      w.run(missing);
      String refusal = w.scd("install", "--host", "pljava").err();
      assertThat(refusal).contains(cause).doesNotContain("JVM");

      w.run(setting + refusal.replaceFirst("(?s).*pljava.policy_urls = ([^;]*);.*", "$1"));
      w.scd("install", "--host", "pljava").orThrow();
      w.run(missing);
      assertThat(w.scd("doctor").out()).containsPattern("failed +JVM +PL/Java's " + cause);
    }
  }

  @Test
  void theEnvironmentHasNoSay() throws Exception {
    try (Warehouse w = Warehouse.empty();
        Warehouse plain = Warehouse.on(Host.PORTABLE)) {
      Map<String, String> environment =
          Map.of(
              "VERSION", "9.3.1",
              "BUILD", "417",
              "HOST", "pljava",
              "LIQUIBASE_SHOULD_RUN", "false",
              "LIQUIBASE_PRESERVE_SCHEMA_CASE", "true",
              "LIQUIBASE_FILE_ENCODING", "UTF-16",
              "LIQUIBASE_LIQUIBASE_TABLESPACE_NAME", "none");
      new Jar(Jar.BUILT)
          .run(environment, "install", "--host", "portable", "--url", w.url())
          .orThrow();
      String release = "SELECT version, build, host FROM scd.installation";
      assertThat(w.one(release)).isEqualTo(plain.one(release));
      assertThat(Dumps.schema(w.url())).containsExactlyElementsOf(Dumps.schema(plain.url()));
    }
  }

  @Test
  void versionsAreComparedAsVersions() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE)) {
      String own = Installation.ownVersion();
      for (String older : List.of(own + "-rc1", own + "-SNAPSHOT", "1.10.0")) {
        w.run("UPDATE scd.installation SET version = '" + older + "'");
        assertThat(w.scd("upgrade").orThrow()).contains("in place of " + older);
      }
      w.run("UPDATE scd.installation SET version = '10.0.0-rc1'");
      for (String command : List.of("install", "upgrade", "apply", "uninstall")) {
        assertThat(w.scd(command).err()).contains("newer than this installer");
      }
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
