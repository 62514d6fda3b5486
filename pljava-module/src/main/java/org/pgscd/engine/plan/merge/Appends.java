package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * A short cut for a key whose one row comes after all that is stored, or is its last observation
 * loaded again. It writes what the general rules would, without gathering the key's history. It
 * makes the benchmark's touched load 5 times as fast.
 */
record Appends(DimensionSql db, SourceRows source, WorkTable batch) {
  /** What a row of the batch knows of its key's current row. */
  static Columns currentRowColumns(DimensionSql db) {
    return new Columns()
        .add("_table", "oid")
        .add("_address", "tid")
        .add("_current_from", db.term("time"))
        .add("_current_number", "bigint")
        .add("_same", "boolean") // whether their tracked values are equal
        .addIf(
            !db.dimension().observed().isEmpty(),
            "_differs",
            "smallint[]"); // the others that are not
  }

  /** That, and the key's last entry. */
  static Columns facts(DimensionSql db) {
    return currentRowColumns(db)
        .addIf(reloads(db), "_entry", "tid")
        .addIf(reloads(db), "_entry_opens", "boolean");
  }

  private static boolean reloads(DimensionSql db) {
    return db.kind().ordered() && !db.kind().sequenced() && db.dimension().history();
  }

  static Columns.Row ofAbsentRow(DimensionSql db) {
    return currentRowColumns(db)
        .row()
        .set("_table", "d.tableoid")
        .set("_address", "d.ctid")
        .set("_current_from", db.term("d.from"))
        .set("_current_number", db.term("d.number"));
  }

  /** The facts of row d, for row s. */
  Columns.Row currentRow() {
    LedgerSql ledger = db.ledger();
    return ofAbsentRow(db)
        .set("_same", ledger.sameWhereStated(Alias.S, Alias.D, db.dimension().shared()))
        .setIfThere(
            "_differs", ledger.differingWhereStated(Alias.S, Alias.D, db.dimension().observed()));
  }

  /** The rows of "single" with their routes, less any that only repeat their key's last. */
  Template routed() {
    Columns.Row row =
        batch
            .row()
            .from("s", source.columns().add(currentRowColumns(db)))
            .setIfThere("_entry", "l.ctid")
            .setIfThere("_entry_opens", "l._opens")
            .set("_route", route());
    boolean repeats = db.kind().inherits() && !db.kind().dated() && !db.kind().sequenced();
    return db.sql(
            """
            SELECT ${row}
            FROM single s LEFT JOIN LATERAL (SELECT ctid, * FROM ${ledger} l WHERE ${l is s} ORDER BY _at DESC, _id DESC LIMIT 1) l ON true
            ${unless repeated}
            """)
        .with("row", row)
        .with("slot", db.periods().slot("s._at"))
        .with(
            "rest",
            Sql.all(
                "NOT " + db.ledger().anyIn(following(), "s._differs"),
                Sql.when(!db.dimension().late().isEmpty(), "l._lacks IS NULL")))
        .when(
            "unless repeated",
            repeats,
            """
            WHERE (s._problem IS NULL AND s._kind = 'live' AND s._same AND ${rest} AND s._address IS NOT NULL
                   AND @last_at::${time} < ${slot} AND coalesce(l._at < ${slot}, true)
                   AND s._unstated IS NOT DISTINCT FROM CASE WHEN l._at >= s._current_from THEN l._unstated END) IS NOT TRUE
            """);
  }

  /** The untracked attributes that a row shows of a later observation, or may yet. */
  private List<Attribute> following() {
    return db.dimension().observed().stream()
        .filter(attribute -> !attribute.role().takesFirst() || attribute.carried().late())
        .toList();
  }

  private Template route() {
    SourceKind kind = db.kind();
    Dimension dimension = db.dimension();
    LedgerSql ledger = db.ledger();
    return db.sql(
            """
            CASE WHEN ${unfit} THEN 'general'
                 WHEN s._address IS NULL
                 THEN CASE WHEN s._kind = 'live' AND l.ctid IS NULL AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} ${one key at a time})
                           THEN 'new' ELSE 'general' END
                 ${reload}
                 ${later}
                 ELSE 'general' END
            """)
        .with(
            "unfit",
            Sql.any(
                "s._problem IS NOT NULL",
                new TextOrder(db, source).differsFromEntry(),
                db.text("NOT @short_cuts"),
                // A retry replaces what the first try confirmed, and its undo needs that in the
                // journal.
                Sql.when(
                    !kind.dated(),
                    db.text(kind.restates() ? "${run_at} <= @last_at::${time}" : "@backfill"))))
        .with(
            "plain entry",
            Sql.all(
                ledger.after("s", "l"),
                Sql.when(kind.inherits(), "num_nonnulls(s._unstated, l._unstated) = 0"),
                Sql.when(
                    !dimension.observed().isEmpty(),
                    "l._shares AND num_nonnulls("
                        + Sql.list(
                            "s._differs, l._nulls, l._lacks", Alias.L.values(dimension.observed()))
                        + ") = 0")))
        .when(
            "reload",
            reloads(db),
            """
            WHEN s._kind = 'live' AND l._kind = 'live' AND l._at = s._at AND l._stated_at IS NULL AND l._opens IS NOT NULL
                 AND l._version_from = s._current_from AND s._same AND ${plain entry} THEN 'reload'
            """)
        .with(
            "not last",
            Sql.any(
                "greatest(l._at, s._current_from) >= " + db.periods().slot("s._at"),
                Sql.when(
                    kind.sequenced(),
                    "l.ctid IS NOT NULL AND (l._opens IS NULL OR NOT "
                        + ledger.after("s", "l")
                        + ")"),
                Sql.when(kind.inherits(), "s._unstated IS NOT NULL"),
                Sql.when(kind.endsBeforeRun(), "s._kind <> 'live'"),
                Sql.when(
                    kind.undeletes(),
                    "l.ctid IS NOT NULL AND (l._opens IS NULL OR l._stated_at IS NOT NULL)"),
                Sql.when(
                    kind.undeletes() || (kind.restates() && kind.scoped()), "s._kind = 'deleted'")))
        .with(
            "changes",
            Sql.all(
                "NOT s._same",
                Sql.when(
                    !dimension.withRole(Role.OVERWRITE, Role.FIXED).isEmpty(),
                    "NOT "
                        + ledger.anyIn(
                            dimension.withRole(Role.OVERWRITE, Role.FIXED), "s._differs"))))
        .with(
            "confirms",
            Sql.all(
                "s._same",
                Sql.when(!following().isEmpty(), "NOT " + ledger.anyIn(following(), "s._differs"))))
        .when("confirm", kind.dated() || kind.sequenced(), "WHEN ${confirms} THEN 'confirm'")
        // An undo leaves such rows with no entry, and one returns if its version does.
        .with("slot", db.periods().slot("s._at"))
        .when(
            "retired row",
            true,
            "SELECT FROM ${dimension} d WHERE ${d is s} AND ${d.from} = ${slot} ${one key at a time}")
        .when("end", db.options().deletes(), "WHEN s._kind <> 'live' THEN 'end'")
        .when(
            "later",
            dimension.history(),
            """
            WHEN ${not last} THEN 'general'
            ${end}
            WHEN ${changes} THEN CASE WHEN NOT EXISTS (${retired row}) THEN 'change' ELSE 'general' END
            ${confirm}
            """);
  }

  private String start() {
    return "CASE _route WHEN 'new' THEN %s WHEN 'change' THEN %s WHEN 'end' THEN NULL ELSE _current_from END"
        .formatted(db.periods().firstStart("_at"), db.periods().slot("_at"));
  }

  /** The rows that the batch writes. */
  RowWrites.Pending pending() {
    return new RowWrites.Pending(
        opened(batch).toString(),
        db.sql(
                """
                SELECT ${key}, _table, _address, _current_from AS _from, ${to} AS _to, _current_number AS _number,
                       CASE _route WHEN 'end' THEN 'D' ELSE 'H' END AS _status
                FROM ${batch} WHERE _route IN ('change', 'end')
                """)
            .with("to", db.periods().validTo("_current_from", db.periods().slot("_at")))
            .with("batch", batch)
            .toString(),
        false);
  }

  /** The versions that rows with the batch's columns open. */
  Template opened(Object rows) {
    return db.sql(
            """
            SELECT ${values}, _at AS _stated_at, NULL::${time} AS _to, 'C' AS _status, coalesce(_current_number, 0) + 1 AS _number,
                   ${start} AS _from, true AS _implies
            FROM ${rows} s WHERE _route IN ('new', 'change')
            """)
        .with("values", Alias.BARE.values(db.dimension().carried()))
        .with("start", start())
        .with("rows", rows);
  }

  /**
   * The entries for rows with the batch's columns. Only a confirmation can differ from its version.
   */
  Template entries(Object rows) {
    LedgerSql ledger = db.ledger();
    Dimension dimension = db.dimension();
    Columns.Row entry =
        ledger
            .entry()
            .row()
            .from("s", source.columns())
            .set("_stated_at", "s._at")
            .set("_run", db.text("@run::bigint"))
            .set("_version_from", start())
            .set(
                "_opens",
                "CASE _route WHEN 'end' THEN NULL WHEN 'confirm' THEN false"
                    + Sql.when(reloads(db), " WHEN 'reload' THEN _entry_opens")
                    + " ELSE true END");
    Function<Attribute, String> differs =
        attribute -> "_route = 'confirm' AND " + ledger.isIn(attribute, "s._differs");
    for (Attribute attribute : dimension.attributes()) {
      String own =
          dimension.scope().contains(attribute)
              ? "_route = 'end'"
              : attribute.carried().sharedWithLedger() ? "" : differs.apply(attribute);
      entry.set(
          Alias.BARE.value(attribute),
          own.isEmpty()
              ? "NULL::" + attribute.column().baseType()
              : "CASE WHEN " + own + " THEN " + Alias.S.value(attribute) + " END");
    }
    entry.setIfThere(
        "_nulls",
        ledger.setOf(
            dimension.observed(),
            attribute ->
                differs.apply(attribute) + " AND num_nulls(" + Alias.S.value(attribute) + ") = 1"));
    return db.sql(
            "SELECT ${entry}\nFROM ${rows} s WHERE _route <> 'general' AND NOT (_route IN ('new', 'change') AND ${implied})")
        .with("entry", entry)
        .with("rows", rows)
        .with("implied", ledger.rowImplies("s", "(" + start() + ")"));
  }

  List<Step> writes() {
    RowWrites writes = new RowWrites(db);
    RowWrites.Pending rows = pending();
    Steps steps = new Steps();
    if (db.dimension().history()) {
      steps.then(
          Step.when(
              "@@updated > 0",
              writes.update(
                  "Close the versions that changed or ended.", rows.updates(), List.of(), false)));
    }
    steps.then(
        Step.when(
            "@@inserted > 0",
            writes.insert(
                "Open the new versions.",
                rows.inserts(),
                db.dimension().carried(),
                source.timeType())));
    if (reloads(db)) {
      steps.then(Step.when("@@reloaded > 0", retireEarlierLoads()));
    }
    return steps.then(
        db.run(
            "Keep in the ledger what the rows cannot give back.",
            db.ledger().insert(entries(batch))));
  }

  private List<Step> retireEarlierLoads() {
    String addresses = "SELECT _entry FROM " + batch + " WHERE _route = 'reload'";
    if (db.kind().keepsEachLoad()) {
      return List.of(
          db.run(
              "Hide the earlier loads of rows that were loaded again.",
              db.sql("UPDATE ${ledger} SET _opens = NULL WHERE ctid = ANY (ARRAY(${addresses}))")
                  .with("addresses", addresses)));
    }
    Columns.Row earlier =
        db.ledger()
            .observation()
            .row()
            .from("s", source.columns())
            .from("l", "_loaded_at", "_run")
            .set("_stated_at", "s._at");
    return List.of(
        db.journal()
            .lose(
                db.sql(
                        """
                        SELECT ${earlier}, s._table, s._address
                        FROM ${batch} s, LATERAL (SELECT * FROM ${ledger} l WHERE l.ctid = s._entry ${one key at a time}) l WHERE _route = 'reload'
                        """)
                    .with("earlier", earlier)
                    .with("batch", batch)),
        db.run(
            "Drop the earlier loads of rows that were loaded again.",
            db.ledger().delete(addresses)));
  }
}
