package org.pgscd.engine.plan.schema;

import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/** Carries stored history over to a changed declaration, without restating it. */
public record RedeclarationPlan(DimensionSql db) {

  /** The keys whose rows are real members. */
  String allKeys(String condition) {
    return db.text(
        "SELECT DISTINCT ${d.key} FROM ${dimension} d WHERE ${d.member} AND "
            + condition
            + " AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._kind = 'placeholder' AND ${stands})");
  }

  /** Adopts each key whose rows are not what its observations give now. */
  public List<Step> adoptWhereRowsDiffer(Origin origin) {
    WorkTable unrecorded = db.workTable("unrecorded", new Columns());
    return new Steps()
        .then(
            db.fill(
                "Find the keys that have no entry, and more than a current row.",
                unrecorded,
                db.sql(
                    allKeys("(${d.current}) IS NOT TRUE")
                        + " AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d})")))
        .then(new Adoption(db).ofKeys("TABLE " + unrecorded, Origin.TABLE))
        .then(
            new Rederivation(db)
                .adoptDiffering(db.text("SELECT DISTINCT ${key} FROM ${ledger}"), origin));
  }

  /** For columns that were converted by hand, and that the ledger has no values for. */
  public List<Step> refill(Set<String> converted) {
    List<Attribute> attributes =
        db.dimension().attributes().stream()
            .filter(column -> converted.contains(column.name()))
            .toList();
    return attributes.isEmpty()
        ? List.of()
        : new Steps().then(fillFromRows(attributes)).then(adoptWhereRowsDiffer(Origin.TABLE));
  }

  /** What was observed while a column was left out gets the value that its row has. */
  Step fillFromRows(List<Attribute> returning) {
    return db.run(
        "Give observations the values that their rows have in the columns that return.",
        db.sql(
                """
                UPDATE ${ledger} l SET (${columns}) = (
                  SELECT ${values} FROM (SELECT) always LEFT JOIN ${dimension} d ON ${l is d} AND ${d.version} AND ${d.from} <= l._at ORDER BY ${d.from} DESC LIMIT 1)
                WHERE _kind = 'live' AND num_nulls(${columns}) > 0
                """)
            .with("columns", Alias.BARE.values(returning))
            .with(
                "values",
                Sql.list(
                    returning.stream()
                        .map(
                            column ->
                                "coalesce(%s, %s)"
                                    .formatted(Alias.L.value(column), Alias.D.value(column)))
                        .toList())));
  }

  /**
   * A column that returns keeps the values that it had. A key that has no entry is marked when it
   * is first touched.
   */
  Step markOlder(List<Attribute> newer) {
    return db.run(
        "Note that what is stored is older than the new columns.",
        db.sql("UPDATE ${ledger} SET _lacks = _lacks || ${newer} WHERE _kind = 'live'")
            .with(
                "newer",
                db.ledger()
                    .setOf(
                        newer, attribute -> "num_nulls(" + Alias.BARE.value(attribute) + ") = 1")));
  }

  /** Versions that differed only in a column that is no longer tracked stay apart. */
  Step pinEqualNeighbours(Origin origin) {
    return db.run(
        "Pin each version that has the tracked values of the one before.",
        db.sql(
                """
                INSERT INTO ${ledger} (${key}, _at, _kind, _origin)
                SELECT ${key}, _from, 'pin', ${origin}
                FROM (SELECT ${d.key}, ${d.from} AS _from, lag(${d.end}) OVER w = ${d.from} AND NOT (${differs}) AS _repeats
                      FROM ${dimension} d WHERE ${d.version} AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is d})
                      WINDOW w AS (PARTITION BY ${key of d} ORDER BY ${d.from})) s
                WHERE _repeats AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'pin' AND l._at = s._from AND ${stands})
                ORDER BY ${key}
                """)
            .with("differs", Alias.D.differsFromPrevious(db.dimension().withRole(Role.TRACK)))
            .with("origin", origin.rank())
            .with("key of d", Alias.D.values(db.dimension().key())));
  }

  /** Rows that carry their own times cannot be set against what runs observed. */
  List<Step> forgetTimesOfRuns() {
    return List.of(
        db.run(
            "Forget the observations that were dated by their runs.",
            db.sql(
                "DELETE FROM ${ledger} WHERE _kind ${is observation} OR _kind IN ('pin', 'values')")),
        db.run(
            "A value that the source still has wrong now comes with a time of its own.",
            db.sql(
                "UPDATE ${ledger} SET _at = '-infinity', _seen_at = now() WHERE _kind = 'patch' AND _ends_at = 'infinity'")));
  }

  /** Moves the start of each key's first version to a new min_valid_from, or back to its own. */
  List<Step> moveFirstStarts() {
    Rederivation rederivation = new Rederivation(db);
    Writes writes = new Writes(db);
    return new Steps()
        .then(new Adoption(db).ofUnrecordedKeys(allKeys("true")))
        .then(
            db.run(
                "A first version needs no pin.",
                db.sql(
                    """
                    DELETE FROM ${ledger} l WHERE _kind = 'pin'
                      AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${d.version} AND ${d.from} < l._at)
                    """)))
        .then(rederivation.cut(new Cuts(db).whole(allKeys("true"))))
        .then(rederivation.derive(""))
        .then(writes.count())
        .then(writes.write());
  }
}
