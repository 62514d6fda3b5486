package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Why a source row cannot be merged. */
public enum BadRow {
  NULL_KEY(SqlState.NULL_VALUE, "NULL in the key", "Filter them out in a staging view"),
  NOT_A_TIME(
      SqlState.NOT_A_TIME,
      "a value that is not an ISO 8601 time",
      "Write times as 2024-01-31 or 2024-01-31T18:00:00Z. For codes in deleted, declare deleted_when"),
  NULL_TIME(SqlState.NULL_VALUE, "NULL in effective_at", "Give them a time in a staging view"),
  NULL_POSITION(SqlState.NULL_VALUE, "NULL in sequence", "Give them a position in a staging view"),
  NULL_MARK(SqlState.NULL_VALUE, "NULL in incremental_by", "Give the column a default"),
  BAD_TIME(
      SqlState.BAD_TIME,
      "a time that is infinite, at or past the open end, or before min_valid_from",
      "Correct their times"),
  FUTURE(
      SqlState.BAD_TIME,
      "a time further ahead than max_future",
      "Correct their times, or raise max_future"),
  TIE(
      SqlState.TIE,
      "a tie: a duplicate key and time, with different values",
      "Remove the duplicates, name a loaded_at column that orders them, or declare pick_ties => true"),
  POSITION_TIE(
      SqlState.TIE,
      "a tie: a duplicate key and position, with different values",
      "Remove the duplicates, add a column to sequence that orders them, or declare pick_ties => true"),
  DELETION_TIE(
      SqlState.TIE,
      "a tie: a deletion and a live row of one key and time, with different values",
      "Name the source's own order in sequence, or declare pick_ties => true to let the deletion win"),
  REUSED_POSITION(
      SqlState.TIE,
      "a position in sequence that is stored with another time",
      "Add a column to sequence that tells the two apart, such as the day or the log file"),
  OVERLAP(
      SqlState.OVERLAP,
      "periods that overlap, or that end before they start",
      "Correct their periods"),
  SAME_TIME(
      SqlState.TIE,
      "changed values, but no later effective_at",
      "Declare on_same_time => 'correct' if they replace the stored values, or 'new_version' if they are changes");

  private final SqlState state;
  private final String reason;
  private final String remedy;

  BadRow(SqlState state, String reason, String remedy) {
    this.state = state;
    this.reason = reason;
    this.remedy = remedy;
  }

  public boolean arisesIn(DimensionSql db) {
    return switch (this) {
      case NULL_KEY, NOT_A_TIME, BAD_TIME -> true;
      case NULL_MARK -> db.reading().incrementalBy() != null;
      case TIE, POSITION_TIE, DELETION_TIE ->
          !db.options().limits().pickTies() && Source.of(db).badRows().contains(this);
      default -> Source.of(db).badRows().contains(this);
    };
  }

  /** What a batch row's _problem holds, and scd.reject shows. */
  String literal() {
    return Sql.literal(reason);
  }

  public Step refusal(DimensionSql db) {
    return db.offenders(
        state,
        "source " + db.options().source() + " of " + db.named() + " has rows with " + reason,
        "Rows",
        "SELECT * FROM ${news} WHERE _problem = " + literal(),
        remedy + ". With on_bad_row => 'reject' the other rows are merged.");
  }
}
