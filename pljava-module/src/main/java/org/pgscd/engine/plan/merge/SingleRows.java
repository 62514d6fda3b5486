package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Absences;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.source.TextOrder;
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
 * A short cut for the daily case: a key that has one new row, which needs no sort. Its route says
 * what the row does: open, change, close, confirm, or reload under a later loaded_at. It writes
 * what {@link Appends} would.
 */
record SingleRows(DimensionSql db, Source source, SourceRows rows) {
  /** What a row of the batch knows of its key's current row and last entry. */
  Columns facts() {
    return new Columns()
        .add("_table", "oid")
        .add("_address", "tid")
        .add("_current_from", db.term("time"))
        .add("_current_number", "bigint")
        .add("_same", "boolean") // whether their tracked values are equal
        .addIf(
            !db.dimension().keptInLedger().isEmpty(),
            "_differs",
            "smallint[]"); // the others that are not
  }

  Columns columns() {
    return facts().addIf(reloads(), "_entry", "tid").addIf(reloads(), "_entry_opens", "boolean");
  }

  /**
   * The comparison cannot tell these repeats, since only the ledger says what a row left unstated.
   */
  private boolean dropsRepeats() {
    return source.storesOnlyChanges() && db.dimension().inherits();
  }

  private boolean reloads() {
    return db.dimension().history()
        && db.ledger().ordered()
        && db.options().reading().loadedAt() != null;
  }

  /** The facts of row d, for row s. */
  String ofCurrentRow() {
    LedgerSql ledger = db.ledger();
    List<Attribute> kept = db.dimension().keptInLedger();
    return Sql.list(
        Absences.ofRow(db),
        ledger.sameWhereStated(Alias.S, Alias.D, db.dimension().borrowedFromRows()) + " AS _same",
        Sql.when(
            !kept.isEmpty(), ledger.differingWhereStated(Alias.S, Alias.D, kept) + " AS _differs"));
  }

  /** A query that has a row if some rows are few, or repeat their keys' current rows. */
  Template sample(String taken) {
    return db.sql(
            """
            SELECT FROM (SELECT d.ctid IS NOT NULL AND ${same} AS _repeats
                         FROM (SELECT * FROM ${taken} LIMIT 50) s
                         ${current row}
                         ${narrowed first}) s
            HAVING count(*) FILTER (WHERE _repeats) * 4 > count(*) OR NOT EXISTS (TABLE ${taken} OFFSET 200000)
            """)
        .with("taken", taken)
        .with("current row", Appends.currentRow(db, ""))
        .with(
            "same",
            db.ledger().sameWhereStated(Alias.S, Alias.D, db.dimension().borrowedFromRows()));
  }

  /**
   * Routes some rows that have the facts, and that say whether each is its key's _only one.
   *
   * @param mayAppend whether a row s may take any route but the general one
   */
  Template routed(Object taken, WorkTable batch, String mayAppend) {
    Dimension dimension = db.dimension();
    // The untracked attributes that a row shows of a later observation, or may yet.
    List<Attribute> following =
        dimension.keptInLedger().stream()
            .filter(attribute -> !attribute.role().takesFirst() || attribute.carried().addedLater())
            .toList();
    String repeats =
        Sql.all(
            "s._kind = 'live' AND s._same",
            Sql.when(!following.isEmpty(), "NOT " + db.ledger().anyIn(following, "s._differs")));
    List<Attribute> spanning = dimension.withRole(Role.OVERWRITE, Role.FIXED);
    String mayChangePast = new Appends(db, source, rows, batch).mayChangePast("s._current_from");
    Template route =
        db.sql(
                """
                CASE WHEN (${may append}) IS NOT TRUE THEN 'general'
                     ${reload}
                     WHEN ${not simple} THEN 'append'
                     WHEN s._address IS NULL THEN CASE WHEN s._kind = 'live' AND l.ctid IS NULL
                       AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} ${one key at a time}) THEN 'open' ELSE 'append' END
                     ${close}
                     ${confirm}
                     WHEN ${changes} THEN 'change' ELSE 'append' END
                """)
            .with("may append", mayAppend)
            .with("reload", reloads() ? reload() : "")
            .with(
                "not simple",
                Sql.any(
                    String.valueOf(!dimension.history()),
                    "NOT s._only",
                    mayChangePast,
                    Sql.when(dimension.inherits(), "s._unstated IS NOT NULL")))
            .when("close", db.options().deletes(), "WHEN s._kind <> 'live' THEN 'close'")
            .with(
                "confirm",
                Sql.when(!source.storesOnlyChanges(), "WHEN " + repeats + " THEN 'confirm'"))
            .with(
                "changes",
                Sql.all(
                    "NOT s._same",
                    Sql.when(
                        !spanning.isEmpty(), "NOT " + db.ledger().anyIn(spanning, "s._differs"))));
    return db.sql("SELECT ${row}\nFROM ${taken} s\n${last entry}\n${unless repeated}")
        .with(
            "row",
            batch
                .row()
                .from("s", rows.columns().add(facts()))
                .setIfThere("_entry", "l.ctid")
                .setIfThere("_entry_opens", "l._opens")
                .set("_route", route))
        .with("taken", taken)
        .with("last entry", Appends.lastEntry(db, "s._only"))
        .with("repeats", repeats)
        .with("may change past", mayChangePast)
        .with("slot", db.periods().slot("s._at"))
        .when(
            "unless repeated",
            dropsRepeats(),
            """
            WHERE (s._problem IS NULL AND s._address IS NOT NULL AND ${repeats} AND ${may change past} IS NOT TRUE AND @last_at::${time} < ${slot}
                   AND s._unstated IS NOT DISTINCT FROM CASE WHEN l._at >= s._current_from THEN l._unstated END) IS NOT TRUE
            """);
  }

  private Template reload() {
    Dimension dimension = db.dimension();
    return db.sql(
            """
            WHEN s._kind = 'live' AND s._same AND l._kind = 'live' AND l._at = s._at AND l._stated_at IS NULL AND l._opens IS NOT NULL
                 AND l._version_from = s._current_from AND ${loaded later} THEN 'reload'
            """)
        .with(
            "loaded later",
            Sql.all(
                db.ledger().after("s", "l"),
                new TextOrder(db, rows).differsFromEntry() + " IS NOT TRUE",
                Sql.when(dimension.inherits(), "num_nonnulls(s._unstated, l._unstated) = 0"),
                Sql.when(
                    !dimension.keptInLedger().isEmpty(),
                    "l._shares AND num_nonnulls(s._differs, l._nulls, l._lacks, %s) = 0"
                        .formatted(Alias.L.values(dimension.keptInLedger())))));
  }

  /** The start of a row's version. */
  private String start() {
    return "CASE _route WHEN 'open' THEN %s WHEN 'change' THEN %s WHEN 'close' THEN NULL ELSE _current_from END"
        .formatted(db.periods().firstStart("_at"), db.periods().slot("_at"));
  }

  private Template opened(WorkTable batch) {
    return db.sql(
            """
            SELECT ${values}, _at AS _stated_at, ${start} AS _from, NULL::${time} AS _to, 'C' AS _status,
                   coalesce(_current_number, 0) + 1 AS _number, true AS _implies
            FROM ${batch} WHERE _route IN ('open', 'change')
            """)
        .with("values", Alias.BARE.values(db.dimension().carried()))
        .with("start", start())
        .with("batch", batch);
  }

  private Template closed(WorkTable batch) {
    return db.sql(
            """
            SELECT ${key}, _table, _address, _current_from AS _from, ${to} AS _to, _current_number AS _number,
                   CASE _route WHEN 'close' THEN 'D' ELSE 'H' END AS _status
            FROM ${batch} WHERE _route IN ('change', 'close')
            """)
        .with("to", db.periods().validTo("_current_from", db.periods().slot("_at")))
        .with("batch", batch);
  }

  /** Writes the rows of a batch that has no other route. */
  List<Step> writeRows(WorkTable batch) {
    RowWrites writes = new RowWrites(db);
    return !db.dimension().history()
        ? List.of()
        : List.of(
            Step.when(
                "@@updated > 0",
                writes.update(
                    "Close the versions that changed or ended.", closed(batch), List.of(), false)),
            writes.refuseIfOvertaken(),
            Step.when(
                "@@inserted > 0",
                writes.append("Open the new versions.", opened(batch), rows.timeType())));
  }

  /** Else they join the other writes, which a preview or a guard may read. */
  List<Step> addTo(Writes writes, WorkTable batch) {
    Columns.Row stored = new RowWrites(db).row();
    List.of("_from", "_to", "_status").forEach(column -> stored.from("s", column));
    return !db.dimension().history()
        ? List.of()
        : List.of(
            db.run(
                "Add what the single rows write.",
                db.sql(
                        """
                        INSERT INTO ${writes}
                        SELECT ${insert} FROM (${opened}) s
                        UNION ALL SELECT ${update}
                        FROM (SELECT ${stored} FROM (${closed}) s,
                              LATERAL (SELECT tableoid, ctid, * FROM ${dimension} d WHERE ${d is addressed} ${one key at a time}) d) s
                        UNION ALL SELECT ${ended} FROM ${batch} s WHERE _route = 'close'
                        """)
                    .with("writes", writes.table())
                    .with(
                        "insert",
                        writes
                            .row("'insert'")
                            .from("s", db.columns(db.dimension().carried()))
                            .from("s", "_stated_at", "_from", "_status", "_number", "_implies"))
                    .with("opened", opened(batch))
                    .with("update", writes.row("'update'").from("s", new RowWrites(db).columns()))
                    .with("stored", stored)
                    .with("closed", closed(batch))
                    .with("ended", writes.row("'ended'"))
                    .with("batch", batch)));
  }

  List<Step> writeEntries(WorkTable batch) {
    Steps steps = new Steps();
    if (reloads()) {
      steps.then(Step.when("@@reloaded > 0", retireEarlierLoads(batch)));
    }
    return !db.dimension().history()
        ? steps
        : steps.then(
            db.run(
                "Keep in the ledger what the rows cannot give back.",
                db.ledger().insert(entries(batch))));
  }

  /** Only a confirmation can differ from its version. */
  private Template entries(WorkTable batch) {
    LedgerSql ledger = db.ledger();
    Dimension dimension = db.dimension();
    Function<Attribute, String> differs =
        attribute -> "_route = 'confirm' AND " + ledger.isIn(attribute, "s._differs");
    Columns.Row entry =
        ledger
            .entry()
            .row()
            .from("s", rows.columns())
            .set("_stated_at", "s._at")
            .set("_run", db.text("@run::bigint"))
            .set("_version_from", start())
            .set(
                "_opens",
                "CASE _route WHEN 'close' THEN NULL WHEN 'confirm' THEN false"
                    + Sql.when(reloads(), " WHEN 'reload' THEN _entry_opens")
                    + " ELSE true END")
            .setIfThere(
                "_nulls",
                ledger.setOf(
                    dimension.keptInLedger(),
                    attribute ->
                        differs.apply(attribute)
                            + " AND num_nulls("
                            + Alias.S.value(attribute)
                            + ") = 1"));
    for (Attribute attribute : dimension.attributes()) {
      String own =
          dimension.scope().contains(attribute)
              ? "_route = 'close'"
              : attribute.carried().sharedWithLedger() ? "" : differs.apply(attribute);
      entry.set(
          Alias.BARE.value(attribute),
          own.isEmpty()
              ? "NULL::" + attribute.column().baseType()
              : "CASE WHEN " + own + " THEN " + Alias.S.value(attribute) + " END");
    }
    return db.sql(
            "SELECT ${entry}\nFROM ${batch} s WHERE _route NOT IN ('append', 'general') AND NOT (_route IN ('open', 'change') AND ${implied})")
        .with("entry", entry)
        .with("batch", batch)
        .with("implied", ledger.rowImplies("s", "(" + start() + ")"));
  }

  private List<Step> retireEarlierLoads(WorkTable batch) {
    String addresses = "SELECT _entry FROM " + batch + " WHERE _route = 'reload'";
    if (db.ledger().keepsEachLoad()) {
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
            .from("s", rows.columns())
            .from("l", "_loaded_at", "_run")
            .set("_stated_at", "s._at");
    return List.of(
        db.journal()
            .lose(
                db.sql(
                        """
                        SELECT ${earlier}, s._table, s._address
                        FROM ${batch} s, LATERAL (SELECT * FROM ${ledger} l WHERE l.ctid = s._entry ${one key at a time}) l
                        WHERE _route = 'reload'
                        """)
                    .with("earlier", earlier)
                    .with("batch", batch)),
        db.run(
            "Drop the earlier loads of rows that were loaded again.",
            db.ledger().delete(addresses)));
  }
}
