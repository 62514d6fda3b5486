package org.pgscd.engine.plan.merge;

import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.plan.source.TextOrder;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.WorkTable;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.plan.source.SourceRows;
import java.util.List;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.plan.source.Source;

/**
 * A short cut for a key whose one new row only repeats its current row, under a later time or a
 * later loaded_at. That changes no version, and needs at most an entry in the ledger.
 */
record Repeats(DimensionSql db, Source source, SourceRows rows) {
  /** What a row of the batch knows of its key's current row and last entry. */
  Columns facts() {
    return !apply()
        ? new Columns()
        : new Columns()
            .add("_table", "oid")
            .add("_address", "tid")
            .add("_current_from", db.term("time"))
            .add("_same", "boolean") // whether their tracked values are equal
            .addIf(!db.dimension().keptInLedger().isEmpty(), "_differs", "smallint[]"); // the others that are not
  }

  Columns columns() {
    return facts().addIf(reloads(), "_entry", "tid").addIf(reloads(), "_entry_opens", "boolean");
  }

  /** The comparison itself drops the repeats that are not stored, unless they may inherit. */
  boolean apply() {
    return source.storesOnlyChanges() ? db.dimension().inherits() : db.dimension().history();
  }

  private boolean confirms() {
    return apply() && !source.storesOnlyChanges();
  }

  private boolean reloads() {
    return confirms() && db.options().reading().loadedAt() != null;
  }

  /** The facts of row d, for row s. */
  Columns.Row ofCurrentRow() {
    LedgerSql ledger = db.ledger();
    return facts()
        .row()
        .set("_table", "d.tableoid")
        .set("_address", "d.ctid")
        .set("_current_from", db.term("d.from"))
        .set("_same", "d.ctid IS NOT NULL AND " + ledger.sameWhereStated(Alias.S, Alias.D, db.dimension().borrowedFromRows()))
        .setIfThere("_differs", ledger.differingWhereStated(Alias.S, Alias.D, db.dimension().keptInLedger()));
  }

  /**
   * Routes some rows that have the facts, and that say whether each is its key's _only one.
   *
   * @param otherwise the route of a row that is no repeat
   */
  Template routed(Object taken, WorkTable batch, Columns.Row row, String otherwise) {
    Dimension dimension = db.dimension();
    // The untracked attributes that a row shows of a later observation, or may yet.
    List<Attribute> following =
        dimension.keptInLedger().stream()
            .filter(attribute -> !attribute.role().takesFirst() || attribute.carried().addedLater())
            .toList();
    String alike = "s._problem IS NULL AND s._only AND s._same AND s._kind = 'live'";
    String repeats =
        Sql.all(
            "NOT " + db.ledger().anyIn(following, "s._differs"),
            new Appends(db, source, rows, batch).needsFullHistory("s._current_from") + " IS NOT TRUE");
    Template route =
        db.sql(
                """
                CASE WHEN NOT (${alike} AND @short_cuts AND ${may append}) THEN ${otherwise}
                     ${reload}
                     WHEN ${confirms} THEN 'confirm' ELSE 'append' END
                """)
            .with("alike", alike)
            .with("may append", source.mayAppend())
            .with("otherwise", otherwise)
            .with("reload", reloads() ? reload() : "")
            .with("confirms", Sql.all(repeats, Sql.when(dimension.inherits(), "s._unstated IS NULL")));
    return db.sql("SELECT ${row}\nFROM ${taken} s\n${last entry}\n${unless repeated}")
        .with(
            "row",
            row.from("s", facts())
                .setIfThere("_entry", "l.ctid")
                .setIfThere("_entry_opens", "l._opens")
                .set("_route", confirms() ? route : otherwise))
        .with("taken", taken)
        .with("last entry", Appends.lastEntry(db, alike))
        .with("alike", alike)
        .with("repeats", repeats)
        .with("revisits", db.text("@last_at::${time} >= ") + " " + db.periods().slot("s._at"))
        .when(
            "unless repeated",
            !confirms(),
            """
            WHERE (${alike} AND ${repeats} AND NOT ${revisits}
                   AND s._unstated IS NOT DISTINCT FROM CASE WHEN l._at >= s._current_from THEN l._unstated END) IS NOT TRUE
            """);
  }

  private Template reload() {
    Dimension dimension = db.dimension();
    return db.sql(
            """
            WHEN l._kind = 'live' AND l._at = s._at AND l._stated_at IS NULL AND l._opens IS NOT NULL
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

  List<Step> writes(WorkTable batch) {
    Steps steps = new Steps();
    if (reloads()) {
      steps.then(Step.when("@@reloaded > 0", retireEarlierLoads(batch)));
    }
    return !confirms()
        ? steps
        : steps.then(
            Step.when(
                "@@repeats > 0", db.run("Keep the repeats in the ledger.", db.ledger().insert(entries(batch)))));
  }

  private Template entries(WorkTable batch) {
    LedgerSql ledger = db.ledger();
    Columns.Row entry =
        ledger
            .entry()
            .row()
            .from("s", rows.columns())
            .set("_stated_at", "s._at")
            .set("_run", db.text("@run::bigint"))
            .set("_version_from", "s._current_from")
            .set("_opens", reloads() ? "_route = 'reload' AND _entry_opens" : "false")
            .setIfThere(
                "_nulls",
                ledger.setOf(
                    db.dimension().keptInLedger(),
                    attribute ->
                        ledger.isIn(attribute, "s._differs") + " AND num_nulls(" + Alias.S.value(attribute) + ") = 1"));
    for (Attribute attribute : db.dimension().attributes()) {
      entry.set(
          Alias.BARE.value(attribute),
          attribute.carried().sharedWithLedger()
              ? "NULL::" + attribute.column().baseType()
              : "CASE WHEN %s THEN %s END".formatted(ledger.isIn(attribute, "s._differs"), Alias.S.value(attribute)));
    }
    return db.sql("SELECT ${entry}\nFROM ${batch} s WHERE _route IN ('confirm', 'reload')")
        .with("entry", entry)
        .with("batch", batch);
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
        db.ledger().observation().row().from("s", rows.columns()).from("l", "_loaded_at", "_run").set("_stated_at", "s._at");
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
        db.run("Drop the earlier loads of rows that were loaded again.", db.ledger().delete(addresses)));
  }
}
