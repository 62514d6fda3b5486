package org.pgscd.installer.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pgscd.extension.Failure;
import org.pgscd.installer.apply.Applier;
import org.pgscd.installer.apply.DeclaredState.Difference;

/** The command apply. */
final class Applying {
  private Applying() {}

  static Outcome run(Call call) throws SQLException, IOException {
    String changelog = call.text(Argument.CHANGELOG);
    if (changelog != null && !Files.isRegularFile(Path.of(changelog))) {
      throw Failure.usage(
          "changelog " + changelog + " is not a file",
          "Give the path of a .yaml, .xml or .sql file.");
    }
    boolean dryRun = call.has(Argument.DRY_RUN);
    Applier applier = new Applier(call.installed(), call.output()::notice, dryRun);
    Applier.Applied applied =
        changelog == null
            ? applier.refreshOwn()
            : applier.apply(
                call.database(),
                Path.of(changelog),
                call.text(Argument.TRACKING_SCHEMA),
                call.text(Argument.CONTEXTS));
    Map<String, Object> facts = new HashMap<>();
    facts.putAll(Map.of("changesets", applied.changeSets(), "dimensions", applied.dimensions()));
    facts.putAll(Map.of("undeclared", applied.undeclared(), "refused", applied.refused()));
    List<String> lines = new ArrayList<>();
    if (dryRun) {
      facts.putAll(Map.of("untried", applied.untried(), "differences", applied.differences()));
      forecast(applied, lines);
    } else {
      lines.add("Changesets run: " + listed(applied.changeSets()));
      lines.add("Dimensions up to date: " + listed(applied.dimensions()));
    }
    if (!applied.undeclared().isEmpty()) {
      lines.add("Not declared: " + listed(applied.undeclared()));
    }
    applied.refused().forEach(call.output()::refusal);
    return new Outcome(applied.refused().isEmpty(), String.join("\n", lines), facts);
  }

  private static void forecast(Applier.Applied applied, List<String> lines) {
    lines.add("Changesets that would run: " + listed(applied.changeSets()));
    if (!applied.untried().isEmpty()) {
      lines.add("Not tried, since a rollback cannot take them back: " + listed(applied.untried()));
    }
    applied.differences().stream()
        .collect(groupingBy(Difference::dimension, TreeMap::new, toList()))
        .forEach((table, differences) -> lines.add(table + ":" + describe(differences)));
    lines.add("A dry run: nothing was changed.");
  }

  /** A new dimension's options are in the changelog, or are the defaults, so it takes one line. */
  private static String describe(List<Difference> differences) {
    Difference first = differences.get(0);
    if (!first.part().equals("dimension")) {
      return differences.stream().map(each -> "\n  " + describe(each)).collect(joining());
    }
    return first.after() == null
        ? " undefined"
        : differences.stream()
            .filter(difference -> difference.part().equals("column"))
            .map(Difference::name)
            .collect(joining(", ", " declared, on a table that is " + first.after() + " (", ")"));
  }

  private static String describe(Difference one) {
    String change =
        requireNonNullElse(one.before(), "none") + " → " + requireNonNullElse(one.after(), "none");
    return one.part().equals("name")
        ? "renamed from " + one.name()
        : one.part() + " " + one.name() + ": " + change;
  }

  private static String listed(List<String> names) {
    return names.isEmpty() ? "none" : String.join(", ", names);
  }
}
