package org.pgscd.engine.plan.schema;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Carries stored history over to a changed declaration, without restating it. */
public final class RedeclarationPlan {
  private final DimensionSql terms;
  private final Dimension dimension;

  public RedeclarationPlan(Dimension dimension) {
    this.dimension = dimension;
    terms = new DimensionSql(dimension);
  }

  /** Marks, for each key, how far its versions opened without the new columns. */
  public Step markBlank(List<String> columns) {
    return new Step.Run(
        "Note which versions are older than the new columns.",
        terms.sql(
            """
            INSERT INTO ${ledger} (${key}, _at, _kind, _columns)
            SELECT ${key}, max(_at), 'blank', ${columns}
            FROM (SELECT ${d.key}, ${d.from} AS _at FROM ${dimension} d WHERE ${d.version}
                  UNION ALL
                  SELECT ${key}, _at FROM ${ledger} WHERE _opens AND _kind <> 'placeholder') s
            GROUP BY ${key}
            """,
            "columns",
            Sql.array(columns)));
  }

  /** Gives ledger entries their own copy of values that they have so far left to the rows. */
  public Step stopSharing(List<Attribute> attributes) {
    return new Step.Run(
        "Copy formerly tracked values into the ledger.",
        terms.sql(
            """
            UPDATE ${ledger} l SET ${values}
            FROM ${dimension} d WHERE ${l is d} AND ${d.from} = l._version_from AND ${d.version}
            """,
            "values",
            Sql.list(
                attributes.stream()
                    .map(
                        attribute -> Alias.BARE.value(attribute) + " = " + Alias.D.value(attribute))
                    .toList())));
  }

  /** Pins each version that would else be joined to an equal one before it. */
  public Step pinEqualNeighbours() {
    return new Step.Run(
        "Pin the versions that differ from the one before only in columns that are not tracked.",
        terms.sql(
            """
            INSERT INTO ${ledger} (${key}, _at, _kind)
            SELECT ${key}, _from, 'pin'
            FROM (SELECT ${d.key}, ${d.from} AS _from, lag(${end}) OVER w = ${d.from} AND NOT (${differs}) AS _repeats
                  FROM ${dimension} d WHERE ${d.version}
                  WINDOW w AS (PARTITION BY ${key of d} ORDER BY ${d.from})) s
            WHERE _repeats AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'pin' AND l._at = s._from)
            """,
            "end",
            terms.end(),
            "differs",
            Alias.D.differsFromPrevious(dimension.withRole(Role.TRACK)),
            "key of d",
            Alias.D.values(dimension.key())));
  }

  /** Moves the start of each key's first version to a new min_valid_from, or back to its own. */
  public List<Step> moveFirstStarts() {
    List<Attribute> observed = dimension.observed();
    return List.of(
        new Step.Run(
            "Find each key's first version, and when it was first observed.",
            terms.sql(
                """
                CREATE TEMP TABLE _scd_first AS
                SELECT s.*, l._at IS NULL AS _implied, least(floor._at, ${start}) AS _new_from
                FROM (SELECT DISTINCT ON (${key of d}) ${columns}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from,
                             ${end} AS _end
                      FROM ${dimension} d WHERE ${d.version} ORDER BY ${key of d}, ${d.from}) s
                LEFT JOIN ${ledger} l ON ${l is s} AND l._opens AND l._version_from = s._from
                LEFT JOIN ${ledger} floor ON ${floor is s} AND floor._kind = 'floor'
                """,
                "start",
                terms.firstStart("CASE WHEN isfinite(l._at) THEN l._at ELSE s._from END"),
                "end",
                terms.end(),
                "key of d",
                Alias.D.values(dimension.key()),
                "columns",
                Sql.list(terms.term("d.key"), Alias.D.selected(observed)),
                "floor is s",
                Alias.work("floor").matches(Alias.S, dimension.key()))),
        new Step.Run(
            "Move those starts, and keep in the ledger when each version was really first observed.",
            terms.sql(
                """
                WITH moved AS (SELECT * FROM pg_temp._scd_first WHERE _new_from <> _from),
                entries AS (
                  UPDATE ${ledger} l SET _version_from = s._new_from FROM moved s WHERE ${l is s} AND l._version_from = s._from),
                pins AS (DELETE FROM ${ledger} l USING moved s WHERE ${l is s} AND l._kind = 'pin' AND l._at = s._from),
                openers AS (
                  INSERT INTO ${ledger} (${columns}, _at, _kind, _version_from, _opens)
                  SELECT ${columns}, _from, 'live', _new_from, true FROM moved WHERE _implied)
                UPDATE ${dimension} d SET ${from} = s._new_from, ${to} = CASE WHEN s._end IS NULL THEN d.${to} ELSE ${new to} END
                FROM moved s WHERE d.ctid = s._address AND d.tableoid = s._table
                """,
                "columns",
                Sql.list(terms.term("key"), Alias.BARE.values(observed)),
                "from",
                terms.column("", Service.VALID_FROM),
                "to",
                terms.column("", Service.VALID_TO),
                "new to",
                terms.validTo("s._new_from", "s._end"))),
        new Step.Run("Clean up.", "DROP TABLE pg_temp._scd_first"));
  }
}
