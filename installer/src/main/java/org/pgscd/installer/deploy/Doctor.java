package org.pgscd.installer.deploy;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;

/** Checks each prerequisite, and changes nothing. */
public record Doctor(Database database, Jdbc jdbc) {
  public List<Finding> examine() throws SQLException, IOException {
    Installation installed = Installation.find(jdbc).orElse(null);
    boolean onJava = installed != null && installed.host() == Host.PLJAVA;
    List<Finding> findings = new ArrayList<>(Check.SERVER.examine(jdbc));
    findings.add(release(installed));
    List<String> missing =
        installed == null ? List.of() : new Inventory(jdbc, new Release()).missing(installed);
    if (!missing.isEmpty()) {
      findings.add(
          Finding.failure(
              "objects",
              "missing: " + String.join(", ", missing),
              "Run \"scd install\", which puts them back."));
    } else if (installed != null) {
      findings.add(Finding.fine("objects", "none is missing"));
    }
    Optional<String> plJava = PlJava.availableVersion(jdbc);
    String fix =
        plJava.isPresent() ? null : PlJava.PACKAGE_HINT + ". The portable host works without it.";
    findings.add(
        Finding.of(
            "PL/Java",
            onJava ? Finding.Verdict.FAILED : Finding.Verdict.WARNING,
            plJava.orElse("not on the server"),
            fix));
    if (onJava && missing.isEmpty()) {
      findings.addAll(new JavaChecks(database, jdbc).examine());
    } else if (!onJava && plJava.isPresent() && jdbc.isSuperuser()) {
      findings.add(unusedJvm());
    }
    for (Check check : Check.values()) {
      boolean applies =
          switch (check) {
            case SERVER -> false;
            case CRON, RIGHTS -> true;
            case JOBS -> missing.isEmpty() && jdbc.holds("to_regproc('scd._jobs') IS NOT NULL");
            case BACKUPS -> installed != null;
            case PRIVILEGES ->
                missing.isEmpty() && jdbc.holds("to_regproc('scd._excess_rights') IS NOT NULL");
            case PLANS -> missing.isEmpty() && installed != null && !onJava;
          };
      findings.addAll(applies ? check.examine(jdbc) : List.of());
    }
    return findings;
  }

  /** What PL/Java would run on, in a database that does not use it. */
  private Finding unusedJvm() throws SQLException {
    Optional<Jvm> jvm = Jvm.ofServer(database, jdbc);
    String fix = "The portable host needs no JVM. For PL/Java: " + StartFailure.LOCATE_A_JVM;
    return HostChoice.objectionTo(jvm)
        .map(reason -> Finding.warning("JVM", "PL/Java " + reason, fix))
        .orElseGet(() -> Finding.fine("JVM", jvm.orElseThrow().library()));
  }

  private Finding release(@Nullable Installation found) throws SQLException {
    if (found == null) {
      boolean emptied = Installation.findEmptied(jdbc).isPresent();
      return Finding.failure(
          "pgscd",
          emptied ? "its tables are empty, as after a schema-only dump" : "not installed",
          "Run \"scd install\".");
    }
    String own = Installation.ownVersion();
    String fix = "This installer is " + own + ". Run \"scd upgrade\" with the newer of the two.";
    return Finding.warning("pgscd", found.describe(), found.version().equals(own) ? null : fix);
  }
}
