package org.pgscd.installer.deploy;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;

/** Which settings PL/Java needs on a given JVM, and which of those the installer may make. */
record JavaSettings(Jdbc jdbc) {
  private static final String LOCATION = "pljava.libjvm_location";
  private static final String OPTIONS = "pljava.vmoptions";

  /** With no sandbox, PL/Java runs only the languages that this lists. */
  static final Setting UNENFORCED = new Setting("pljava.allow_unenforced", "java");

  /**
   * PL/Java's signal handlers do not wake a waiting backend, so a cancel would go unseen. This
   * timer does. A first call waits for it to ring once, so it is shorter than a JVM's start.
   */
  static final Setting WAKE_UPS = new Setting("client_connection_check_interval", "250ms");

  private static final String RUNS_OTHER_JAVA =
      """
      EXISTS (SELECT FROM pg_proc JOIN pg_language l ON l.oid = prolang JOIN pg_namespace s ON s.oid = pronamespace
              WHERE lanname IN ('java', 'javau') AND nspname NOT IN ('sqlj', 'scd'))
      """;

  /** A value for a setting, and the statements that give it. */
  record Setting(String name, String value) {
    String forSession() {
      return "SET " + name + " = " + Sql.literal(value);
    }

    String forServer() {
      return "ALTER SYSTEM " + forSession();
    }

    String forDatabase(Jdbc jdbc) throws SQLException {
      return alterDatabase(jdbc) + " " + forSession();
    }
  }

  static Setting location(String library) {
    return new Setting(LOCATION, library);
  }

  static Setting options(VmOptions options) {
    return new Setting(OPTIONS, options.text());
  }

  /**
   * Only where PL/Java has no JVM yet, and so no other user. They are the whole server's so that a
   * dump can be restored into a new database, but the sandbox is never turned off for all of it.
   */
  List<Setting> dueForServer(Optional<Jvm> jvm) throws SQLException {
    if (jvm.filter(Jvm::mustBeLocated).isEmpty()) {
      return List.of();
    }
    JavaVersion java = jvm.get().version().orElseThrow();
    Setting location = location(jvm.get().library());
    return java.hasSandbox() && java.needsSandboxOption() && current(OPTIONS).isEmpty()
        ? List.of(location, new Setting(OPTIONS, VmOptions.WITH_SANDBOX))
        : List.of(location);
  }

  /** Neither our small heap nor the loss of the sandbox is forced on other Java code. */
  List<Setting> dueForDatabase(Optional<Jvm> jvm) throws SQLException {
    List<Setting> due = new ArrayList<>();
    Optional<JavaVersion> version = jvm.flatMap(Jvm::version);
    if (version.isPresent() && !jdbc.holds(RUNS_OTHER_JAVA)) {
      JavaVersion java = version.get();
      VmOptions tuned = VmOptions.tunedFor(java);
      if (currentOptions().mayBeReplacedOn(java) && !currentOptions().equals(tuned)) {
        due.add(options(tuned));
      }
      if (!java.hasSandbox() && current(UNENFORCED.name).isEmpty()) {
        due.add(UNENFORCED);
      }
    }
    if (needsWakeUps()) {
      due.add(WAKE_UPS);
    }
    return due;
  }

  /** Windows has no such timer. */
  boolean needsWakeUps() throws SQLException {
    return current(WAKE_UPS.name).equals("0") && jdbc.holds("version() !~* 'windows|visual c'");
  }

  VmOptions currentOptions() throws SQLException {
    return new VmOptions(current(OPTIONS));
  }

  /** Takes back the JVM's options for this database, if they are the installer's. */
  void resetOurs() throws SQLException {
    if (currentOptions().areOurs()) {
      jdbc.execute(alterDatabase(jdbc) + " RESET " + OPTIONS);
      if (current(UNENFORCED.name).equals(UNENFORCED.value)) {
        jdbc.execute(alterDatabase(jdbc) + " RESET " + UNENFORCED.name);
      }
    }
  }

  private String current(String name) throws SQLException {
    return jdbc.text("SELECT current_setting(?, true)", name).orElse("");
  }

  private static String alterDatabase(Jdbc jdbc) throws SQLException {
    return "ALTER DATABASE " + Sql.name(jdbc.text("SELECT current_database()").orElseThrow());
  }
}
