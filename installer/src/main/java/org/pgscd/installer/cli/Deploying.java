package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.installer.deploy.Deployer;
import org.pgscd.installer.deploy.Doctor;
import org.pgscd.installer.deploy.Finding;
import org.pgscd.installer.deploy.Uninstaller;

/** The commands that install, check and remove pgscd. */
final class Deploying {
  private Deploying() {}

  static Outcome upgrade(Call call) throws SQLException, IOException {
    if (Installation.findEmptied(call.jdbc()).isEmpty()) {
      Installation.require(call.jdbc());
    }
    return install(call);
  }

  static Outcome install(Call call) throws SQLException, IOException {
    Deployer deployer = new Deployer(call.database(), call.jdbc());
    Deployer.Deployed done =
        deployer.deploy(call.value(Argument.HOST, Host.class), call.has(Argument.DRY_RUN));
    List<String> lines = new ArrayList<>(done.remarks());
    if (!done.changesets().isEmpty()) {
      // There are over a hundred files, so a folder stands for those in it.
      Stream<String> folders =
          done.changesets().stream().map(name -> name.replaceFirst("^(sql/[^/]+)/.*", "$1/*"));
      lines.add("Changesets run: " + String.join(", ", folders.distinct().toList()));
    }
    lines.add(conclusion(done));
    if (!done.script().isEmpty()) {
      lines.replaceAll(line -> "-- " + line);
      lines.add(done.script());
    }
    Map<String, Object> facts =
        new HashMap<>(
            Map.of("version", done.now().version(), "host", done.now().host().toString()));
    facts.put("changed", done.changes() && done.script().isEmpty());
    facts.putAll(
        Map.of(
            "remarks", done.remarks(), "changesets", done.changesets(), "script", done.script()));
    return new Outcome(true, String.join("\n", lines), facts);
  }

  private static String conclusion(Deployer.Deployed done) {
    String release = "pgscd " + done.now().describe();
    if (!done.changes()) {
      return "Up to date: " + release + ".";
    } else if (!done.script().isEmpty()) {
      return "Would install " + release + ".";
    }
    String former = done.before().map(old -> ", in place of " + old.describe()).orElse("");
    return done.before().equals(Optional.of(done.now()))
        ? "Repaired " + release + "."
        : "Installed " + release + former + ".";
  }

  static Outcome doctor(Call call) throws SQLException, IOException {
    List<Finding> findings = new Doctor(call.database(), call.jdbc()).examine();
    boolean ok = findings.stream().noneMatch(each -> each.verdict() == Finding.Verdict.FAILED);
    return new Outcome(
        ok,
        String.join("\n", findings.stream().map(Deploying::line).toList()),
        Map.of("checks", findings));
  }

  private static String line(Finding finding) {
    String fix = finding.fix() == null ? "" : "\n" + " ".repeat(22) + finding.fix();
    return "%-8s %-12s %s%s"
        .formatted(Spelling.word(finding.verdict()), finding.check(), finding.found(), fix);
  }

  static Outcome uninstall(Call call) throws SQLException, IOException {
    Uninstaller.Kept kept =
        new Uninstaller(call.jdbc()).uninstall(call.has(Argument.EVEN_DECLARED));
    String text =
        "Removed pgscd. Dimension tables stay."
            + line("So do their ledgers, which a later install resumes with: ", kept.ledgers())
            + line(
                "So do their journals, which hold the values that runs replaced: ",
                kept.journals());
    return new Outcome(true, text, Map.of("ledgers", kept.ledgers(), "journals", kept.journals()));
  }

  private static String line(String opening, List<String> tables) {
    return tables.isEmpty() ? "" : "\n" + opening + String.join(", ", tables);
  }
}
