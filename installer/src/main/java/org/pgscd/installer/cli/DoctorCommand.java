package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.Doctor;
import org.pgscd.installer.deploy.Finding;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description = "Check each prerequisite, and give the fix for each that is missing.",
    footer = "  scd doctor --url postgresql://localhost/warehouse")
final class DoctorCommand extends DatabaseCommand {
  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException {
    List<Finding> findings = new Doctor(database, jdbc).examine();
    String text =
        findings.stream()
            .map(
                finding ->
                    "%-8s %-12s %s%s"
                        .formatted(
                            Spelling.word(finding.verdict()),
                            finding.check(),
                            finding.found(),
                            finding.fix() == null ? "" : "\n" + " ".repeat(22) + finding.fix()))
            .collect(Collectors.joining("\n"));
    return new Outcome(
        findings.stream().noneMatch(finding -> finding.verdict() == Finding.Verdict.FAILED),
        text,
        Map.of("checks", findings));
  }
}
