package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.Finding.Verdict;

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
    findings.add(
        Finding.of(
            "cancelling",
            !new JavaSettings(jdbc).needsWakeUps(),
            Verdict.WARNING,
            "client_connection_check_interval is "
                + jdbc.text("SHOW client_connection_check_interval").orElseThrow(),
            "Without it a merge that waits cannot be cancelled. Run: "
                + JavaSettings.WAKE_UPS.forDatabase(jdbc)
                + ";"));
    findings.add(
        new Finding(
            "shutdown",
            Verdict.WARNING,
            "an idle connection that has run Java does not notice a fast shutdown, and holds it up",
            "Close such connections first, or wake each that is left: pg_ctl kill HUP <its pid>"));
    return findings;
  }

  /** The warning that this connection's JVM deserves, if it is not Java 21 to 23. */
  Optional<Finding> risk() throws SQLException {
    JavaVersion java = runningVersion();
    if (java.canRestartTheServer()) {
      return Optional.of(
          new Finding(
              "restarts",
              Verdict.WARNING,
              "on "
                  + java
                  + ", terminating a backend during its first call of Java can restart the whole server",
              "Java 21 ends that. " + StartFailure.LOCATE_A_JVM));
    }
    return java.hasSandbox()
        ? Optional.empty()
        : Optional.of(
            new Finding(
                "sandbox",
                Verdict.WARNING,
                "on "
                    + java
                    + ", PL/Java has no sandbox, so Java code can do all that the server's account can",
                "Only a superuser can add Java functions here. Java 21 to 23 have the sandbox."));
  }

  private JavaVersion runningVersion() throws SQLException {
    return new JavaVersion(
        Integer.parseInt(
            jdbc.text("SELECT substring(scd._engine_jvm() FROM '\\d+')").orElseThrow()));
  }

  private List<Finding> runningJvm() throws SQLException {
    String role = jdbc.text("SELECT current_user").orElseThrow();
    if (!jdbc.holds(MAY_START_JAVA.formatted("AND"), role, role)) {
      return List.of(
          new Finding(
              "JVM",
              Verdict.FAILED,
              "role " + role + " may not start Java",
              "As a superuser, run: " + rights("GRANT", "TO " + Sql.name(role))));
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
        return List.of(new Finding("JVM", Verdict.FAILED, cause.found(), cause.fix()));
      }
      JavaChecks started = new JavaChecks(database, trial);
      List<Finding> findings = new ArrayList<>();
      findings.add(
          new Finding(
              "JVM", Verdict.OK, trial.text("SELECT scd._engine_jvm()").orElseThrow(), null));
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
    boolean anyone = jdbc.holds(MAY_START_JAVA.formatted("OR"), "public", "public");
    return Finding.of(
        "Java rights",
        !anyone,
        Verdict.WARNING,
        anyone ? "every role may start Java" : "only the roles that were granted it may start Java",
        "As a superuser, run: "
            + rights("REVOKE", "FROM PUBLIC")
            + " Then, for each role that declares or merges: "
            + rights("GRANT", "TO <role>"));
  }

  private String rights(String verb, String whom) throws SQLException {
    return "%1$s USAGE ON SCHEMA sqlj %2$s; %1$s EXECUTE ON FUNCTION %3$s %2$s;"
        .formatted(verb, whom, String.join(", ", jdbc.texts(JAVA_FUNCTIONS)));
  }

  private Finding jvmOptions(JavaVersion java) throws SQLException {
    Optional<String> options = readable("pljava.vmoptions");
    return Finding.of(
        "JVM options",
        options.filter(flags -> flags.contains("TieredStopAtLevel=1")).isPresent(),
        Verdict.WARNING,
        options.orElse("none that this role can see"),
        "For a faster start, as a superuser run: "
            + JavaSettings.options(VmOptions.tunedFor(java)).forDatabase(jdbc)
            + ";");
  }

  private Optional<String> readable(String setting) {
    try {
      return jdbc.text("SELECT nullif(current_setting(?, true), '')", setting);
    } catch (SQLException forSuperusersOnly) {
      return Optional.empty();
    }
  }
}
