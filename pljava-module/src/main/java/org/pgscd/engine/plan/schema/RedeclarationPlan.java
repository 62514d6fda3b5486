package org.pgscd.engine.plan.schema;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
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

  /** Pins each version that would else be joined to an equal one before it. */
  Step pinEqualNeighbours() {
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
            .with("differs", Alias.D.differsFromPrevious(db.dimension().withRole(Role.TRACK)))
            .with("key of d", Alias.D.values(db.dimension().key())));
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
        db.run("Let the entries follow.", db.ledger().repay(rows)),
        writes.update("Move the starts.", rows, List.of(), true));
  }
}
