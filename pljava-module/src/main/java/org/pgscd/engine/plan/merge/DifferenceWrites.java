package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** Counts and writes what {@link Differences} found. */
record DifferenceWrites(DimensionSql db, WorkTable change) {
  private static final Map<String, String> COUNTS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("inserts", "_write = 'insert'"),
              Map.entry(
                  "closings", "_write = 'update' AND _to IS NOT NULL AND _revalued IS NOT TRUE"),
              Map.entry("openings", "_write = 'update' AND _to IS NULL AND _revalued IS NOT TRUE"),
              Map.entry(
                  "closed_corrections", "_write = 'update' AND _to IS NOT NULL AND _revalued"),
              Map.entry("open_corrections", "_write = 'update' AND _to IS NULL AND _revalued"),
              Map.entry("revalued", "_write = 'update' AND _revalued"),
              Map.entry("deletes", "_write = 'delete'"),
              Map.entry("entries", "_write = 'entry'"),
              Map.entry("spent", "_write = 'spent'"),
              Map.entry("losers", "_write = 'lost'"),
              Map.entry("endings", "_write = 'ended'"),
              Map.entry("replaced", "_write = 'replaced'")));

  /** Adds to the variables inserted, updated and deleted. */
  List<Step> count() {
    List<String> counts = new ArrayList<>();
    COUNTS.forEach(
        (name, condition) -> counts.add("count(*) FILTER (WHERE " + condition + ") AS " + name));
    return List.of(
        db.count(
            "Count what will be written.",
            db.sql("SELECT ${counts}\nFROM ${change}")
                .with("counts", Sql.list(counts))
                .with("change", change),
            COUNTS.keySet().toArray(String[]::new)),
        db.let(
            "Add that up.",
            "SELECT @@inserted + @@inserts AS inserted, @@updated + @@closings + @@openings + @@revalued AS updated, @@deleted + @@endings AS deleted"));
  }

  Step warnOfReplacements() {
    return Step.when(
        "@@replaced > 0",
        db.offenders(
            SqlState.WARNING,
            "replaced stored values in the history of " + db.named(),
            "Observations replaced",
            rows("replaced"),
            "These rows have the key and time of stored ones. If they are changes and not corrections, give them a later time."));
  }

  /** Whether the source row s is among the observations that this run stores. */
  String stores() {
    return db.sql(
            """
            (${s.key}, s._at) IN (SELECT ${key}, _stated_at FROM ${change}
                                  WHERE _write = 'entry' AND _run = @run OR _write IN ('insert', 'update') AND _implies)
            """)
        .with("change", change)
        .toString();
  }

  private String rows(String count) {
    return "SELECT * FROM " + change + " WHERE " + COUNTS.get(count);
  }

  RowWrites.Pending pending() {
    return new RowWrites.Pending(
        rows("inserts"), "SELECT * FROM " + change + " WHERE _write = 'update'", true);
  }

  /**
   * The ledger and the journal come first, since they read the rows as they were. Then the rows, in
   * such an order that no key has two current ones even for a moment.
   *
   * @param removes whether rows may have to be deleted
   */
  List<Step> write(String timeType, boolean removes) {
    RowWrites writes = new RowWrites(db);
    LedgerSql ledger = db.ledger();

    Steps steps =
        new Steps()
            .then(unlessNone("losers", db.journal().lose(rows("losers"))))
            .then(
                unlessNone(
                    "spent",
                    db.run(
                        "Drop the entries that are spent.",
                        ledger.delete("SELECT _entry FROM " + change + " WHERE _write = 'spent'"))))
            .then(
                unlessNone(
                    "revalued",
                    db.run(
                        "Keep the other entries true to the rows that they borrow from.",
                        ledger.repay(rows("revalued")))))
            .then(
                unlessNone(
                    "entries",
                    db.run(
                        "Keep in the ledger what the rows cannot give back.",
                        ledger.insert(rows("entries")))));
    if (removes) {
      steps.then(
          unlessNone(
              "deletes", writes.delete("Delete the rows that nothing supports.", rows("deletes"))));
    }
    steps
        .then(updates("closings", "closed_corrections", "rows that are not current"))
        .then(updates("openings", "open_corrections", "current rows"));
    return steps
        .then(refuseIfOvertaken(db))
        .then(
            unlessNone(
                "inserts",
                writes.insert(
                    "Add the versions that have no row.",
                    rows("inserts"),
                    db.dimension().carried(),
                    timeType)));
  }

  /** Most updates change only a period, and those need not compare or journal any value. */
  private List<Step> updates(String moved, String corrected, String which) {
    RowWrites writes = new RowWrites(db);
    List<Attribute> attributes = db.dimension().attributes();
    Steps steps = new Steps();
    if (writes.canUpdate(List.of())) {
      Template periods =
          db.sql("SELECT ${key}, _table, _address, _from, _to, _status, _number FROM (${rows}) s")
              .with("rows", rows(moved));
      // A row with no surrogate key gets another name in the journal when it retires.
      steps.then(
          unlessNone(
              moved,
              writes.update(
                  "Give the " + which + " their periods.",
                  periods,
                  List.of(),
                  !db.dimension().has(Service.SURROGATE))));
    }
    if (writes.canUpdate(attributes)) {
      steps.then(
          unlessNone(
              corrected,
              writes.update("Correct the " + which + ".", rows(corrected), attributes, true)));
    }
    return steps;
  }

  private static Step unlessNone(String count, Step step) {
    return Step.when("@@" + count + " > 0", step);
  }

  static Step refuseIfOvertaken(DimensionSql db) {
    return db.raiseIf(
        "@@written <> @@updated",
        SqlState.CONCURRENT_WRITE,
        "rows of " + db.named() + " changed during the merge",
        "format('Only %s of %s rows could be updated.', @@written, @@updated)",
        "Merge again. If this repeats, look for another writer, or a trigger that skips updates.");
  }
}
