package org.pgscd.engine.plan.history;

import java.util.List;
import java.util.Locale;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.BorrowedValues;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PendingRows;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/** The work table of all that a run is about to write, and the steps that count and write it. */
public final class Writes {
  /** The sets of its rows, each of which has a variable with its size. */
  private enum Part {
    INSERTED("_write = 'insert'"),
    UPDATED("_write = 'update'"),
    // Keys that end, which a run's result counts as deleted.
    DELETED("_write = 'ended'"),
    ENTRIES("_write = 'entry'"),
    REDERIVED("_write = 'general'"),
    CLOSED("_write = 'update' AND _to IS NOT NULL AND _revalued IS NOT TRUE"),
    REVALUED("_write = 'update' AND _revalued"),
    CLOSED_REVALUED("_write = 'update' AND _to IS NOT NULL AND _revalued"),
    OPEN_REVALUED("_write = 'update' AND _to IS NULL AND _revalued"),

    OPENED("_write = 'update' AND _to IS NULL AND _revalued IS NOT TRUE"),
    TO_DELETE("_write = 'delete'"),
    SPENT("_write = 'spent'"),
    LOSERS("_write = 'lost'"),
    REPLACED("_write = 'replaced'");

    private final String condition;

    Part(String condition) {
      this.condition = condition;
    }

    String variable() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final DimensionSql db;
  private final RowWrites rows;
  private final WorkTable table;

  public Writes(DimensionSql db) {
    this.db = db;
    rows = new RowWrites(db);
    table =
        db.workTable(
            "write",
            rows.columns()
                .add(db.ledger().entry())
                .add("_write", "text") // which part it is in
                .add("_revalued", "boolean") // whether an update changes the row's start or values
                .add("_appended", "boolean") // whether it was found without the row's entries
                .add("_entry", "tid")); // the address of a spent entry
  }

  public WorkTable table() {
    return table;
  }

  /** A row of the table, for the key of a row s. */
  public Columns.Row row(String write) {
    return table.row().from("s", db.columns(db.dimension().key())).set("_write", write);
  }

  /** Starts the table for the keys of another, whose versions are all derived again. */
  public Step startWith(WorkTable keys) {
    return db.fill(
        "Start with nothing to write.",
        table,
        db.sql("SELECT ${row} FROM ${keys} s LEFT JOIN ${ledger} l ON false")
            .with("row", row("'general'::text").from("l", db.columns(db.dimension().attributes())))
            .with("keys", keys));
  }

  private boolean appendsRevalue() {
    return !db.dimension().withRole(Role.UPDATE_LATEST, Role.OVERWRITE).isEmpty();
  }

  /** Sets a variable for each part. */
  public Step count() {
    List<Part> parts = List.of(Part.values());
    return db.count(
        "Count what will be written.",
        db.sql("SELECT ${counts} FROM ${writes}")
            .with(
                "counts",
                Sql.list(
                    parts.stream()
                        .map(
                            part ->
                                "count(*) FILTER (WHERE "
                                    + part.condition
                                    + ") AS "
                                    + part.variable())
                        .toList()))
            .with("writes", table),
        parts.stream().map(Part::variable).toArray(String[]::new));
  }

  public Step warnOfReplacements() {
    return ifAny(
        Part.REPLACED,
        db.offenders(
            SqlState.WARNING,
            "replaced stored values in the history of " + db.named(),
            "Observations replaced",
            select(Part.REPLACED),
            "These rows have the key and time of stored ones. If they are changes and not corrections, give them a later time."));
  }

  /** Whether the source row s is among the observations that this run stores. */
  public String stores() {
    return db.sql(
            """
            (${s.key}, s._at) IN (SELECT ${key}, _stated_at FROM ${writes}
                                  WHERE _write = 'entry' AND _run = @run OR _write IN ('insert', 'update') AND _implies)
            """)
        .with("writes", table)
        .toString();
  }

  public PendingRows pending() {
    return new PendingRows(db, select(Part.INSERTED), select(Part.UPDATED));
  }

  /**
   * The ledger and the journal come first, since they read the rows as they were. Then the rows, in
   * such an order that no key has two current ones even for a moment.
   *
   * @param removes whether rows may have to be deleted
   */
  public List<Step> write(String timeType, boolean removes) {
    String spent = "SELECT _entry FROM " + table + " WHERE " + Part.SPENT.condition;
    return new Steps()
        .then(ifAny(Part.LOSERS, db.journal().lose(select(Part.LOSERS))))
        .then(
            ifAny(
                Part.SPENT, db.run("Drop the entries that are spent.", db.ledger().delete(spent))))
        .then(copyBorrowedValues())
        .then(insertEntries())
        .then(
            removes
                ? List.of(
                    ifAny(
                        Part.TO_DELETE,
                        rows.delete(
                            "Delete the rows that nothing supports.", select(Part.TO_DELETE))))
                : List.of())
        .then(updatePeriods(Part.CLOSED, "Give the rows that are not current their periods."))
        .then(updateValues(Part.CLOSED_REVALUED))
        .then(updatePeriods(Part.OPENED, "Give the current rows their periods."))
        .then(updateValues(Part.OPEN_REVALUED))
        .then(rows.refuseIfOvertaken())
        .then(
            Step.when(
                "@@inserted > 0 AND @@rederived = 0",
                rows.append("Open the new versions.", select(Part.INSERTED), timeType)))
        .then(
            Step.when(
                "@@inserted > 0 AND @@rederived > 0",
                rows.insert(
                    "Add the versions that have no row.",
                    select(Part.INSERTED),
                    db.dimension().carried(),
                    timeType)))
        .then(pending().verify());
  }

  private List<Step> copyBorrowedValues() {
    Steps steps = new Steps();
    if (appendsRevalue()) {
      steps.then(
          db.run(
              "A row whose values change can no longer stand for its first observation.",
              new BorrowedValues(db).addOpeningEntries(select(Part.REVALUED) + " AND _appended")));
    }
    steps.then(
        db.run(
            "Keep the entries true to the rows that they borrow from.",
            new BorrowedValues(db).copyValuesBeforeRowsChange(select(Part.REVALUED))));
    return List.of(Step.when("@@revalued > 0", steps));
  }

  private Step insertEntries() {
    return ifAny(
        Part.ENTRIES,
        db.run(
            "Keep in the ledger what the rows cannot give back.",
            db.ledger().insert(select(Part.ENTRIES))));
  }

  /** Most updates change only a period, and those need not compare or journal any value. */
  private List<Step> updatePeriods(Part part, String comment) {
    // A row with no surrogate key gets another name in the journal when it retires.
    return !rows.canUpdate(List.of())
        ? List.of()
        : List.of(
            ifAny(
                part,
                rows.update(
                    comment,
                    db.sql(
                            "SELECT ${key}, _table, _address, _from, _to, _status, _number FROM ${writes} WHERE ${part}")
                        .with("writes", table)
                        .with("part", part.condition),
                    List.of(),
                    !db.dimension().has(Service.SURROGATE))));
  }

  private List<Step> updateValues(Part part) {
    List<Attribute> attributes = db.dimension().attributes();
    return !rows.canUpdate(attributes)
        ? List.of()
        : List.of(
            ifAny(
                part, rows.update("Give rows their new values.", select(part), attributes, true)));
  }

  private String select(Part part) {
    return "SELECT * FROM " + table + " WHERE " + part.condition;
  }

  private static Step ifAny(Part part, Step step) {
    return Step.when("@@" + part.variable() + " > 0", step);
  }
}
