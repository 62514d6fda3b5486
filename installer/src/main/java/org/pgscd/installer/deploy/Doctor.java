package org.pgscd.installer.deploy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Host;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.connection.Database;

/** Checks each prerequisite, and changes nothing. */
public record Doctor(Database database, Jdbc jdbc) {

  /** How a check came out. Only a failure stands in the way of merging. */
  public enum Verdict {
    OK,
    WARNING,
    FAILED
  }

  /** One check, with the fix if it needs one. */
  public record Finding(String check, Verdict verdict, String found, @Nullable String fix) {
    static Finding of(String check, boolean fine, Verdict otherwise, String found, String fix) {
      return new Finding(check, fine ? Verdict.OK : otherwise, found, fine ? null : fix);
    }

    static Finding ok(String check, String found) {
      return new Finding(check, Verdict.OK, found, null);
    }
  }

  public List<Finding> examine() throws SQLException {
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
    findings.add(
        Finding.of(
            "PL/Java",
            hasJava,
            onJava ? Verdict.FAILED : Verdict.WARNING,
            jdbc.text("SELECT default_version FROM pg_available_extensions WHERE name = 'pljava'")
                .orElse("not on the server"),
            PlJava.PACKAGE_HINT + ". The portable host works without it."));
    if (onJava) {
      findings.add(runningJvm());
      findings.add(jvmOptions());
    } else if (hasJava && jdbc.isSuperuser()) {
      List<String> jvms = PlJava.suitableJvms(jdbc);
      findings.add(
          Finding.of(
              "JVM",
              !jvms.isEmpty(),
              Verdict.WARNING,
              jvms.isEmpty() ? "no Java 17 to 23 found" : jvms.get(0),
              locateJvm()));
    }
    findings.add(cron());
    findings.add(rights(installed.isPresent()));
    if (installed.isPresent() && !onJava) {
      findings.add(storedPlans());
    }
    return findings;
  }

  private static Finding release(Optional<Installation> installed) {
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
        .orElse(new Finding("pgscd", Verdict.FAILED, "not installed", "Run \"scd install\"."));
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

  private Finding runningJvm() {
    try (Connection trial = database.connect()) {
      return Finding.ok("JVM", new Jdbc(trial).text("SELECT scd._engine_jvm()").orElseThrow());
    } catch (SQLException e) {
      return new Finding("JVM", Verdict.FAILED, ServerMessage.of(e).message(), locateJvm());
    }
  }

  private static String locateJvm() {
    return "Install Java 17 to 23 on the server. As a superuser, run: "
        + PlJava.locate("/path/to/jdk/lib/server/libjvm.so")
        + "; SELECT pg_reload_conf();";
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
          "As a superuser, run: GRANT USAGE ON SCHEMA cron TO " + role() + ";");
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

  private Optional<String> readable(String setting) {
    try {
      return jdbc.text("SELECT nullif(current_setting(?, true), '')", setting);
    } catch (SQLException forSuperusersOnly) {
      return Optional.empty();
    }
  }
}
