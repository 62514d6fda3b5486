package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;

/** What running Java inside the server can cost it, for a database on that host. */
record JavaChecks(Database database, Jdbc jdbc) {
  private static final String JAVA_FUNCTIONS =
      """
      SELECT 'scd.' || proname FROM pg_proc JOIN pg_language l ON l.oid = prolang
      WHERE pronamespace = 'scd'::regnamespace AND lanname = 'java' ORDER BY 1
      """;

  private static final String MAY_START_JAVA =
      "has_schema_privilege(?::name, 'sqlj', 'USAGE') %s has_function_privilege(?::name, 'scd._java_load()', 'EXECUTE')";

  List<Finding> examine() throws SQLException {
    List<Finding> findings = new ArrayList<>(runningJvm());
    String interval = "client_connection_check_interval";
    String wakeUps =
        "Without it a merge that waits cannot be cancelled. Run: "
            + JavaSettings.WAKE_UPS.forDatabase(jdbc)
            + ";";
    findings.add(
        Finding.warning(
            "cancelling",
            interval + " is " + jdbc.text("SHOW " + interval).orElseThrow(),
            new JavaSettings(jdbc).needsWakeUps() ? wakeUps : null));
    findings.add(
        Finding.warning(
            "shutdown",
            "an idle connection that has run Java does not notice a fast shutdown, and holds it up",
            "Close such connections first, or wake each that is left: pg_ctl kill HUP <its pid>"));
    return findings;
  }

  /** The warning that this connection's JVM deserves, if it is not Java 21 to 23. */
  Optional<Finding> risk() throws SQLException {
    JavaVersion java = runningVersion();
    String restarts =
        "on %s, terminating a backend during its first call of Java can restart the whole server";
    String unconfined =
        "on %s, PL/Java has no sandbox, so Java code can do all that the server's account can";
    Finding risk =
        java.canRestartTheServer()
            ? Finding.warning(
                "restarts",
                restarts.formatted(java),
                "Java 21 ends that. " + StartFailure.LOCATE_A_JVM)
            : Finding.warning(
                "sandbox",
                unconfined.formatted(java),
                "Only a superuser can add Java functions here. Java 21 to 23 have the sandbox.");
    return java.isRecommended() ? Optional.empty() : Optional.of(risk);
  }

  private JavaVersion runningVersion() throws SQLException {
    return new JavaVersion(
        Integer.parseInt(
            jdbc.text("SELECT substring(scd._engine_jvm() FROM '\\d+')").orElseThrow()));
  }

  private List<Finding> runningJvm() throws SQLException {
    String role = jdbc.text("SELECT current_user").orElseThrow();
    if (!jdbc.holds(MAY_START_JAVA.formatted("AND"), role, role)) {
      String fix = "As a superuser, run: " + rights("GRANT", "TO " + Sql.name(role));
      return List.of(Finding.failure("JVM", "role " + role + " may not start Java", fix));
    }
    try (Connection connection = database.connect()) {
      Jdbc trial = new Jdbc(connection);
      // One transaction, so that a pooler keeps us on one backend. Our timer stays quiet in it.
      connection.setAutoCommit(false);
      Optional<StartFailure> failure =
          StartFailure.of(
              trial, "SET LOCAL client_connection_check_interval = 0; SELECT scd._engine_jvm()");
      if (failure.isPresent()) {
        // A JVM that aborts takes its connection with it.
        if (!connection.isClosed()) {
          connection.rollback();
        }
        StartFailure.Cause cause = failure.get().cause(database, jdbc);
        return List.of(Finding.failure("JVM", cause.found(), cause.fix()));
      }
      JavaChecks started = new JavaChecks(database, trial);
      List<Finding> findings = new ArrayList<>();
      findings.add(Finding.fine("JVM", trial.text("SELECT scd._engine_jvm()").orElseThrow()));
      JavaVersion java = started.runningVersion();
      started.risk().ifPresent(findings::add);
      if (java.canRestartTheServer()) {
        findings.add(started.whoMayStartJava());
      }
      connection.rollback();
      findings.add(jvmOptions(java));
      return findings;
    }
  }

  private Finding whoMayStartJava() throws SQLException {
    String fix =
        "As a superuser, run: %s Then, for each role that declares or merges: %s"
            .formatted(rights("REVOKE", "FROM PUBLIC"), rights("GRANT", "TO <role>"));
    return jdbc.holds(MAY_START_JAVA.formatted("OR"), "public", "public")
        ? Finding.warning("Java rights", "every role may start Java", fix)
        : Finding.fine("Java rights", "only the roles that were granted it may start Java");
  }

  private String rights(String verb, String whom) throws SQLException {
    return "%1$s USAGE ON SCHEMA sqlj %2$s; %1$s EXECUTE ON FUNCTION %3$s %2$s;"
        .formatted(verb, whom, String.join(", ", jdbc.texts(JAVA_FUNCTIONS)));
  }

  private Finding jvmOptions(JavaVersion java) throws SQLException {
    String options = readable("pljava.vmoptions").orElse("none that this role can see");
    String tuning = JavaSettings.options(VmOptions.tunedFor(java)).forDatabase(jdbc);
    String fix = "For a faster start, as a superuser run: " + tuning + ";";
    return Finding.warning(
        "JVM options", options, options.contains("TieredStopAtLevel=1") ? null : fix);
  }

  private Optional<String> readable(String setting) {
    try {
      return jdbc.text("SELECT nullif(current_setting(?, true), '')", setting);
    } catch (SQLException forSuperusersOnly) {
      return Optional.empty();
    }
  }
}
