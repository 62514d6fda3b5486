package org.pgscd.engine.plan.repair;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Puts values right in one version: records a patch, and derives the key anew. */
public record CorrectionPlan(DimensionSql db) {
  private static final String KEY = "SELECT * FROM ${the key}";

  /** The key as s, and the version that covers the given time as d. */
  private static final String VERSION =
      "${the key} JOIN ${dimension} d ON ${d is s} AND ${d.version}${history? AND ${d.from} <= @at::timestamptz::${time} AND coalesce(${d.end} > @at::timestamptz::${time}, true)}";

  /** The same, with the _name of each column that lacks its given value. */
  private Template wrong() {
    return db.sql(
            VERSION
                + " CROSS JOIN ${given} given JOIN unnest(@columns::text[]) _name ON ${differs}")
        .with("given", db.given("@values", db.dimension().attributes()))
        .with("differs", db.byName("_name", each -> Alias.D.differs(Alias.named("given"), each)));
  }

  public Step steps() {
    if (db.dimension().attributes().isEmpty()) {
      return Step.NONE;
    }
    Rederivation rederivation = new Rederivation(db);
    return Step.of(
        db.location().enter(),
        new LostWrites(db).refusal(),
        refusals(),
        new RowWrites(db).begin(),
        new Adoption(db).ofUnrecordedKeys(KEY),
        rederivation.begin(KEY),
        patch(),
        rederivation.cut(KEY),
        rederivation.derive(Rederivation.Purpose.CHANGE),
        new Writes(db).write(),
        db.count(
                "See that the version has the values.",
                "SELECT count(*) AS @=still_wrong FROM ${wrong}")
            .with("wrong", wrong()),
        db.raiseIf(
            "@@still_wrong > 0",
            SqlState.WRONG_STATE,
            "the role of a column of " + db.named() + " gives that version another value",
            "'The column takes its value from another version, or from one that this version would now be joined to.'",
            "Correct the tracked columns first, and then the others. Correct an overwrite column in the last version, and a fixed one in the first."),
        new RepairLog(db).end("'correct'"));
  }

  private Step refusals() {
    return Step.of(
        db.count(
                "Find the version.",
                """
                SELECT (SELECT count(*) FROM ${the key} JOIN ${dimension} d ON ${d is s} AND ${d.version}) AS @=versions,
                       (SELECT count(*) FROM ${the key} JOIN ${ledger} l ON ${l is s} WHERE l._kind = 'placeholder' AND ${stands}) AS @=placeholders,
                       (SELECT count(*) FROM ${version}) AS @=covering,
                       (SELECT count(*) FROM ${the key} JOIN ${ledger} l ON ${l is s}
                        WHERE l._kind = 'erased' AND coalesce(l._columns && @columns::text[], true)) AS @=erased
                """)
            .with("version", db.text(VERSION)),
        db.raiseIf(
            "@@versions = @@placeholders",
            SqlState.BAD_OPTION,
            db.named() + " has no version of that key",
            "format('The key is %s.', @key)",
            "Check its values. An inferred member gets its values from the source, and the unknown member from the declaration."),
        db.raiseIf(
            "@@covering = 0",
            SqlState.BAD_OPTION,
            "no version of that key in " + db.named() + " covers that time",
            "format('The key is %s, and the time is %s.', @key, @at::timestamptz)",
            "Give a time within the period of the version."),
        db.raiseIf(
            "@@erased > 0",
            SqlState.WRONG_STATE,
            "cannot correct an erased value in " + db.named(),
            "format('The key is %s.', @key)",
            "To give it another replacement, call scd.erase again."));
  }

  /** What an earlier correction replaced with the wrong value is wrong too. */
  private Step patch() {
    boolean history = db.dimension().history();
    return db.run(
            "Record the wrong values, and the right ones.",
            """
            WITH wrong AS MATERIALIZED (
              SELECT ${s.key}, _name, ${shown} AS _wrong, ${right} AS _right,
                     CASE WHEN ${spans} THEN '-infinity' ELSE ${d.from} END AS _from, coalesce(CASE WHEN NOT ${spans} THEN ${d.end} END, 'infinity') AS _end,
                     (SELECT max(_at) FROM ${ledger} l WHERE ${l is s} AND _kind ${is observation} AND ${stands}) AS _last
              FROM ${wrong})
            INSERT INTO ${ledger} (${key}, _kind, _run, _columns, _patch, _at, _ends_at, _seen_at)
            SELECT ${key}, 'patch', @run::bigint, ARRAY[_name], ARRAY[_wrong, _right], _from, _end, _last FROM wrong
            UNION
            SELECT ${wrong.key}, 'patch', @run::bigint, _columns, ARRAY[_patch[1], _right], greatest(_at, _from), least(_ends_at, _end), _last
            FROM wrong JOIN ${ledger} earlier ON ${earlier is wrong} AND _kind = 'patch' AND ${stands}
              AND _columns[1] = _name AND _patch[2] IS NOT DISTINCT FROM _wrong AND _at < _end AND _from < _ends_at
            """)
        .with("wrong", wrong())
        .with("shown", db.byName("_name", each -> Alias.D.value(each) + "::text"))
        .with("right", db.byName("_name", each -> "given." + Sql.workName(each) + "::text"))
        .with("spans", db.byName("_name", each -> "" + (each.role().spansVersions() || !history)));
  }
}
