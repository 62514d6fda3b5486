package org.pgscd.engine.plan.repair;

import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.Corrections;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.GivenValues;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Finds the version that scd.correct names in its key's history, and marks its wrong values.
 *
 * @param runsConfirm whether each run that sends a value again observes it at a new time
 */
record WrongValues(DimensionSql db, WorkTable history, boolean runsConfirm) {
  private Template sql(String template) {
    Dimension dimension = db.dimension();
    return db.sql(template)
        .with("history", history)
        .with("the key", new GivenValues(db).key())
        .with("given", new GivenValues(db).row("@values", dimension.attributes()))
        .with("columns", Alias.BARE.values(dimension.attributes()))
        .with(
            "covers",
            db.text(
                Sql.all(
                    "${d is s} AND ${d.version}",
                    Sql.when(
                        dimension.history(),
                        "${d.from} <= @at::timestamptz::${time} AND coalesce(${d.end} > @at::timestamptz::${time}, true)"))));
  }

  List<Step> refusals() {
    return List.of(
        db.count(
            "Find the version.",
            sql(
                """
                SELECT (SELECT count(*) FROM ${history} WHERE _state = 'version') AS versions,
                       (SELECT count(*) FROM ${history} WHERE _kind = 'placeholder') AS placeholders,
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

  /**
   * Each wrong observation gets a mark that reaches up to the next one, since the source may still
   * hold rows in between that were pruned or never stored.
   */
  Step mark() {
    Dimension dimension = db.dimension();
    Corrections corrections = new Corrections(db);
    LedgerSql ledger = db.ledger();
    Function<String, String> own =
        alias ->
            Sql.list(
                dimension.attributes().stream()
                    .map(
                        attribute ->
                            "CASE WHEN _name = %s THEN %s END"
                                .formatted(
                                    Sql.literal(attribute.name()),
                                    Alias.work(alias).value(attribute)))
                    .toList());
    return db.run(
        "Mark the wrong values, and the right ones.",
        sql("""
            WITH wrong AS MATERIALIZED (
              SELECT ${d.values}, _name, CASE WHEN NOT ${spans versions} THEN ${d.from} END AS _from, CASE WHEN NOT ${spans versions} THEN ${d.end} END AS _end
              FROM ${the key} JOIN ${dimension} d ON ${covers} CROSS JOIN ${given} g CROSS JOIN unnest(@columns::text[]) _name
              WHERE ${differs}),
            observed AS MATERIALIZED (
              SELECT DISTINCT l._name, s._stated_at, ${unstated} AS _unstated,
                     CASE WHEN s._at <> s._stated_at THEN s._stated_at
                          ELSE coalesce(least(s._next_at, l._end) - interval '1 microsecond', ${last reach}) END AS _through
              FROM (SELECT *, min(_at) OVER (ORDER BY _at DESC GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _next_at
                    FROM ${history} WHERE _kind ${is live}) s, wrong l
              WHERE (s._at < l._from OR s._at >= l._end) IS NOT TRUE AND ${has wrong value})
            INSERT INTO ${ledger} (${key}, _kind, _run, _columns, _stated_at, _at, _unstated, ${columns})
            SELECT ${s.key}, 'wrong', @run::bigint, ARRAY[_name], o._stated_at, o._through, o._unstated, ${wrong value}
            FROM wrong s JOIN observed o USING (_name)
            UNION ALL
            -- What an earlier correction replaced is wrong too.
            SELECT ${s.key}, 'wrong', @run::bigint, l._columns, greatest(l._stated_at, o._stated_at), least(l._at, o._through), l._unstated, ${l.values}
            FROM ${the key} JOIN ${ledger} l ON ${l is s} AND l._kind = 'wrong'
                 JOIN observed o ON o._name = l._columns[1] AND l._stated_at <= o._through AND o._stated_at <= l._at
            UNION ALL
            SELECT ${s.key}, 'right', @run::bigint, ARRAY[_name], NULL, 'infinity', NULL, ${right value}
            FROM wrong s CROSS JOIN ${given} g
            """)
            .with("d.values", Alias.D.selected(dimension.carried()))
            .with(
                "spans versions",
                corrections.byName(
                    "_name",
                    "false",
                    attribute -> String.valueOf(attribute.role().spansVersions())))
            .with("differs", differsFromGiven())
            .with(
                "unstated",
                dimension.inherits()
                    ? ledger.setOf(
                        dimension.inheriting(),
                        attribute ->
                            "l._name = "
                                + Sql.literal(attribute.name())
                                + " AND "
                                + ledger.isIn(attribute, "s._unstated"))
                    : "NULL::smallint[]")
            .with("last reach", runsConfirm ? "'infinity'" : "s._at")
            .with(
                "has wrong value",
                corrections.byName(
                    "l._name",
                    "false",
                    attribute ->
                        Sql.any(
                            Alias.S.same(Alias.L, List.of(attribute)),
                            Sql.when(
                                attribute.carried().addedLater(),
                                ledger.isIn(attribute, "s._lacks")))))
            .with("wrong value", own.apply("s"))
            .with("right value", own.apply("g"))
            .with("l.values", Alias.L.values(dimension.attributes())));
  }

  /** Whether row d differs from the given row g in the column _name. */
  private String differsFromGiven() {
    return new Corrections(db)
        .byName("_name", "false", attribute -> Alias.D.differs(Alias.work("g"), attribute));
  }

  List<Step> refuseIfStillWrong() {
    return List.of(
        db.count(
            "See that the version has the values.",
            sql("SELECT count(*) AS still_wrong FROM ${the key} JOIN ${dimension} d ON ${covers} CROSS JOIN ${given} g CROSS JOIN unnest(@columns::text[]) _name WHERE ${differs}")
                .with("differs", differsFromGiven()),
            "still_wrong"),
        db.raiseIf(
            "@@still_wrong > 0",
            SqlState.WRONG_STATE,
            "the role of a column of " + db.named() + " gives that version another value",
            "'The column takes its value from another version, or from one that this version would now be joined to.'",
            "Correct the tracked columns first, and then the others. Correct an overwrite column in the last version, and a fixed one in the first."));
  }
}
