package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.installer.Host;

/** Whatever a restore loses of pgscd, doctor sees it and install puts it back. */
class RestoreTest {
  @TempDir Path folder;

  private String dumpOf(Host host) throws Exception {
    String dump = folder.resolve("dump").toString();
    try (Warehouse w = Warehouse.on(host)) {
      LateRow.prepare(w);
      Dumps.run("pg_dump", "-Fc", "-f", dump, w.url());
    }
    return dump;
  }

  private static void assertRepaired(Warehouse copy, String missing) {
    Cli doctor = copy.scd("doctor");
    assertThat(doctor.exitCode()).isEqualTo(1);
    assertThat(doctor.out()).contains(missing, "scd install");
    assertThat(copy.scd("install").orThrow()).contains("Found missing: ");
    copy.scd("doctor").orThrow();
    assertThat(copy.scd("install").orThrow()).contains("Up to date");
  }

  @OnBothHosts
  void aWholeOneNeedsNothing(Host host) throws Exception {
    String dump = dumpOf(host);
    try (Warehouse copy = Warehouse.empty()) {
      copy.allowJava();
      Dumps.run("pg_restore", "--exit-on-error", "-d", copy.url(), dump);
      LateRow.assertMerges(copy.url());
      assertThat(copy.run("SELECT run_id FROM scd.run ORDER BY 1")).containsExactly("1", "2");
      assertThat(copy.scd("upgrade").orThrow()).contains("Up to date");
    }
  }

  /** Its workers may load PL/Java's tables in any order, so it fails only now and then. */
  @OnBothHosts
  void aParallelOneIsWholeAfterInstall(Host host) throws Exception {
    String dump = dumpOf(host);
    try (Warehouse copy = Warehouse.empty()) {
      copy.allowJava();
      try {
        Dumps.run("pg_restore", "--jobs=2", "-d", copy.url(), dump);
      } catch (IOException outOfOrder) {
        assertThat(outOfOrder).hasMessageContaining("violates foreign key constraint");
        assertRepaired(copy, "the engine's jar");
      }
      copy.scd("install").orThrow();
      LateRow.assertMerges(copy.url());
    }
  }

  @Test
  void eachPartOfTheJarIsMissed() throws Exception {
    String dump = dumpOf(Host.PLJAVA);
    for (String table : List.of("jar_entry", "classpath_entry")) {
      try (Warehouse copy = Warehouse.empty()) {
        List<String> contents =
            Dumps.run("pg_restore", "--list", dump)
                .lines()
                .filter(item -> !item.contains("TABLE DATA sqlj " + table))
                .toList();
        String list = Files.write(folder.resolve("list"), contents).toString();
        copy.allowJava();
        Dumps.run("pg_restore", "--exit-on-error", "--use-list", list, "-d", copy.url(), dump);
        assertRepaired(copy, "missing: the engine's jar");
        LateRow.assertMerges(copy.url());
      }
    }
  }

  /** As on Java 21, since a dump does not carry the option that it needs. */
  @Test
  void oneInWhichJavaCouldNotStartIsRepaired() throws Exception {
    String dump = dumpOf(Host.PLJAVA);
    try (Warehouse copy = Warehouse.empty()) {
      copy.run("ALTER DATABASE " + copy.name() + " SET pljava.libjvm_location = '/no/libjvm.so'");
      assertThatIOException()
          .isThrownBy(() -> Dumps.run("pg_restore", "-d", copy.url(), dump))
          .withMessageContaining("language \"java\" does not exist");
      copy.run("ALTER DATABASE " + copy.name() + " RESET ALL");
      assertRepaired(copy, "the extension pljava, scd._engine_jvm");
      LateRow.assertMerges(copy.url());
    }
  }

  @OnBothHosts
  void aSchemaOnlyOneIsRepaired(Host host) throws Exception {
    String dump = dumpOf(host);
    try (Warehouse copy = Warehouse.empty();
        Warehouse fresh = Warehouse.on(host)) {
      copy.allowJava();
      Dumps.run("pg_restore", "--exit-on-error", "--schema-only", "-d", copy.url(), dump);
      assertThat(copy.scd("install", "--dry-run").orThrow()).doesNotContain("Changeset tables-");
      assertRepaired(copy, "schema-only dump");
      assertThat(Dumps.schema(copy.url())).containsExactlyElementsOf(Dumps.schema(fresh.url()));
      try (Client client = copy.connect()) {
        LateRow.define(client);
        client.run("INSERT INTO s VALUES (1, 'A', '2024-01-01')");
        assertThat(client.one("SELECT inserted FROM scd2_merge('d')")).isEqualTo("1");
      }
    }
  }

  @OnBothHosts
  void aDroppedRoutineIsPutBack(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      LateRow.prepare(w);
      w.run("DROP FUNCTION scd._engine_run, public.scd2_merge");
      assertRepaired(w, "missing: public.scd2_merge, scd._engine_run");
      LateRow.assertMerges(w.url());
    }
  }

  @OnBothHosts
  void theOwnerIsToldWhatItsDumpNeeds(Host host) throws Exception {
    Warehouse.require(host);
    try (Warehouse w = Warehouse.empty()) {
      String owner = w.newRole();
      w.run("ALTER DATABASE " + w.name() + " OWNER TO " + owner);
      String grant =
          w.scd("install", "--host", host.toString())
              .orThrow()
              .replaceFirst("(?s).*cannot run pg_dump. As a superuser, run: ([^\n]*).*", "$1");
      assertThat(w.scd("doctor").orThrow()).contains(grant);
      try (Client client = new Client(w.url(owner))) {
        LateRow.prepare(client);
      }
      assertThatIOException()
          .isThrownBy(() -> Dumps.run("pg_dump", w.url(owner)))
          .withMessageContaining("permission denied");

      w.run(grant);
      assertThat(w.scd("doctor").orThrow()).containsPattern("ok +backups");
      assertThat(Dumps.run("pg_dump", w.url(owner))).contains("COPY public._scd_d", "tables-1");
    }
  }
}
