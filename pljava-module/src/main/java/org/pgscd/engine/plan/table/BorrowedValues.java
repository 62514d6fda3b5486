package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Keeps the ledger true when the rows that its entries borrow from change. */
public record BorrowedValues(DimensionSql db) {
  /** Gives an entry to each observation that only a row stands for, among the rows of a query. */
  public Template addOpeningEntries(Object rows) {
    return db.sql(
            """
            INSERT INTO ${ledger} (${key}, _at, _kind, _version_from, _opens, _shares)
            SELECT ${key}, _from, 'live', _from, true, true FROM (${rows}) s
            WHERE (SELECT l._opens AND l._version_from = s._from FROM ${ledger} l
                   WHERE ${l is s} AND l._at >= s._from AND l._opens IS NOT NULL ORDER BY l._at LIMIT 1) IS NOT TRUE
            """)
        .with("rows", rows);
  }

  /**
   * Keeps entries true to rows that are about to change: they follow a start that moves, and take
   * their own copy of an untracked value that they have borrowed. The rows are {@link RowWrites}'
   * updates, with all their values.
   */
  public Template copyValuesBeforeRowsChange(Object updates) {
    List<Attribute> untracked = db.dimension().keptInLedger();
    List<String> assignments = new ArrayList<>(List.of("_version_from = s._from"));
    Function<Attribute, String> needsOwnCopy =
        attribute ->
            Sql.all(
                "l._shares",
                "num_nulls(" + Alias.L.value(attribute) + ") = 1",
                "NOT " + db.ledger().isIn(attribute, "l._nulls"),
                Alias.D.differs(Alias.S, attribute));
    for (Attribute attribute : untracked) {
      assignments.add(
          "%s = CASE WHEN %s THEN %s ELSE %s END"
              .formatted(
                  Alias.BARE.value(attribute),
                  needsOwnCopy.apply(attribute),
                  Alias.D.value(attribute),
                  Alias.L.value(attribute)));
    }
    if (!untracked.isEmpty()) {
      assignments.add(
          "_nulls = l._nulls || "
              + db.ledger()
                  .setOf(
                      untracked,
                      attribute ->
                          needsOwnCopy.apply(attribute)
                              + " AND num_nulls("
                              + Alias.D.value(attribute)
                              + ") = 1"));
    }
    return db.sql(
            """
            WITH lender AS MATERIALIZED (
              SELECT s.*, ${d.from} AS _lent_from FROM (
                ${updates}) s,
                LATERAL (SELECT * FROM ${dimension} d WHERE ${d is addressed} AND ${d.version} ${one key at a time}) d),
            -- A key's entries are read once, however many of its rows change. A FULL JOIN is never a nested loop.
            lent AS MATERIALIZED (
              SELECT l._borrower, s.* FROM lender s
              FULL JOIN (SELECT l.* FROM (SELECT DISTINCT ${key} FROM lender) s,
                           LATERAL (SELECT ctid AS _borrower, ${key}, _version_from FROM ${ledger} l WHERE ${l is s} ${one key at a time}) l) l
                     ON ${l is s} AND l._version_from = s._lent_from
              WHERE num_nulls(l._borrower, s._lent_from) = 0)
            UPDATE ${ledger} l SET ${assignments}
            FROM lent s, LATERAL (SELECT * FROM ${dimension} d WHERE ${d is addressed} ${one key at a time}) d
            WHERE l.ctid = s._borrower AND (s._from <> s._lent_from OR ${owed})
            """)
        .with("updates", updates)
        .with("owed", Sql.any(untracked.stream().map(needsOwnCopy).toList()))
        .with("assignments", Sql.list(assignments));
  }
}
