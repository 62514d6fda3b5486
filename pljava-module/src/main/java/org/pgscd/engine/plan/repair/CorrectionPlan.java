package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Patches;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.GivenValues;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * Puts values right in one version: records a {@link Patches patch}, and derives the key anew. Its
 * arguments are started_at, key, values, columns and at.
 */
public record CorrectionPlan(DimensionSql db) {

  private Template sql(String template) {
    Dimension dimension = db.dimension();
    return db.sql(template)
        .with("the key", new GivenValues(db).key())
        .with("given", new GivenValues(db).row("@values", dimension.attributes()))
        .with(
            "differs",
            new Patches(db)
                .byName("_name", attribute -> Alias.D.differs(Alias.work("given"), attribute)))
        .when(
            "covers",
            true,
            "${d is s} AND ${d.version}"
                + Sql.when(
                    dimension.history(),
                    " AND ${d.from} <= @at::timestamptz::${time} AND coalesce(${d.end} > @at::timestamptz::${time}, true)"))
        .when(
            "wrong",
            true,
            "${the key} JOIN ${dimension} d ON ${covers} CROSS JOIN ${given} given JOIN unnest(@columns::text[]) _name ON ${differs}");
  }

  public List<Step> steps() {
    if (db.dimension().attributes().isEmpty()) {
      return List.of();
    }
    String key = sql("SELECT * FROM ${the key}").toString();
    Rederivation rederivation = new Rederivation(db);
    Writes writes = new Writes(db);
    Template cuts = new Cuts(db).whole(key);
    return new Steps()
        .then(db.location().enter())
        .then(new LostWrites(db).refusal())
        .then(refusals())
        .then(new RowWrites(db).begin())
        .then(new Adoption(db).ofUnrecordedKeys(key))
        .then(rederivation.begin(cuts))
        .then(patch())
        .then(rederivation.cut(cuts))
        .then(rederivation.derive(""))
        .then(writes.count())
        .then(writes.write())
        .then(
            db.count(
                "See that the version has the values.",
                sql("SELECT count(*) AS still_wrong FROM ${wrong}"),
                "still_wrong"))
        .then(
            db.raiseIf(
                "@@still_wrong > 0",
                SqlState.WRONG_STATE,
                "the role of a column of " + db.named() + " gives that version another value",
                "'The column takes its value from another version, or from one that this version would now be joined to.'",
                "Correct the tracked columns first, and then the others. Correct an overwrite column in the last version, and a fixed one in the first."))
        .then(new RepairLog(db).end("'correct'"));
  }

  private List<Step> refusals() {
    return List.of(
        db.count(
            "Find the version.",
            sql(
                """
                SELECT (SELECT count(*) FROM ${the key} JOIN ${dimension} d ON ${d is s} AND ${d.version}) AS versions,
                       (SELECT count(*) FROM ${the key} JOIN ${ledger} l ON ${l is s} WHERE l._kind = 'placeholder' AND ${stands}) AS placeholders,
                       (SELECT count(*) FROM ${the key} JOIN ${dimension} d ON ${covers}) AS covering,
                       (SELECT count(*) FROM ${the key} JOIN ${ledger} l ON ${l is s}
                        WHERE l._kind = 'erased' AND coalesce(l._columns && @columns::text[], true)) AS erased
                """),
            "versions",
            "placeholders",
            "covering",
            "erased"),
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
    Patches patches = new Patches(db);
    return db.run(
        "Record the wrong values, and the right ones.",
        sql("""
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
            .with(
                "shown", patches.byName("_name", attribute -> Alias.D.value(attribute) + "::text"))
            .with(
                "right",
                patches.byName(
                    "_name", attribute -> Alias.work("given").value(attribute) + "::text"))
            .with(
                "spans",
                patches.byName(
                    "_name",
                    attribute ->
                        String.valueOf(
                            attribute.role().spansVersions() || !db.dimension().history()))));
  }
}
