package org.pgscd.engine.plan.history;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PendingRows;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Step;

/**
 * The work table of all that a run is about to write, and the steps that count and write it. Its
 * column _write is insert, update, delete, or retire for a row whose version has gone. A row that
 * is the same, a spare one that retired earlier, or a tombstone is only there to be paired.
 */
public record Writes(DimensionSql db) {
  private static final String INSERTS = "SELECT * FROM ${writes} WHERE _write = 'insert'";
  private static final String UPDATES =
      "SELECT * FROM ${writes} WHERE _write IN ('update', 'retire')";

  /** A key ends if it is left with no open version, and had one or gets one past all its rows. */
  public Step count() {
    return db.count(
        "Count what will be written.",
        """
        SELECT count(*) FILTER (WHERE _write = 'insert') AS @=inserted, count(*) FILTER (WHERE _write IN ('update', 'retire')) AS @=updated,
               count(*) FILTER (WHERE _write IN ('update', 'retire') AND (_revalued OR _to IS NULL)) AS @=revalued, count(*) FILTER (WHERE _write = 'retire') AS @=retired,
               (SELECT count(*) FROM (
                  SELECT FROM ${writes} WHERE (_to IS NULL OR _was_open OR _is_last OR _write = 'update') GROUP BY ${key}
                  HAVING NOT bool_or(_to IS NULL) AND (bool_or(_was_open) OR max(_from) FILTER (WHERE _write = 'insert') >= coalesce(max(_old_to), '-infinity'))) ended) AS @=deleted
        FROM ${writes}
        """);
  }

  public PendingRows pending() {
    return new PendingRows(db, db.text(INSERTS), db.text(UPDATES));
  }

  /** In such an order that no key has two current rows, even for a moment. */
  public Step update() {
    RowWrites rows = new RowWrites(db);
    Step retire =
        Step.rare(
            "noting the rows that retire.",
            "@@retired > 0",
            () -> new Adoption(db).markRetired("SELECT * FROM ${writes} WHERE _write = 'retire'"));
    return Step.of(
        rows.canUpdate(List.of())
            ? Step.when("@@updated > @@revalued", updatePeriods())
            : Step.NONE,
        rows.canUpdate(db.dimension().attributes())
            ? Step.rare(
                "giving stored rows other values, another start or an open end.",
                "@@revalued > 0",
                this::updateValues)
            : Step.NONE,
        db.dimension().history() ? retire : Step.NONE,
        db.raiseIf(
            "@@written <> @@updated",
            SqlState.CONCURRENT_WRITE,
            "rows of " + db.named() + " changed during the merge",
            "format('Only %s of %s rows could be updated.', @@written, @@updated)",
            "Merge again. If this repeats, look for another writer, or a trigger that skips updates."));
  }

  /** Most updates change only a period, and those need not compare or journal any value. */
  private Step updatePeriods() {
    String rows =
        "SELECT ${key}, _table, _address, _from, _to, _status, _number FROM ${writes} WHERE _write IN ('update', 'retire') AND _to IS NOT NULL AND NOT _revalued";
    // A row with no surrogate key gets another name in the journal when it retires.
    boolean renamed = !db.dimension().has(Service.SURROGATE);
    return new RowWrites(db)
        .update("Give the rows that are not current their periods.", rows, List.of(), renamed);
  }

  private Step updateValues() {
    RowWrites rows = new RowWrites(db);
    List<Attribute> all = db.dimension().attributes();
    return Step.of(
        rows.update(
            "Give the rows that are not current their values.",
            UPDATES + " AND _to IS NOT NULL AND _revalued",
            all,
            true),
        rows.update("Give the current rows theirs.", UPDATES + " AND _to IS NULL", all, true));
  }

  /** The time in an md5 surrogate is printed as that type prints it. */
  public Step insert(String timeType, String intoEmpty) {
    return new RowWrites(db)
        .insert(
            "Add the versions that have no row.",
            INSERTS,
            db.dimension().carried(),
            timeType,
            intoEmpty);
  }

  public Step verify() {
    return Step.aside(
        "the check of what the table's triggers did.", "@triggers <> ''", pending()::verify);
  }

  /** All of a repair's writes. */
  public Step write() {
    return Step.of(count(), updateAndInsert());
  }

  /** The same, but a row that has no version is deleted if a template holds for it as "stored". */
  public Step writeAndDelete(String condition) {
    return Step.of(
        db.run(
            "Delete the rows that nothing supports, if that is wanted.",
            "UPDATE ${writes} stored SET _write = 'delete' WHERE _write IN ('retire'${not history?, 'spare'}) AND "
                + condition),
        count(),
        new RowWrites(db).delete("Delete them.", "SELECT * FROM ${writes} WHERE _write = 'delete'"),
        updateAndInsert());
  }

  private Step updateAndInsert() {
    Step insert = insert(db.dimension().periods().type().sql(), "false");
    return Step.of(update(), Step.when("@@inserted > 0", insert), verify());
  }
}
