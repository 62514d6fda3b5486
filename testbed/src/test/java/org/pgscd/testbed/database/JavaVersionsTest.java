package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.LateRow;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.Binaries;
import org.pgscd.testbed.server.Server;

/**
 * What install and doctor do on each Java. The JDKs are those in /usr/lib/jvm and those whose homes
 * -Dscd.jdks lists, and a test that needs another is skipped.
 */
class JavaVersionsTest {
  private static final String ALLOW = "-Djava.security.manager=allow";
  private static final String DISALLOW = "-Djava.security.manager=disallow";
  private static final String LIBRARY = "lib/server/libjvm.so";
  private static final String SETTINGS =
      "SELECT unnest(setconfig) FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase WHERE datname = current_database()";

  @BeforeEach
  void needsPlJava() throws SQLException {
    Warehouse.local(Warehouse.server());
    Warehouse.require(Host.PLJAVA);
  }

  @ParameterizedTest
  @CsvSource({"17, can restart PostgreSQL", "25, has no sandbox"})
  void elsewhereThanOn21To23ThePortableHostIsTheDefault(int major, String why) throws Exception {
    try (Warehouse w = on(major)) {
      List<String> settings = w.run(SETTINGS);
      assertThat(w.scd("install").orThrow())
          .contains("Java " + major, why, "on the portable host", "--host pljava");
      assertThat(w.scd("doctor").orThrow()).contains(why).doesNotContain(ALLOW);
      assertThat(w.run(SETTINGS)).isEqualTo(settings);
      assertThat(w.one("SELECT to_regnamespace('sqlj')")).isEqualTo("NULL");

      assertThat(w.scd("install", "--host", "pljava").orThrow())
          .contains("Warning: on Java " + major);
      assertThat(w.scd("install").orThrow()).startsWith("Up to date").contains("pljava host");
      assertMergesOn(major, w);
      w.scd("uninstall", "--force").orThrow();
      assertThat(w.run(SETTINGS))
          .noneMatch(setting -> setting.matches(".*(vmoptions|unenforced).*"));
    }
  }

  @Test
  void onJava21PlJavaIsTheDefault() throws Exception {
    try (Warehouse w = on(21)) {
      assertThat(w.scd("install").orThrow())
          .contains("on the pljava host")
          .doesNotContain("Warning: on Java");
      assertMergesOn(21, w);
    }
  }

  @Test
  void aJavaOfUnknownVersionIsNotTheDefault() throws Exception {
    try (Warehouse w = Warehouse.empty()) {
      set(w, "libjvm_location", "/no/such/libjvm.so");
      assertThat(w.scd("install").orThrow()).contains("unknown version", "on the portable host");
    }
  }

  @Test
  void theVersionIsFoundBehindALink() throws Exception {
    Path link = Warehouse.local(Warehouse.server()).socketFolder().resolve("linked-libjvm.so");
    Files.createSymbolicLink(link, jdk(25).resolve(LIBRARY));
    try (Warehouse w = Warehouse.empty()) {
      set(w, "libjvm_location", link.toString());
      assertThat(w.scd("doctor").out()).contains("PL/Java would run Java 25");
    }
  }

  @Test
  void theAdviceOfDoctorWorksOnJava25() throws Exception {
    try (Warehouse w = on(25)) {
      set(w, "vmoptions", "-Xmx100m " + ALLOW);
      String refusal = w.scd("install", "--host", "pljava").err();
      assertThat(refusal).contains("does not start on Java 25", "-Xmx100m " + DISALLOW);
      follow(w, refusal);
      w.scd("install", "--host", "pljava").orThrow();

      String report = w.scd("doctor").orThrow();
      assertThat(report).containsPattern("warning +JVM options +-Xmx100m").doesNotContain(ALLOW);
      follow(w, report);
      assertThat(w.scd("doctor").orThrow()).containsPattern("ok +JVM options");
      assertMergesOn(25, w);
    }
  }

  @Test
  void installFollowsTheServerToJava25AndThePortableHostNeedsNoJvm() throws Exception {
    try (Warehouse w = on(17)) {
      w.scd("install", "--host", "pljava").orThrow();
      set(w, "libjvm_location", jdk(25).resolve(LIBRARY).toString());
      assertThat(w.scd("doctor").out())
          .containsPattern("failed +JVM +PL/Java does not start on Java 25")
          .doesNotContain(ALLOW);
      assertThat(w.scd("install").orThrow()).contains(DISALLOW, "pljava host");
      assertMergesOn(25, w);

      set(w, "vmoptions", "-Xmx100m " + ALLOW);
      w.scd("install", "--host", "portable").orThrow();
      assertThat(
              w.one(
                  "SELECT inserted, (SELECT count(*) FROM sqlj.classpath_entry) FROM scd2_merge('d')"))
          .isEqualTo("0 | 0");
    }
  }

  @Test
  void theSandboxOfOtherJavaCodeIsNotTurnedOff() throws Exception {
    try (Warehouse w = on(17)) {
      try (Client client = w.connect()) {
        client.run("CREATE EXTENSION pljava");
        client.run("CREATE FUNCTION theirs(int) RETURNS int LANGUAGE java AS 'java.lang.Math.abs'");
      }
      set(w, "libjvm_location", jdk(25).resolve(LIBRARY).toString());
      List<String> settings = w.run(SETTINGS);
      assertThat(w.scd("install", "--host", "pljava").err()).contains("with no sandbox");
      assertThat(w.run(SETTINGS)).isEqualTo(settings);
    }
  }

  @Test
  void java21IsPreferredWhereThereIsAChoice() throws Exception {
    String java = jdk(21).resolve("bin/java").toString();
    try (Server server = Server.start(Map.of("pljava.libjvm_location", ""))) {
      String url = server.url("postgres", "postgres");
      // The installer offers the server its own JDK too.
      assertThat(Binaries.run(List.of(java, "-jar", Jar.BUILT.toString(), "install", "--url", url)))
          .contains("Set pljava.libjvm_location", "on the pljava host")
          .doesNotContain("restart");
      try (Client client = new Client(url)) {
        assertThat(client.one("SELECT scd._engine_jvm()")).startsWith("Java 21");
        client.run("CREATE DATABASE restored");
      }
      try (Client restored = new Client(server.url("restored", "postgres"))) {
        assertThat(restored.one("CREATE EXTENSION pljava; SHOW pljava.vmoptions")).isEqualTo(ALLOW);
      }
    }
  }

  /** A database without pgscd, in which PL/Java would start that Java. */
  private static Warehouse on(int major) throws IOException, SQLException {
    Path library = jdk(major).resolve(LIBRARY);
    Warehouse w = Warehouse.empty();
    set(w, "libjvm_location", library.toString());
    return w;
  }

  private static void set(Warehouse w, String name, String value) throws SQLException {
    w.run("ALTER DATABASE %s SET pljava.%s = '%s'".formatted(w.name(), name, value));
  }

  private static void follow(Warehouse w, String advice) throws SQLException {
    for (var statement :
        Pattern.compile("ALTER DATABASE [^;]*;").matcher(advice).results().toList()) {
      w.run(statement.group());
    }
  }

  private static void assertMergesOn(int major, Warehouse w) throws SQLException {
    try (Client client = w.connect()) {
      assertThat(client.one("SELECT scd._engine_jvm()")).startsWith("Java " + major);
      LateRow.prepare(client);
    }
    LateRow.assertMerges(w.url());
  }

  private static Path jdk(int major) throws IOException {
    List<Path> homes = new ArrayList<>();
    Optional.ofNullable(System.getProperty("scd.jdks"))
        .ifPresent(listed -> Stream.of(listed.split(",", -1)).map(Path::of).forEach(homes::add));
    if (Files.isDirectory(Path.of("/usr/lib/jvm"))) {
      try (Stream<Path> installed = Files.list(Path.of("/usr/lib/jvm"))) {
        installed.forEach(homes::add);
      }
    }
    for (Path home : homes) {
      if (Files.exists(home.resolve(LIBRARY))
          && Files.readString(home.resolve("release")).contains("JAVA_VERSION=\"" + major)) {
        return home;
      }
    }
    return abort("needs Java " + major + " in /usr/lib/jvm, or its home in -Dscd.jdks");
  }
}
