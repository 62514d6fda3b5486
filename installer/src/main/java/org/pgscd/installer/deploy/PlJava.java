package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.connection.Database;

/** Gets PL/Java running in a database whose server has its files. */
record PlJava(Database database, Jdbc jdbc) {
  static final String PACKAGE_HINT =
      "Install the package postgresql-NN-pljava (apt) or pljava_NN (rpm) on the server, for its major version NN";

  /** A small, quickly started JVM. Java 18 to 23 need the last one for the sandbox. */
  static final String VM_OPTIONS =
      "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms8m -Xmx64m -Djava.security.manager=allow";

  /** From Java 24 on there is no sandbox. */
  private static final String SUITABLE_JVMS =
      """
      SELECT library
      FROM (SELECT '/usr/lib/jvm/' || pg_ls_dir('/usr/lib/jvm', true, false) UNION SELECT ?) jvm (home),
           concat(home, '/lib/server/libjvm.so') library,
           LATERAL (SELECT CASE WHEN NOT (pg_stat_file(home, true)).isdir THEN NULL
                                WHEN (pg_stat_file(library, true)).size > 0
                                THEN substring(pg_read_file(home || '/release', 0, 10000, true) FROM 'JAVA_VERSION="(\\d+)')::int END) v (major)
      WHERE major BETWEEN 17 AND 23
      ORDER BY major, home
      """;

  static boolean isAvailable(Jdbc jdbc) throws SQLException {
    return jdbc.holds("EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pljava')");
  }

  static List<String> suitableJvms(Jdbc jdbc) throws SQLException {
    try {
      return jdbc.texts(SUITABLE_JVMS, System.getProperty("java.home"));
    } catch (SQLException unreadable) {
      // The server may not enter the folder of the installer's own JDK.
      return jdbc.texts(SUITABLE_JVMS, "/usr/lib/jvm/default-java");
    }
  }

  /** The statements that {@link #start} would most likely run. */
  List<String> preview() throws SQLException {
    List<String> statements = new ArrayList<>();
    if (setting("libjvm_location").isEmpty()) {
      suitableJvms(jdbc).stream()
          .limit(1)
          .forEach(
              library ->
                  statements.add(locate(library) + "; -- unless PL/Java finds a JVM itself"));
    }
    if (needsOptions()) {
      statements.add(tune() + ";");
    }
    if (needsWakeUps()) {
      statements.add(wakeUps() + ";");
    }
    statements.add("CREATE EXTENSION IF NOT EXISTS pljava;");
    return statements;
  }

  /** Creates the extension and sets what the DBA has not. Returns a line on each setting made. */
  List<String> start() throws SQLException {
    List<String> made = new ArrayList<>();
    boolean tunes = needsOptions();
    Optional<SQLException> failure = attempt(null, tunes);
    if (failure.isPresent() && setting("libjvm_location").isEmpty()) {
      for (String library : suitableJvms(jdbc)) {
        if (attempt(library, tunes).isEmpty()) {
          // For the whole server, so that a dump can be restored into a new database.
          jdbc.execute("SET pljava.libjvm_location = " + Sql.literal(library));
          jdbc.execute(locate(library));
          jdbc.execute("SELECT pg_reload_conf()");
          made.add("Set pljava.libjvm_location to " + library + " for the server.");
          failure = Optional.empty();
          break;
        }
      }
    }
    if (failure.isPresent()) {
      throw new Failure(
          Failure.Kind.REFUSED,
          "PL/Java could not start a JVM: " + ServerMessage.of(failure.get()).message(),
          "Install Java 17 to 23 on the server, and run: "
              + locate("/path/to/jdk/lib/server/libjvm.so")
              + "; SELECT pg_reload_conf(); Java 18 to 23 also need -Djava.security.manager=allow in pljava.vmoptions. Or pass --host portable.",
          failure.get());
    }
    if (tunes) {
      jdbc.execute("SET pljava.vmoptions = " + Sql.literal(VM_OPTIONS));
      jdbc.execute(tune());
      made.add("Set pljava.vmoptions for this database.");
    }
    if (needsWakeUps()) {
      jdbc.execute(wakeUps());
      made.add("Set client_connection_check_interval for this database.");
    }
    return made;
  }

  /**
   * PL/Java's signal handlers do not wake a waiting backend, so a cancel would go unseen. This
   * timer does.
   */
  private String wakeUps() throws SQLException {
    return "ALTER DATABASE "
        + Sql.name(jdbc.connection().getCatalog())
        + " SET client_connection_check_interval = '500ms'";
  }

  /**
   * Asks a new connection, since the installer's own has the setting. Windows has no such timer.
   */
  private boolean needsWakeUps() throws SQLException {
    try (Connection fresh = database.connect()) {
      return new Jdbc(fresh)
          .holds(
              "current_setting('client_connection_check_interval') = '0' AND version() !~* 'windows|visual c'");
    }
  }

  /** On a connection of its own, since a backend gets only one chance to start a JVM. */
  private Optional<SQLException> attempt(@Nullable String library, boolean tuned) {
    try (Connection connection = database.connect()) {
      Jdbc trial = new Jdbc(connection);
      if (library != null) {
        trial.execute("SET pljava.libjvm_location = " + Sql.literal(library));
      }
      if (tuned) {
        trial.execute("SET pljava.vmoptions = " + Sql.literal(VM_OPTIONS));
      }
      trial.execute("CREATE EXTENSION IF NOT EXISTS pljava");
      trial.execute("SELECT sqlj.get_classpath('pg_catalog')");
      return Optional.empty();
    } catch (SQLException e) {
      return Optional.of(e);
    }
  }

  /** Our small heap is not for a database that runs other Java code too. */
  private boolean needsOptions() throws SQLException {
    return setting("vmoptions").isEmpty()
        && !jdbc.holds(
            "EXISTS (SELECT FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE lanname IN ('java', 'javau') AND pronamespace::regnamespace::text NOT IN ('sqlj', 'scd'))");
  }

  private Optional<String> setting(String name) throws SQLException {
    return jdbc.text("SELECT nullif(current_setting(?, true), '')", "pljava." + name);
  }

  static String locate(String library) {
    return "ALTER SYSTEM SET pljava.libjvm_location = " + Sql.literal(library);
  }

  String tune() throws SQLException {
    return "ALTER DATABASE "
        + Sql.name(jdbc.connection().getCatalog())
        + " SET pljava.vmoptions = "
        + Sql.literal(VM_OPTIONS);
  }
}
