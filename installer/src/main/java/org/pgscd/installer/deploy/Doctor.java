package org.pgscd.installer.deploy;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.Finding.Verdict;

/** Checks each prerequisite, and changes nothing. */
public record Doctor(Database database, Jdbc jdbc) {

  public List<Finding> examine() throws SQLException, IOException {
    Optional<Installation> installed = Installation.find(jdbc);
    boolean onJava = installed.filter(found -> found.host() == Host.PLJAVA).isPresent();
    boolean hasJava = PlJava.isAvailable(jdbc);
    List<Finding> findings = new ArrayList<>();
    findings.add(
        Finding.of(
            "server",
            jdbc.connection().getMetaData().getDatabaseMajorVersion() >= Deployer.OLDEST_SERVER,
            Verdict.FAILED,
            "PostgreSQL " + jdbc.text("SHOW server_version").orElseThrow(),
            "Upgrade to PostgreSQL " + Deployer.OLDEST_SERVER + " or later."));
    findings.add(release(installed));
    List<String> missing =
        installed.isPresent()
            ? new Inventory(jdbc, new Release()).missing(installed.get())
            : List.of();
    if (installed.isPresent()) {
      findings.add(
          Finding.of(
              "objects",
              missing.isEmpty(),
              Verdict.FAILED,
              missing.isEmpty() ? "none is missing" : "missing: " + String.join(", ", missing),
              "Run \"scd install\", which puts them back."));
    }
    findings.add(
        Finding.of(
            "PL/Java",
            hasJava,
            onJava ? Verdict.FAILED : Verdict.WARNING,
            jdbc.text("SELECT default_version FROM pg_available_extensions WHERE name = 'pljava'")
                .orElse("not on the server"),
            PlJava.PACKAGE_HINT + ". The portable host works without it."));
    if (onJava && missing.isEmpty()) {
      findings.addAll(new JavaChecks(database, jdbc).examine());
    } else if (!onJava && hasJava && jdbc.isSuperuser()) {
      findings.add(unusedJvm());
    }
    findings.add(cron());
    if (jdbc.holds("to_regproc('scd._jobs') IS NOT NULL") && missing.isEmpty()) {
      findings.addAll(stalledJobs());
    }
    findings.add(rights(installed.isPresent()));
    if (installed.isPresent()) {
      findings.add(DumpRights.examine(jdbc));
    }
    if (jdbc.holds("to_regproc('scd._excess_rights') IS NOT NULL") && missing.isEmpty()) {
      findings.add(ExcessRights.examine(jdbc));
    }
    if (installed.isPresent() && !onJava && missing.isEmpty()) {
      findings.add(storedPlans());
    }
    return findings;
  }

  /** What PL/Java would run on, in a database that does not use it. */
  private Finding unusedJvm() throws SQLException {
    Optional<Jvm> jvm = Jvm.ofServer(database, jdbc);
    Optional<String> objection = HostChoice.objectionTo(jvm);
    return Finding.of(
        "JVM",
        objection.isEmpty(),
        Verdict.WARNING,
        objection.map(reason -> "PL/Java " + reason).orElseGet(() -> jvm.orElseThrow().library()),
        "The portable host needs no JVM. For PL/Java: " + StartFailure.LOCATE_A_JVM);
  }

  private Finding release(Optional<Installation> installed) throws SQLException {
    String absent =
        Installation.findEmptied(jdbc).isPresent()
            ? "its tables are empty, as after a schema-only dump"
            : "not installed";
    return installed
        .map(
            found ->
                Finding.of(
                    "pgscd",
                    found.version().equals(Installation.ownVersion()),
                    Verdict.WARNING,
                    found.version() + " on the " + found.host() + " host",
                    "This installer is "
                        + Installation.ownVersion()
                        + ". Run \"scd upgrade\" with the newer of the two."))
        .orElse(new Finding("pgscd", Verdict.FAILED, absent, "Run \"scd install\"."));
  }

  private Finding storedPlans() throws SQLException {
    List<String> outdated =
        jdbc.texts(
            "SELECT dimension FROM scd._registry r WHERE declared AND scd._shape(r) IS DISTINCT FROM shape ORDER BY 1");
    return Finding.of(
        "plans",
        outdated.isEmpty(),
        Verdict.FAILED,
        outdated.isEmpty()
            ? "match their sources"
            : "columns have changed for " + String.join(", ", outdated),
        "Run \"scd apply\" as the owner.");
  }

  private Finding cron() throws SQLException {
    Optional<String> version =
        jdbc.text("SELECT extversion FROM pg_extension WHERE extname = 'pg_cron'");
    if (version.isPresent()) {
      boolean usable = jdbc.holds("has_schema_privilege('cron', 'USAGE')");
      return Finding.of(
          "pg_cron",
          usable,
          Verdict.WARNING,
          version.get() + (usable ? "" : ", but not for this role"),
          "As the server's administrator, run: GRANT USAGE ON SCHEMA cron TO " + role() + ";");
    }
    String here = jdbc.connection().getCatalog();
    Optional<String> home =
        jdbc.text(
            "SELECT datname FROM pg_stat_activity WHERE application_name = 'pg_cron scheduler'");
    if (home.isEmpty()) {
      return new Finding(
          "pg_cron",
          Verdict.WARNING,
          "not found",
          "To schedule merges, install its package, add pg_cron to shared_preload_libraries, set cron.database_name = "
              + Sql.literal(here)
              + ", restart, and run: CREATE EXTENSION pg_cron;");
    }
    return home.get().equals(here)
        ? new Finding(
            "pg_cron",
            Verdict.WARNING,
            "loaded, but not created",
            "As a superuser, run: CREATE EXTENSION pg_cron;")
        : new Finding(
            "pg_cron",
            Verdict.WARNING,
            "lives in database " + home.get(),
            "Call scd.schedule here, and run the statement that it gives you there.");
  }

  private List<Finding> stalledJobs() throws SQLException {
    return jdbc
        .texts(
            "SELECT format('the job of %s %s', dimension, problem) FROM scd._jobs() WHERE problem IS NOT NULL")
        .stream()
        .map(
            found ->
                new Finding(
                    "jobs",
                    Verdict.WARNING,
                    found,
                    "Repair that, or remove the job. cron.job_run_details has its attempts."))
        .toList();
  }

  private Finding rights(boolean installed) throws SQLException {
    String needed = installed ? "TEMPORARY" : "CREATE";
    boolean granted = jdbc.holds("has_database_privilege(current_database(), ?)", needed);
    return Finding.of(
        "rights",
        granted,
        Verdict.FAILED,
        "role "
            + role()
            + (granted ? " may " : " may not ")
            + (installed ? "create the work tables of a merge" : "install pgscd"),
        "As the database's owner, run: GRANT "
            + needed
            + " ON DATABASE "
            + Sql.name(jdbc.connection().getCatalog())
            + " TO "
            + role()
            + ";");
  }

  private String role() throws SQLException {
    return jdbc.text("SELECT quote_ident(current_user)").orElseThrow();
  }
}
