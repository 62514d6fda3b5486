package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.connection.Database;

/** Gets PL/Java running in a database whose server has its files. */
record PlJava(Database database, Jdbc jdbc) {
  static final String PACKAGE_HINT =
      "Install the package postgresql-NN-pljava (apt) or pljava_NN (rpm) on the server, for its major version NN";

  /** Without it PL/Java does not start on Java 18 to 23. */
  static final String SANDBOX_OPTION = "-Djava.security.manager=allow";

  /** A small, quickly started JVM. */
  static final String VM_OPTIONS =
      "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms8m -Xmx64m " + SANDBOX_OPTION;

  private static final String ALLOW_SANDBOX =
      "ALTER SYSTEM SET pljava.vmoptions = " + Sql.literal(SANDBOX_OPTION);

  /** Two installers may run at once. */
  private static final String TAKE_TURNS = "SELECT pg_advisory_xact_lock(hashtext('pgscd pljava'))";

  /** A statement that makes a setting, and the line that tells of it. */
  private record Setting(String statement, String remark) {}

  static boolean isAvailable(Jdbc jdbc) throws SQLException {
    return jdbc.holds("EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pljava')");
  }

  static boolean isCreated(Jdbc jdbc) throws SQLException {
    return jdbc.holds("EXISTS (SELECT FROM pg_language WHERE lanname = 'java')");
  }

  /** The statements that {@link #start} would most likely run. */
  List<String> preview() throws SQLException {
    List<String> statements = new ArrayList<>();
    if (setting("libjvm_location").isEmpty()) {
      for (Jvm jvm : Jvm.suitable(jdbc).stream().limit(1).toList()) {
        serverSettings(jvm)
            .forEach(
                setting ->
                    statements.add(setting.statement() + "; -- unless PL/Java finds a JVM itself"));
      }
    }
    databaseSettings().forEach(setting -> statements.add(setting.statement() + ";"));
    statements.add("CREATE EXTENSION IF NOT EXISTS pljava;");
    return statements;
  }

  /** Creates the extension and sets what the DBA has not. Returns the lines that tell of it. */
  List<String> start() throws SQLException {
    List<Setting> forDatabase = databaseSettings();
    if (jdbc.isPooled()) {
      if (!forDatabase.isEmpty() || !isCreated(jdbc)) {
        throw Failure.refused(
            "PL/Java cannot be set up through a connection pooler",
            "It takes new connections. Connect to the server itself, or pass --host portable.");
      }
      return List.of();
    }
    List<Setting> forServer = findJvm();
    for (Setting setting : forServer) {
      jdbc.execute(setting.statement());
    }
    if (!forServer.isEmpty()) {
      jdbc.execute("SELECT pg_reload_conf()");
    }
    jdbc.inTransaction(
        () -> {
          jdbc.execute(Deployer.KEEP_FROM_WORKERS + "; " + TAKE_TURNS);
          for (Setting setting : forDatabase) {
            jdbc.execute(setting.statement());
          }
        });
    List<String> remarks = new ArrayList<>();
    Stream.concat(forServer.stream(), forDatabase.stream())
        .map(Setting::remark)
        .forEach(remarks::add);
    if (!forDatabase.isEmpty()) {
      remarks.add(
          "Only new connections have the database's settings: reconnect, and recycle connection pools.");
    }
    return remarks;
  }

  /** Starts PL/Java on trial. The installer's own connection takes the settings that worked. */
  private List<Setting> findJvm() throws SQLException {
    boolean tunes = needsOptions();
    List<Setting> forServer = List.of();
    Optional<StartFailure> failure = attempt(null, tunes);
    if (failure.filter(StartFailure::foundNoJvm).isPresent()
        && setting("libjvm_location").isEmpty()) {
      for (Jvm jvm : Jvm.suitable(jdbc)) {
        failure = attempt(jvm, tunes);
        if (failure.isEmpty()) {
          forServer = serverSettings(jvm);
          jdbc.execute("SET pljava.libjvm_location = " + Sql.literal(jvm.library()));
          break;
        }
      }
    }
    if (failure.isPresent()) {
      StartFailure.Cause cause = failure.get().cause(jdbc);
      throw new Failure(
          Failure.Kind.REFUSED,
          cause.found(),
          cause.fix() + " Or pass --host portable.",
          failure.get().error());
    }
    if (tunes) {
      jdbc.execute("SET pljava.vmoptions = " + Sql.literal(VM_OPTIONS));
    }
    return forServer;
  }

  /** For the whole server, so that a dump can be restored into a new database. */
  private List<Setting> serverSettings(Jvm jvm) throws SQLException {
    Setting location =
        new Setting(
            locate(jvm.library()),
            "Set pljava.libjvm_location to " + jvm.library() + " for the server.");
    return jvm.needsSandboxOption() && setting("vmoptions").isEmpty()
        ? List.of(
            location,
            new Setting(
                ALLOW_SANDBOX, "Set pljava.vmoptions to " + SANDBOX_OPTION + " for the server."))
        : List.of(location);
  }

  private List<Setting> databaseSettings() throws SQLException {
    List<Setting> settings = new ArrayList<>();
    if (needsOptions()) {
      settings.add(new Setting(tune(), "Set pljava.vmoptions for this database."));
    }
    if (needsWakeUps()) {
      settings.add(
          new Setting(wakeUps(), "Set client_connection_check_interval for this database."));
    }
    return settings;
  }

  /**
   * PL/Java's signal handlers do not wake a waiting backend, so a cancel would go unseen. This
   * timer does. A first call waits for it to ring once, so it is shorter than a JVM's start.
   */
  String wakeUps() throws SQLException {
    return alterDatabase() + " SET client_connection_check_interval = '250ms'";
  }

  /** Windows has no such timer. */
  boolean needsWakeUps() throws SQLException {
    return jdbc.holds(
        "current_setting('client_connection_check_interval') = '0' AND version() !~* 'windows|visual c'");
  }

  /** On a connection of its own, since a backend gets only one chance to start a JVM. */
  private Optional<StartFailure> attempt(@Nullable Jvm jvm, boolean tuned) throws SQLException {
    try (Connection connection = database.connect()) {
      Jdbc trial = new Jdbc(connection);
      if (jvm != null) {
        trial.execute("SET pljava.libjvm_location = " + Sql.literal(jvm.library()));
      }
      if (tuned) {
        trial.execute("SET pljava.vmoptions = " + Sql.literal(VM_OPTIONS));
      }
      trial.execute("SET client_connection_check_interval = 0");
      return StartFailure.of(
          trial,
          String.join(
              "; ",
              Deployer.KEEP_FROM_WORKERS,
              TAKE_TURNS,
              "CREATE EXTENSION IF NOT EXISTS pljava",
              "SELECT sqlj.get_classpath('pg_catalog')"));
    }
  }

  /** Our small heap is not for a database that runs other Java code too. */
  private boolean needsOptions() throws SQLException {
    return setting("vmoptions").filter(options -> !options.equals(SANDBOX_OPTION)).isEmpty()
        && !jdbc.holds(
            "EXISTS (SELECT FROM pg_proc JOIN pg_language l ON l.oid = prolang JOIN pg_namespace s ON s.oid = pronamespace WHERE lanname IN ('java', 'javau') AND nspname NOT IN ('sqlj', 'scd'))");
  }

  private Optional<String> setting(String name) throws SQLException {
    return jdbc.text("SELECT nullif(current_setting(?, true), '')", "pljava." + name);
  }

  static String locate(String library) {
    return "ALTER SYSTEM SET pljava.libjvm_location = " + Sql.literal(library);
  }

  String tune() throws SQLException {
    return alterDatabase() + " SET pljava.vmoptions = " + Sql.literal(VM_OPTIONS);
  }

  private String alterDatabase() throws SQLException {
    return "ALTER DATABASE " + Sql.name(jdbc.text("SELECT current_database()").orElseThrow());
  }
}
