package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.database.FaultsTest;

class CommandLineTest {

  private static JsonObject json(Cli run) {
    return JsonParser.parseString(run.out()).getAsJsonObject();
  }

  private static JsonObject first(Cli run, String list) {
    return json(run).getAsJsonArray(list).get(0).getAsJsonObject();
  }

  @OnBothHosts
  void mergesAndReports(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(
          "CREATE TABLE s AS SELECT 1 AS id; SELECT scd.define('d', 's', '{id}', time_zone => 'Asia/Tokyo')");
      assertThat(w.scd("merge", "--dry-run").orThrow()).contains("nothing was changed");
      assertThat(
              first(w.scd("merge", "d", "--as-of", "2024-01-01", "--json"), "merged")
                  .get("inserted")
                  .getAsInt())
          .isEqualTo(1);
      assertThat(w.one("SELECT valid_from = '2023-12-31 15:00+00' FROM d")).isEqualTo("t");

      assertThat(w.scd("merge", "--as-of", "yesterdy").exitCode()).isEqualTo(2);
      assertThat(w.scd("merge", "typo").exitCode()).isEqualTo(1);
      assertThat(w.run("SELECT status FROM scd.run")).containsExactly("succeeded");

      w.run("INSERT INTO s VALUES (NULL)");
      Cli refused = w.scd("merge");
      assertThat(refused.exitCode()).isEqualTo(1);
      assertThat(refused.err())
          .startsWith("ERROR: source s of dimension d has rows with NULL in the key\nDETAIL: ")
          .doesNotContain("\tat ");
      assertThat(w.scd("status").orThrow())
          .contains("on the " + host + " host", " s ago", "d is failing", "NULL in the key");
      JsonObject status = first(w.scd("status", "--json"), "dimensions");
      assertThat(status.get("failing").getAsBoolean()).isTrue();
      assertThat(status.get("inserted").getAsInt()).isEqualTo(1);

      assertThat(w.scd("explain", "d").orThrow())
          .startsWith("-- The merge's SQL.")
          .contains("INSERT INTO \"public\".\"d\"");
      w.run("UPDATE d SET record_version = 5");
      Cli damaged = w.scd("validate", "--json");
      assertThat(damaged.exitCode()).isEqualTo(1);
      assertThat(first(damaged, "problems").getAsJsonObject("key").get("id").getAsInt())
          .isEqualTo(1);
      assertThat(
              json(w.scd("explain", "nothing", "--json"))
                  .getAsJsonObject("error")
                  .get("code")
                  .getAsString())
          .isEqualTo("42704");
    }
  }

  @Test
  void explainsItself() {
    assertThat(Cli.run("--version").orThrow()).isEqualTo("scd " + Installation.ownVersion() + "\n");
    assertThat(Cli.run("completion").orThrow()).contains("complete -F", "--as-of");
    for (String command :
        List.of(
            "demo",
            "install",
            "upgrade",
            "apply",
            "preview",
            "merge",
            "status",
            "runs",
            "changes",
            "undo",
            "erase",
            "validate",
            "explain",
            "doctor",
            "uninstall")) {
      assertThat(Cli.run("--help").orThrow()).contains("\n  " + command);
      assertThat(Cli.run(command, "--help").orThrow())
          .containsPattern("Examples:\n  (./)?scd " + command);
    }
    assertThat(Cli.run().exitCode()).isEqualTo(2);
    assertThat(Cli.run("install", "--host", "cloud").exitCode()).isEqualTo(2);
  }

  @Test
  void neverPrintsAPassword() {
    String server = Warehouse.server().host() + ":" + Warehouse.server().port();
    Map<List<String>, Integer> exitCodes =
        Map.of(
            List.of("--url", "postgresql://u:hunter2@" + server + "/none"), 3,
            List.of("--url", "jdbc:postgresql://" + server + "/none?user=u&password=hunter2"), 3,
            List.of("--url", "postgresql://u:hunter2/%zz@" + server), 2,
            List.of("--url", "jdbc:postgresql://" + server + "x/none?password=hunter2"), 2,
            List.of("--url", "password=hunter2 colour=red"), 2,
            List.of("postgresql://u:hunter2@" + server), 2);
    exitCodes.forEach(
        (arguments, exitCode) -> {
          Cli run =
              Cli.run(
                  Stream.concat(Stream.of("doctor", "--verbose"), arguments.stream())
                      .toArray(String[]::new));
          assertThat(run.exitCode()).as(arguments.toString()).isEqualTo(exitCode);
          assertThat(run.out() + run.err()).contains("HINT: ").doesNotContain("hunter2");
        });
  }

  @OnBothHosts
  void theJarAloneInstallsAndCancelsAMergeOnInterrupt(Host host, @TempDir Path folder)
      throws Exception {
    Warehouse.require(host);
    Jar jar = Jar.copyTo(folder.resolve("some where"));
    try (Warehouse w = Warehouse.empty()) {
      Cli install = jar.run("install", "--host", host.toString(), "--url", w.url());
      assertThat(install.orThrow()).doesNotContainIgnoringCase("liquibase");
      assertThat(install.err()).isEmpty();
      try (Client afterInstall = new Client(w.url())) {
        FaultsTest.prepare(afterInstall);
      }

      w.run("SELECT pg_advisory_lock(1)");
      Process merge = jar.start(Map.of(), "merge", "--url", w.url());
      Warehouse.await(w, "SELECT 1 FROM pg_locks WHERE NOT granted");
      // The JVM shuts down on SIGTERM as on SIGINT, which a background job would ignore.
      merge.toHandle().destroy();
      merge.waitFor();
      assertThat(w.run("SELECT error_code FROM scd.run WHERE status = 'failed'"))
          .containsExactly("57014");

      w.run("SELECT pg_advisory_unlock(1)");
      assertThat(jar.run("merge", "--url", w.url()).orThrow()).containsPattern("d +100 +100 +100");
    }
  }

  @OnBothHosts
  void jobsMergeAtOnceAndAnInterruptCancelsThemAll(Host host, @TempDir Path folder)
      throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      FaultsTest.prepare(w);
      w.run("SELECT scd.define('e', 's', '{id}'), scd.define('f', 's', '{id}')");
      w.run(
          "CREATE TRIGGER gate BEFORE INSERT ON e EXECUTE FUNCTION gate(); SELECT pg_advisory_lock(1)");
      Process merge =
          Jar.copyTo(folder.resolve("jar"))
              .start(Map.of(), "merge", "--jobs", "2", "--url", w.url());
      Warehouse.await(w, "SELECT 1 FROM pg_locks WHERE NOT granted HAVING count(DISTINCT pid) = 2");
      merge.toHandle().destroy();
      merge.waitFor();
      assertThat(w.run("SELECT dimension, error_code FROM scd.run WHERE run_id > 1 ORDER BY 1"))
          .containsExactly("d | 57014", "e | 57014");

      w.run("SELECT pg_advisory_unlock(1)");
      Cli rest = w.scd("merge", "f", "typo", "e", "d", "--jobs", "2", "--json");
      assertThat(rest.exitCode()).isEqualTo(1);
      assertThat(RepairCommandsTest.each(json(rest), "merged", "dimension", "inserted"))
          .containsExactly("f 100", "e 100", "d 100");
      assertThat(w.scd("merge", "--jobs", "0").exitCode()).isEqualTo(2);
    }
  }

  @Test
  void theJarIsSmallAndHoldsNoServer() throws IOException {
    assertThat(Files.size(Jar.BUILT)).isLessThan(15_000_000);
    try (ZipFile jar = new ZipFile(Jar.BUILT.toFile())) {
      assertThat(jar.stream().map(Object::toString))
          .noneMatch(name -> name.matches(".*(\\.txz|zonky|testcontainers|postgresql/pljava).*"));
    }
  }
}
