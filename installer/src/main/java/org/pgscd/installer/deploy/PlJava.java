package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.JavaSettings.Setting;

/** Gets PL/Java running in a database whose server has its files. For a superuser. */
record PlJava(Database database, Jdbc jdbc) {
  static final String PACKAGE_HINT =
      "Install the package postgresql-NN-pljava (apt) or pljava_NN (rpm) on the server, for its major version NN";

  /** Two installers may run at once. */
  private static final String TAKE_TURNS = "SELECT pg_advisory_xact_lock(hashtext('pgscd pljava'))";

  static Optional<String> availableVersion(Jdbc jdbc) throws SQLException {
    return jdbc.text("SELECT default_version FROM pg_available_extensions WHERE name = 'pljava'");
  }

  static boolean isCreated(Jdbc jdbc) throws SQLException {
    return jdbc.holds("EXISTS (SELECT FROM pg_language WHERE lanname = 'java')");
  }

  /** The statements that {@link #start} would run. */
  List<String> preview() throws SQLException {
    Optional<Jvm> jvm = Jvm.ofServer(database, jdbc);
    JavaSettings settings = new JavaSettings(jdbc);
    List<String> statements = new ArrayList<>();
    for (Setting setting : settings.dueForServer(jvm)) {
      statements.add(setting.forServer() + ";");
    }
    for (Setting setting : settings.dueForDatabase(jvm)) {
      statements.add(setting.forDatabase(jdbc) + ";");
    }
    statements.add("CREATE EXTENSION IF NOT EXISTS pljava;");
    return statements;
  }

  /** Creates the extension and sets what the DBA has not. Returns the lines that tell of it. */
  List<String> start() throws SQLException {
    Optional<Jvm> jvm = Jvm.ofServer(database, jdbc);
    List<Setting> forServer = new JavaSettings(jdbc).dueForServer(jvm);
    List<Setting> forDatabase = new JavaSettings(jdbc).dueForDatabase(jvm);
    if (jdbc.isPooled()) {
      Failure.refuseIf(
          !forDatabase.isEmpty() || !isCreated(jdbc),
          "PL/Java cannot be set up through a connection pooler",
          "It takes new connections. Connect to the server itself, or pass --host portable.");
      return List.of();
    }
    List<Setting> all = new ArrayList<>(forServer);
    all.addAll(forDatabase);
    startOnTrial(all);
    takeOn(jdbc, all);

    List<String> remarks = new ArrayList<>();
    for (Setting setting : forServer) {
      jdbc.execute(setting.forServer());
      remarks.add("Set " + setting.name() + " to " + setting.value() + " for the server.");
    }
    if (!forServer.isEmpty()) {
      jdbc.execute("SELECT pg_reload_conf()");
    }
    jdbc.inTransaction(
        () -> {
          jdbc.execute(Deployer.KEEP_FROM_WORKERS + "; " + TAKE_TURNS);
          for (Setting setting : forDatabase) {
            jdbc.execute(setting.forDatabase(jdbc));
            remarks.add("Set " + setting.name() + " to " + setting.value() + " for this database.");
          }
        });
    if (!forDatabase.isEmpty()) {
      remarks.add(
          "Only new connections have the database's settings: reconnect, and recycle connection pools.");
    }
    return remarks;
  }

  /**
   * Settings are stored only once they have worked. The trial has a connection of its own, since a
   * backend gets only one chance to start a JVM.
   */
  private void startOnTrial(List<Setting> settings) throws SQLException {
    Optional<StartFailure> failure;
    try (Connection connection = database.connect()) {
      Jdbc trial = new Jdbc(connection);
      takeOn(trial, settings);
      trial.execute("SET client_connection_check_interval = 0");
      failure =
          StartFailure.of(
              trial,
              String.join(
                  "; ",
                  Deployer.KEEP_FROM_WORKERS,
                  TAKE_TURNS,
                  "CREATE EXTENSION IF NOT EXISTS pljava",
                  "SELECT sqlj.get_classpath('pg_catalog')"));
    }
    if (failure.isPresent()) {
      // So that the cause is looked for in the settings of the trial.
      takeOn(jdbc, settings);
      StartFailure.Cause cause = failure.get().cause(database, jdbc);
      throw new Failure(
          Failure.Kind.REFUSED,
          cause.found(),
          cause.fix() + " Or pass --host portable.",
          failure.get().error());
    }
  }

  private static void takeOn(Jdbc session, List<Setting> settings) throws SQLException {
    for (Setting setting : settings) {
      session.execute(setting.forSession());
    }
  }
}
