package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.BorrowedValues;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** Carries stored history over to a changed declaration, without restating it. */
record RedeclarationPlan(DimensionSql db) {
  /** The mark lies at infinity, so that no observation can pass for a plain append. */
  Step markOlder(List<String> columns) {
    return db.run(
        "Note that what is stored is older than the new columns.",
        db.sql(
                """
                INSERT INTO ${ledger} (${key}, _at, _kind, _columns)
                SELECT ${key}, 'infinity', 'older', ${columns}
                FROM (SELECT ${d.key} FROM ${dimension} d WHERE ${d.member} UNION SELECT ${key} FROM ${ledger} WHERE _kind ${is live}) s
                """)
            .with("columns", Sql.array(columns)));
  }

  /** Gives ledger entries their own copy of values that they have so far left to the rows. */
  Step stopSharing(List<Attribute> attributes) {
    return db.run(
        "Copy formerly tracked values into the ledger.",
        db.sql(
                """
                UPDATE ${ledger} l SET ${values}
                FROM ${dimension} d WHERE ${l is d} AND ${d.from} = l._version_from AND ${d.version}
                """)
            .with(
                "values",
                Sql.list(
                    attributes.stream()
                        .map(
                            attribute ->
                                Alias.BARE.value(attribute) + " = " + Alias.D.value(attribute))
                        .toList())));
  }

  /**
   * Gives the entries of each version its row's values of newly tracked columns, so that they
   * cannot split it. An entry that borrows from an earlier row is first given to its own.
   */
  List<Step> startTracking(List<Attribute> attributes) {
    LedgerSql ledger = db.ledger();
    Alias lender = new Alias("o", true);
    List<String> copies =
        new ArrayList<>(List.of(db.text("_version_from = ${d.from}, _shares = false")));
    db.dimension()
        .keptInLedger()
        .forEach(
            attribute ->
                copies.add(Alias.BARE.value(attribute) + " = " + ledger.value(attribute, lender)));
    List<String> values = new ArrayList<>();
    attributes.forEach(
        attribute -> values.add(Alias.BARE.value(attribute) + " = " + Alias.D.value(attribute)));
    String stated = ledger.setOf(attributes, attribute -> "true");
    String filled =
        ledger.setOf(attributes, attribute -> "num_nulls(" + Alias.D.value(attribute) + ") = 0");
    String without =
        "%1$s = (SELECT array_agg(_n) FROM unnest(l.%1$s) _n WHERE (_n = ANY (%2$s)) IS NOT TRUE)";
    values.add(without.formatted("_nulls", stated));
    values.add(without.formatted("_unstated", stated));
    values.add(without.formatted("_lacks", filled));
    return List.of(
        db.run(
            "Let each entry borrow from the row of its own version.",
            db.sql(
                    """
                    UPDATE ${ledger} l SET ${copies}
                    FROM ${dimension} d, LATERAL (SELECT * FROM ${dimension} d WHERE ${d.version}) o
                    WHERE ${l is d} AND ${d.version} AND ${d.from} <= l._at AND coalesce(${d.end} > l._at, true)
                      AND NOT l._opens AND l._version_from < ${d.from} AND ${l is o} AND ${o.from} = l._version_from
                    """)
                .with("copies", Sql.list(copies))
                .with("l is o", Alias.L.matches(lender, db.dimension().key()))
                .with("o.from", db.column("o.", Service.VALID_FROM))),
        db.run(
            "Give the entries their rows' values of the newly tracked columns.",
            db.sql(
                    """
                    UPDATE ${ledger} l SET ${values}
                    FROM ${dimension} d WHERE ${l is d} AND ${d.from} = l._version_from AND ${d.version} AND l._kind ${is live}
                    """)
                .with("values", Sql.list(values))));
  }

  /**
   * Pins each version that would else be joined to an equal one before it. A NULL in a column that
   * was added later tells no two versions apart while it may yet be filled in.
   */
  Step pinEqualNeighbours() {
    List<String> differs =
        new ArrayList<>(List.of(Alias.D.differsFromPrevious(db.dimension().borrowedFromRows())));
    for (Attribute attribute : db.dimension().addedLater()) {
      if (attribute.role() == Role.TRACK) {
        differs.add(
            db.sql(
                    "(num_nulls(${value}, lag(${value}) OVER w) = 0 OR (${opening lacks} OR lag(${all lack}) OVER w) IS NOT TRUE) AND ${differs}")
                .with("value", Alias.D.value(attribute))
                .with("opening lacks", lacks(attribute, "l._opens"))
                .with("all lack", lacks(attribute, "l._opens IS NOT NULL"))
                .with("differs", Alias.D.differsFromPrevious(List.of(attribute)))
                .toString());
      }
    }
    return db.run(
        "Pin the versions that differ from the one before only in columns that are not tracked.",
        db.sql(
                """
                INSERT INTO ${ledger} (${key}, _at, _kind)
                SELECT ${key}, _from, 'pin'
                FROM (SELECT ${d.key}, ${d.from} AS _from, lag(${d.end}) OVER w = ${d.from} AND NOT (${differs}) AS _repeats
                      FROM ${dimension} d WHERE ${d.version}
                      WINDOW w AS (PARTITION BY ${key of d} ORDER BY ${d.from})) s
                WHERE _repeats AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'pin' AND l._at = s._from)
                """)
            .with("differs", Sql.any(differs))
            .with("key of d", Alias.D.values(db.dimension().key())));
  }

  /**
   * Whether some entries l of the version of row d are all older than a column. A row that stands
   * for its first observation has no entry for it, and is not older.
   */
  private Template lacks(Attribute attribute, String which) {
    return db.sql(
            """
            (SELECT bool_or(l._kind = 'older') OR bool_and(${lacks}) FILTER (WHERE ${which} AND l._version_from = ${d.from})
                                                 AND bool_or(l._opens AND l._version_from = ${d.from})
             FROM ${ledger} l WHERE ${l is d})
            """)
        .with("lacks", db.ledger().isIn(attribute, "l._lacks"))
        .with("which", which);
  }

  /**
   * Rows that carry their own times cannot be set against what runs observed, so only the table's
   * rows count.
   */
  List<Step> forgetTimesOfRuns() {
    return List.of(
        db.run(
            "Forget the observations that were dated by their runs.",
            db.sql("DELETE FROM ${ledger} WHERE _kind ${is observation} OR _kind = 'pin'")),
        db.run(
            "A value that the source still has wrong now comes with a time of its own.",
            db.sql(
                "UPDATE ${ledger} SET _stated_at = '-infinity', _at = now() WHERE _kind = 'wrong' AND _at = 'infinity'")));
  }

  /** What the old rules hid might show under the new ones. */
  Step dropHidden() {
    return db.run(
        "Drop the observations that shape no version.",
        db.sql(
            """
            DELETE FROM ${ledger} l
            WHERE _kind ${is live} AND _opens IS NULL
               OR _kind ${is deletion}
                  AND EXISTS (SELECT FROM ${dimension} d
                              WHERE ${l is d} AND ${d.version} AND ${d.from} <= l._at AND coalesce(${d.end} > l._at, true))
            """));
  }

  /** Moves the start of each key's first version to a new min_valid_from, or back to its own. */
  List<Step> moveFirstStarts() {
    RowWrites writes = new RowWrites(db);
    WorkTable first = db.workTable("first", writes.columns());
    String rows = "SELECT * FROM " + first;
    return List.of(
        db.fill(
            "Find the first versions that move, and when each was first observed.",
            first,
            db.sql(
                    """
                    SELECT ${moved}
                    FROM (SELECT s.*, l._at IS NULL AS _implied, least(f._at, ${start}) AS _new_from
                          FROM (SELECT DISTINCT ON (${key of d}) ${row}, ${d.end} AS _end
                                FROM ${dimension} d WHERE ${d.version} ORDER BY ${key of d}, ${d.from}) s
                          LEFT JOIN ${ledger} l ON ${l is s} AND l._opens AND l._version_from = s._from
                          LEFT JOIN ${ledger} f ON ${f is s} AND f._kind = 'floor') s
                    WHERE _new_from <> _from
                    """)
                .with(
                    "moved",
                    first
                        .row()
                        .from("s", first.columns())
                        .set("_from", "s._new_from")
                        .set("_to", db.periods().validTo("s._new_from", "s._end"))
                        .set("_stated_at", "s._from")
                        .set("_implies", "s._implied"))
                .with(
                    "start",
                    db.periods()
                        .firstStart("CASE WHEN isfinite(l._at) THEN l._at ELSE s._from END"))
                .with("row", writes.row())
                .with("key of d", Alias.D.values(db.dimension().key()))
                .with("f is s", db.sameKey("f", "s"))),
        db.run(
            "Keep in the ledger when those versions were really first observed.",
            db.sql(
                    """
                    WITH pins AS (DELETE FROM ${ledger} l USING ${first} s WHERE ${l is s} AND l._kind = 'pin' AND l._at = s._stated_at)
                    INSERT INTO ${ledger} (${key}, _at, _kind, _version_from, _opens, _shares)
                    SELECT ${key}, _stated_at, 'live', _stated_at, true, true FROM ${first} WHERE _implies
                    """)
                .with("first", first)),
        db.run("Let the entries follow.", new BorrowedValues(db).copyValuesBeforeRowsChange(rows)),
        writes.update("Move the starts.", rows, List.of(), true));
  }
}
