package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Host;

/** The scenarios, for the baseline and for us in turn. Our rows must equal the baseline's. */
final class Scenarios {
  private final Set<Scenario> wanted;
  private final Textbook textbook;
  private final Timings merges = new Timings();
  private final Timings undos = new Timings();
  private final List<String> notes = new ArrayList<>();
  private @Nullable String digestAfterLate;

  private Scenarios(Set<Scenario> wanted, Textbook textbook) {
    this.wanted = wanted;
    this.textbook = textbook;
  }

  static String run(List<Lab> labs, Set<Scenario> wanted, int runs) throws SQLException {
    Scenarios scenarios = new Scenarios(wanted, new Textbook(labs.get(0)));
    for (int run = 0; run < runs; run++) {
      scenarios.baseline();
      for (Lab lab : labs) {
        scenarios.play(lab, false, run == 0);
        scenarios.play(lab, true, run == 0);
      }
    }
    if (labs.get(0).host() == Host.PLJAVA) {
      scenarios.notes.add("After all of that: " + labs.get(0).one("SELECT scd._engine_jvm()"));
    }
    return scenarios.report();
  }

  private void baseline() throws SQLException {
    textbook.run(wanted.stream().map(Scenario::baseline).collect(Collectors.toSet()));
    for (Scenario scenario : wanted) {
      if (scenario != Scenario.UNDO) {
        merges.add(scenario.label(), Textbook.COLUMN, textbook.seconds(scenario.baseline()));
      }
    }
  }

  private void play(Lab lab, boolean dated, boolean firstRun) throws SQLException {
    String column = lab.host() + (dated ? ", effective_at" : "");
    ScenarioPlayer player = new ScenarioPlayer(lab, dated);
    for (Scenario scenario : wanted) {
      if (scenario.needsEffectiveAt() && !dated) {
        continue;
      }
      double seconds = player.play(scenario);
      if (scenario == Scenario.UNDO) {
        undos.add(column, "daily", player.dailySeconds());
        undos.add(column, "undoing it", seconds);
      } else {
        merges.add(scenario.label(), column, seconds);
      }
      if (firstRun) {
        checkRows(lab, scenario);
        if (scenario == Scenario.DAILY) {
          noteSize(lab, "daily (" + column + "), the journal", Lab.JOURNAL);
        } else if (scenario == Scenario.HISTORY) {
          noteSize(lab, "history (" + column + "), the ledger", Lab.LEDGER);
        }
      }
    }
  }

  private void checkRows(Lab lab, Scenario scenario) throws SQLException {
    // An undo retires the rows that it withdraws.
    String versions =
        scenario == Scenario.UNDO
            ? "SELECT * FROM dim WHERE record_version IS NOT NULL"
            : "TABLE dim";
    boolean late = scenario == Scenario.LATE || scenario == Scenario.LATE_ROLES;
    Lab.check(
        "the digest after " + scenario.label(),
        lab.digest(versions),
        late ? digestAfterLate(lab) : textbook.digest(scenario.baseline()));
  }

  private String digestAfterLate(Lab lab) throws SQLException {
    if (digestAfterLate == null) {
      digestAfterLate =
          lab.digest(Customers.versionsOf("TABLE load.history UNION ALL TABLE load.late"));
    }
    return digestAfterLate;
  }

  private void noteSize(Lab lab, String what, String table) throws SQLException {
    notes.add(
        String.format(
            Locale.ROOT,
            "After %s is %.1f%% of the dimension, indexes included.",
            what,
            100.0 * lab.bytes(table) / lab.bytes("dim")));
  }

  private String report() {
    String borrowed =
        wanted.stream()
            .filter(scenario -> scenario.needsEffectiveAt() && scenario != Scenario.HISTORY)
            .map(
                scenario ->
                    "The baseline of \"%s\" is the textbook's %s.\n"
                        .formatted(
                            scenario.label(), scenario.baseline().name().toLowerCase(Locale.ROOT)))
            .collect(Collectors.joining());
    return List.of(merges.table(), undos.table(), borrowed + String.join("\n", notes)).stream()
        .filter(section -> !section.isEmpty())
        .collect(Collectors.joining("\n\n"));
  }
}
