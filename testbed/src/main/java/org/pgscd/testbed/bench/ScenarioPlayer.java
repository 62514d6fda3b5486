package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.Optional;

/**
 * Plays scenarios on one dimension, loading it anew only where the last left it in another state.
 */
final class ScenarioPlayer {
  private static final String ROLES = "overwrite => '{email}'";

  private static final String FEED =
      "loaded_at => 'lsn', deleted => 'is_deleted', update_latest => '{phone}', fixed => '{birth_date}'";

  private final Lab lab;
  private final boolean dated;
  private Optional<Scenario> state = Optional.empty();
  private double dailySeconds;
  private long dailyRun;

  ScenarioPlayer(Lab lab, boolean dated) {
    this.lab = lab;
    this.dated = dated;
  }

  /** Seconds for the scenario, without its set-up. */
  double play(Scenario scenario) throws SQLException {
    Optional<Scenario> start = scenario.startsFrom();
    if (start.isEmpty()) {
      lab.dropDimension();
    } else if (!start.equals(state)) {
      play(start.get());
    }
    state = scenario.isRepeat() ? start : Optional.of(scenario);
    return switch (scenario) {
      case INITIAL -> extract(Staging.DAY1, "2024-01-01");
      case DAILY -> daily();
      case RERUN -> rerun();
      case TRICKLE -> changes(Staging.TRICKLE, "2024-01-03");
      case UNDO -> undoDaily();
      case TOUCHED -> extract(Staging.TOUCHED, "2024-01-02");
      case HISTORY -> changes(Staging.HISTORY, "2024-06-01");
      case LATE -> changes(Staging.LATE, "2024-06-03");
      case HISTORY_ROLES -> changes(Staging.HISTORY, "2024-06-01", ROLES);
      case LANDED -> lab.mergeAgain(2, "2024-06-02");
      case LATE_ROLES -> changes(Staging.LATE, "2024-06-03", ROLES);
      case FEED_CATCH_UP -> {
        changes(Staging.FEED_EARLY, "2024-01-15", FEED);
        yield changes(Staging.FEED_BACKLOG, "2024-06-01", FEED);
      }
      case CATCH_UP -> {
        changes(Staging.EARLY, "2024-01-15");
        yield changes(Staging.BACKLOG, "2024-06-01");
      }
    };
  }

  /** Of the latest daily merge, which is the one that undo withdraws. */
  double dailySeconds() {
    return dailySeconds;
  }

  private double daily() throws SQLException {
    dailySeconds = extract(Staging.DAY2, "2024-01-02");
    dailyRun = lastRun();
    return dailySeconds;
  }

  private double rerun() throws SQLException {
    String ledgerBytes = "SELECT pg_relation_size('" + Lab.LEDGER + "')";
    long before = lab.number(ledgerBytes);
    double seconds = lab.mergeAgain(2, "2024-01-02");
    Lab.check(
        "the ledger's growth in the rerun", Math.max(0, lab.number(ledgerBytes) - before), 0L);
    return seconds;
  }

  private double undoDaily() throws SQLException {
    // A rerun would confirm the rows of the daily merge, and they would outlast the undo.
    if (lastRun() != dailyRun) {
      play(Scenario.INITIAL);
      daily();
      state = Optional.of(Scenario.UNDO);
    }
    lab.settleDimension();
    return lab.time("SELECT * FROM scd.undo('dim', " + dailyRun + ")");
  }

  private long lastRun() throws SQLException {
    return lab.number("SELECT max(run_id) FROM scd.run");
  }

  private double extract(Staging source, String asOf) throws SQLException {
    lab.define(lab.stage(source), dated, true);
    return lab.merge(asOf);
  }

  private double changes(Staging source, String asOf, String... options) throws SQLException {
    lab.define(lab.stage(source), dated, false, options);
    return lab.merge(asOf);
  }
}
