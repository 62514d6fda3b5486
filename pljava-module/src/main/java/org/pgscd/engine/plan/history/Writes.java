package org.pgscd.engine.plan.history;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PendingRows;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The work table of all that a run is about to write, and the steps that count and write it. Its
 * column _write is insert, update, delete, or retire for a row whose version has gone. A row that
 * is the same, a spare one that retired earlier, or a tombstone is only there to be paired.
 */
public record Writes(DimensionSql db) {

  private static final String UPDATES = "_write IN ('update', 'retire')";

  public WorkTable table() {
    return db.workTable("write", new Columns());
  }

  private Template sql(String template) {
    return db.sql(template).with("writes", table()).with("updates", UPDATES);
  }

  private String select(String condition) {
    return "SELECT * FROM " + table() + " WHERE " + condition;
  }

  Step countUnpaired() {
    return db.count(
        "See whether a version with no row might take one that is left over.",
        sql(
            """
            SELECT count(*) FILTER (WHERE _write IN ('retire', 'spare', 'tombstone')) AS unpaired, count(*) FILTER (WHERE _inferred) AS inferred
            FROM ${writes}
            """),
        "unpaired",
        "inferred");
  }

  /** For an undo. In type 1, a row with no version has no other way to go. */
  public Step deleteLeftOvers(String condition) {
    return db.run(
        "Delete the rows that nothing supports, if that is wanted.",
        sql("UPDATE ${writes} SET _write = 'delete' WHERE ${which}")
            .with(
                "which",
                db.dimension().history()
                    ? db.text("_write = 'retire' AND " + condition)
                    : "_write IN ('retire', 'spare')"));
  }

  /** A key ends if it is left with no open version, and had one or gets one past all its rows. */
  public Step count() {
    return db.count(
        "Count what will be written.",
        sql(
            """
            SELECT count(*) FILTER (WHERE _write = 'insert') AS inserted, count(*) FILTER (WHERE ${updates}) AS updated,
                   count(*) FILTER (WHERE ${updates} AND (_revalued OR _to IS NULL)) AS revalued, count(*) FILTER (WHERE _write = 'retire') AS retired,
                   (SELECT count(*) FROM (
                      SELECT FROM ${writes} WHERE (_to IS NULL OR _was_open OR _is_last OR _write = 'update') GROUP BY ${key}
                      HAVING NOT bool_or(_to IS NULL) AND (bool_or(_was_open) OR max(_from) FILTER (WHERE _write = 'insert') >= coalesce(max(_old_to), '-infinity'))) ended) AS deleted
            FROM ${writes}
            """),
        "inserted",
        "updated",
        "revalued",
        "retired",
        "deleted");
  }

  public PendingRows pending() {
    return new PendingRows(db, select("_write = 'insert'"), select(UPDATES));
  }

  public Step delete() {
    return new RowWrites(db).delete("Delete them.", select("_write = 'delete'"));
  }

  /** In such an order that no key has two current rows, even for a moment. */
  public List<Step> update() {
    RowWrites rows = new RowWrites(db);
    List<Attribute> attributes = db.dimension().attributes();
    Steps steps = new Steps();
    // Most updates change only a period, and those need not compare or journal any value.
    if (rows.canUpdate(List.of())) {
      steps.then(
          Step.when(
              "@@updated > @@revalued",
              rows.update(
                  "Give the rows that are not current their periods.",
                  sql(
                      "SELECT ${key}, _table, _address, _from, _to, _status, _number FROM ${writes} WHERE ${updates} AND _to IS NOT NULL AND NOT _revalued"),
                  List.of(),
                  // A row with no surrogate key gets another name in the journal when it retires.
                  !db.dimension().has(Service.SURROGATE))));
    }
    if (rows.canUpdate(attributes)) {
      steps.then(
          Step.rare(
              "giving stored rows other values, another start or an open end.",
              "@@revalued > 0",
              () ->
                  List.of(
                      rows.update(
                          "Give the rows that are not current their values.",
                          select(UPDATES + " AND _to IS NOT NULL AND _revalued"),
                          attributes,
                          true),
                      rows.update(
                          "Give the current rows theirs.",
                          select(UPDATES + " AND _to IS NULL"),
                          attributes,
                          true))));
    }
    if (db.dimension().history()) {
      steps.then(
          Step.rare(
              "noting the rows that retire.",
              "@@retired > 0",
              () -> List.of(new Adoption(db).markRetired(select("_write = 'retire'")))));
    }
    return steps.then(rows.refuseIfOvertaken());
  }

  /** The time in an md5 surrogate is printed as that type prints it. */
  public Step insert(String timeType, String intoEmpty) {
    return new RowWrites(db)
        .insert(
            "Add the versions that have no row.",
            select("_write = 'insert'"),
            db.dimension().carried(),
            timeType,
            intoEmpty);
  }

  public Step verify() {
    return Step.aside(
        "the check of what the table's triggers did.",
        "@triggers <> ''",
        () -> List.of(pending().verify()));
  }

  /** All of a repair's writes, once they are counted. */
  public List<Step> write() {
    return new Steps()
        .then(update())
        .then(Step.when("@@inserted > 0", insert(db.dimension().periods().type().sql(), "false")))
        .then(verify());
  }
}
