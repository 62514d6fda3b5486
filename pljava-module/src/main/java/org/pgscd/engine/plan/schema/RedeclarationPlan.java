package org.pgscd.engine.plan.schema;

import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Carries stored history over to a changed declaration, without restating it. */
public record RedeclarationPlan(DimensionSql db) {
  /** The keys whose rows are real members. */
  static final String ALL_KEYS =
      "SELECT DISTINCT ${d.key} FROM ${dimension} d WHERE ${d.member} AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._kind = 'placeholder' AND ${stands})";

  /** Adopts each key whose rows are not what its observations give now. */
  public Step adoptWhereRowsDiffer(Origin origin) {
    return Step.of(
        db.fill(
            "Find the keys that have no entry, and more than a current row.",
            WorkTable.UNRECORDED,
            "SELECT DISTINCT ${d.key} FROM ${dimension} d WHERE ${d.member} AND (${d.current}) IS NOT TRUE AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d})"),
        new Adoption(db).ofKeys("TABLE ${unrecorded}", Origin.TABLE),
        new Rederivation(db).adoptDiffering("SELECT DISTINCT ${key} FROM ${ledger}", origin));
  }

  /** For columns that were converted by hand, and that the ledger has no values for. */
  public Step refill(Set<String> converted) {
    List<Attribute> attributes = db.dimension().where(each -> converted.contains(each.name()));
    return attributes.isEmpty()
        ? Step.NONE
        : Step.of(fillFromRows(attributes), adoptWhereRowsDiffer(Origin.TABLE));
  }

  /** What was observed while a column was left out gets the value that its row has. */
  Step fillFromRows(List<Attribute> returning) {
    return db.run(
            "Give observations the values that their rows have in the columns that return.",
            """
            UPDATE ${ledger} l SET (${columns}) = (
              SELECT ${values} FROM (SELECT) always LEFT JOIN ${dimension} d ON ${l is d} AND ${d.version} AND ${d.from} <= l._at ORDER BY ${d.from} DESC LIMIT 1)
            WHERE _kind = 'live' AND num_nulls(${columns}) > 0
            """)
        .with("columns", Alias.BARE.values(returning))
        .with(
            "values",
            Sql.list(
                returning,
                each -> "coalesce(" + Alias.L.value(each) + ", " + Alias.D.value(each) + ")"));
  }

  /**
   * A column that returns keeps the values that it had. A key that has no entry is marked when it
   * is first touched.
   */
  Step markOlder(List<Attribute> newer) {
    return db.run(
            "Note that what is stored is older than the new columns.",
            "UPDATE ${ledger} SET _lacks = _lacks || ${newer} WHERE _kind = 'live'")
        .with(
            "newer", db.ledger().setOf(newer, each -> "num_nulls(" + Sql.workName(each) + ") = 1"));
  }

  /** Versions that differed only in a column that is no longer tracked stay apart. */
  Step pinEqualNeighbours(Origin origin) {
    return db.run(
            "Pin each version that has the tracked values of the one before.",
            """
            INSERT INTO ${ledger} (${key}, _at, _kind, _origin)
            SELECT ${key}, _from, 'pin', ${origin}
            FROM (SELECT ${d.key}, ${d.from} AS _from, lag(${d.end}) OVER w = ${d.from} AND NOT (${differs}) AS _repeats
                  FROM ${dimension} d WHERE ${d.version} AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is d})
                  WINDOW w AS (PARTITION BY ${d.key values} ORDER BY ${d.from})) s
            WHERE _repeats AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'pin' AND l._at = s._from AND ${stands})
            ORDER BY ${key}
            """)
        .with("differs", Alias.D.differsFromPrevious(db.dimension().tracked(), "true"))
        .with("origin", origin.rank());
  }

  /** Rows that carry their own times cannot be set against what runs observed. */
  Step forgetTimesOfRuns() {
    return Step.of(
        db.run(
            "Forget the observations that were dated by their runs.",
            "DELETE FROM ${ledger} WHERE _kind ${is observation} OR _kind IN ('pin', 'values')"),
        db.run(
            "A value that the source still has wrong now comes with a time of its own.",
            "UPDATE ${ledger} SET _at = '-infinity', _seen_at = now() WHERE _kind = 'patch' AND _ends_at = 'infinity'"));
  }

  /** Moves the start of each key's first version to a new min_valid_from, or back to its own. */
  Step moveFirstStarts(Periods before) {
    return Step.of(
        new Adoption(db).ofUnrecordedKeys(ALL_KEYS),
        db.run(
            "A first version needs no pin.",
            """
            DELETE FROM ${ledger} l WHERE _kind = 'pin'
              AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${d.version} AND ${d.from} < l._at)
            """),
        new Rederivation(db).cut(ALL_KEYS),
        new Rederivation(db).derive(Rederivation.Purpose.CHANGE),
        new Writes(db).write(),
        UnknownRow.each(db, row -> row.moveStart(before)));
  }
}
