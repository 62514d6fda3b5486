package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Jdbc;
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
    findings.add(jvmOptions());
    PlJava plJava = new PlJava(database, jdbc);
    findings.add(
        Finding.of(
            "cancelling",
            !plJava.needsWakeUps(),
            Verdict.WARNING,
            "client_connection_check_interval is "
                + jdbc.text("SHOW client_connection_check_interval").orElseThrow(),
            "Without it a merge that waits cannot be cancelled. Run: " + plJava.wakeUps() + ";"));
    findings.add(
        new Finding(
            "shutdown",
            Verdict.WARNING,
            "an idle connection that has run Java does not notice a fast shutdown, and holds it up",
            "Close such connections first, or wake each that is left: pg_ctl kill HUP <its pid>"));
    return findings;
  }

  /**
   * A warning, if the JVM that a superuser's connection runs is one that can restart the server.
   */
  Optional<Finding> restartRisk() throws SQLException {
    String jvm = jdbc.text("SELECT scd._engine_jvm()").orElseThrow();
    int major = Integer.parseInt(jvm.replaceFirst("Java (\\d+).*", "$1"));
    if (major >= Jvm.FIRST_SAFE) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            "restarts",
            Verdict.WARNING,
            "on Java "
                + major
                + ", terminating a backend during its first call of Java can restart the whole server",
            "Java 21 ends that. " + StartFailure.LOCATE_A_JVM));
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
        connection.rollback();
        StartFailure.Cause cause = failure.get().cause(jdbc);
        return List.of(new Finding("JVM", Verdict.FAILED, cause.found(), cause.fix()));
      }
      JavaChecks started = new JavaChecks(database, trial);
      List<Finding> findings = new ArrayList<>();
      findings.add(
          new Finding(
              "JVM", Verdict.OK, trial.text("SELECT scd._engine_jvm()").orElseThrow(), null));
      Optional<Finding> risk = started.restartRisk();
      if (risk.isPresent()) {
        findings.addAll(List.of(risk.get(), started.whoMayStartJava()));
      }
      connection.rollback();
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

  private Finding jvmOptions() throws SQLException {
    Optional<String> options = readable("pljava.vmoptions");
    return Finding.of(
        "JVM options",
        options.filter(flags -> flags.contains("TieredStopAtLevel=1")).isPresent(),
        Verdict.WARNING,
        options.orElse("none that this role can see"),
        "For a faster start, as a superuser run: " + new PlJava(database, jdbc).tune() + ";");
  }

  private Optional<String> readable(String setting) {
    try {
      return jdbc.text("SELECT nullif(current_setting(?, true), '')", setting);
    } catch (SQLException forSuperusersOnly) {
      return Optional.empty();
    }
  }
}
