package org.pgscd.engine.plan.merge;

import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Why a source row cannot be merged. */
enum BadRow {
  NULL_KEY(SqlState.NULL_VALUE, "NULL in the key", "Filter them out in a staging view"),
  NULL_TIME(SqlState.NULL_VALUE, "NULL in effective_at", "Give them a time in a staging view"),
  BAD_TIME(
      SqlState.BAD_TIME,
      "a time that is infinite, at or past the open end, or before min_valid_from",
      "Correct their times"),
  TIE(
      SqlState.TIE,
      "a tie: a duplicate key and time, with different values",
      "Remove the duplicates, name a loaded_at column that orders them, or declare pick_ties => true"),
  STALE(
      SqlState.TIE,
      "a stale time: changed values, but no later effective_at",
      "Name a loaded_at column, or drop effective_at (after scd.undefine with purge => true)");

  private final SqlState state;
  private final String reason;
  private final String remedy;

  BadRow(SqlState state, String reason, String remedy) {
    this.state = state;
    this.reason = reason;
    this.remedy = remedy;
  }

  boolean arisesWith(Options options) {
    return switch (this) {
      case NULL_KEY, BAD_TIME -> true;
      case NULL_TIME -> options.dated();
      case TIE -> !options.pickTies();
      case STALE -> options.refusesStaleTimes();
    };
  }

  /** What a batch row's _problem holds, and scd.reject shows. */
  String literal() {
    return Sql.literal(reason);
  }

  Step.Raise refusal(DimensionSql terms) {
    return new Step.Raise(
        state,
        "source "
            + terms.options().source()
            + " of dimension "
            + terms.options().label()
            + " has rows with "
            + reason,
        terms.offenders("Rows", "SELECT * FROM pg_temp._scd_batch WHERE _problem = " + literal()),
        remedy + ". With on_bad_row => 'reject' the other rows are merged.");
  }
}
