package org.pgscd.engine.plan.history;

import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Template;

/**
 * A short cut for a key with a long history: only what its new rows can affect is gathered. It
 * makes a late row for a key with 500 versions 14 times as fast.
 */
record PartialHistories(DimensionSql db, TimeRules.Reach reach) {
  /** Up to so many rows or entries, it costs more than it saves. */
  private static final int FEW = 8;

  /**
   * The keys, with whether each is _partial, the _cut before which its rows are left out, and how
   * many versions are so _skipped.
   */
  Template keys(Object keys) {
    Dimension dimension = db.dimension();
    return db.sql(
            """
            SELECT s.*, c._cut, c._skipped
            FROM (SELECT *, ${partial} AS _partial FROM (
              ${keys}) s ${narrowed first}) s
            LEFT JOIN LATERAL (
              SELECT * FROM (SELECT max(${d.from}) FILTER (WHERE ${d.from} < ${first}) AS _cut, count(*) FILTER (WHERE ${d.from} < ${first}) - 1 AS _skipped,
                                    max(${d.from}) > s._last AS _followed
                             FROM ${dimension} d WHERE s._partial AND ${d is s} AND ${d.version}) c
              WHERE CASE WHEN _skipped > 0 AND ${spared}
                         THEN NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at >= c._cut AND l._version_from < c._cut) END) c ON true
            """)
        .with("partial", isPartial())
        .with("keys", keys)
        .with("first", db.periods().slot("s._first"))
        // A value that spans versions is the key's first, or may have to be written to all of them.
        .with(
            "spared",
            !dimension.withRole(Role.FIXED).isEmpty()
                ? "false"
                : dimension.withRole(Role.OVERWRITE).isEmpty() ? "true" : "_followed");
  }

  /**
   * Whether key s has many entries or rows, and its new rows replace none and move none. Then most
   * entries stay as they are, inside their versions.
   */
  private Template isPartial() {
    boolean takesLateRows = reach == TimeRules.Reach.NEIGHBOURS;
    return db.sql(
            """
            CASE WHEN NOT (@short_cuts AND (EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} OFFSET ${few})
                                            OR EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} OFFSET ${few}))) THEN false
                 ELSE NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND ${unusual})
                  AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at >= ${first}${l.until})
                  AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND ${d.from} >= ${first}${d.until})${in sequence}${not first} END
            """)
        .with("few", FEW)
        .with("unusual", LedgerSql.UNUSUAL)
        .with("first", db.periods().slot("s._first"))
        .with("last", db.periods().slot("s._last"))
        .when("l.until", takesLateRows, " AND l._at < ${last} + ${step}")
        .when("d.until", takesLateRows, " AND ${d.from} <= ${last}")
        // A new first version would take over the row that starts at min_valid_from, which is known
        // by its start. The entries that borrow that row's values must then all be seen.
        .when(
            "not first",
            takesLateRows
                && db.dimension().periods().minValidFrom() != null
                && db.dimension().startsAreUnique(),
            " AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at < ${first} AND l._opens)")
        .when(
            "in sequence",
            reach == TimeRules.Reach.LATER_POSITIONS,
            """
             AND NOT EXISTS (SELECT FROM (SELECT * FROM ${ledger} l WHERE ${l is s} ORDER BY _at DESC FETCH FIRST ROW WITH TIES) l
                             WHERE l._sequence1 >= s._lowest)
            """);
  }

  Template nearbyEntries() {
    return db.sql(
            """
            UNION ALL
            SELECT true, a._skipped, l.* FROM (
              -- The landmarks, and any entry that hides one.
              SELECT s._skipped, a.* FROM keys s, LATERAL (SELECT ctid, _at, _opens FROM ${ledger} l WHERE ${l is s} AND ${landmark} ${one key at a time}) m,
                LATERAL (SELECT m.ctid UNION ALL
                         SELECT ctid FROM ${ledger} l WHERE m._opens IS NULL AND ${l is s} AND l._at >= ${slot} AND l._at < ${slot} + ${step}) a
              WHERE s._partial AND (m._at < s._cut) IS NOT TRUE
              -- The entries on either side of the new rows.
              UNION SELECT s._skipped, a.* FROM keys s, LATERAL (
                (SELECT ctid FROM ${ledger} l WHERE ${l is s} AND l._at < s._first AND NOT l._opens ORDER BY _at DESC LIMIT 1) UNION ALL
                (SELECT ctid FROM ${ledger} l WHERE ${l is s} AND l._at > s._last AND NOT l._opens ORDER BY _at LIMIT 1)) a
              WHERE s._partial
              -- The last of each version.
              UNION SELECT s._skipped, a.* FROM dimension_row s, LATERAL (
                SELECT ctid FROM ${ledger} l WHERE ${l is s} AND l._at >= s._at AND l._at < coalesce(s._end, 'infinity') AND NOT l._opens
                ORDER BY _at DESC LIMIT 1) a
              WHERE s._partial) a,
              LATERAL (SELECT ctid, * FROM ${ledger} l WHERE l.ctid = a.ctid ${one key at a time}) l
            """)
        .with("landmark", LedgerSql.LANDMARK)
        .with("slot", db.periods().slot("m._at"));
  }
}
