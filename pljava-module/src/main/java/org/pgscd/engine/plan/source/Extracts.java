package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Full extracts without effective_at. They form a list, in the order of their times, and each is
 * recorded as its difference from those before it. So before one is put in or taken out, the next
 * one of each scope records what it had left implied.
 */
final class Extracts extends Snapshots {
  private static final String CHANGED_LATER =
      "SELECT ${key} FROM ${ledger} WHERE @backfill AND _at > ${run_at} AND _kind ${is observation}";

  Extracts(DimensionSql db) {
    super(db);
  }

  /** A backfill can give the current row a value that the last observation is older than. */
  @Override
  String keysThatRowsHide() {
    return Sql.unionAll(
        MARKED_KEYS,
        CHANGED_LATER,
        Sql.when(
            !db.dimension().addedLater().isEmpty(),
            "SELECT ${key} FROM ${ledger} WHERE _kind = 'live' AND ${stands} GROUP BY ${key} HAVING max(_at) = max(_at) FILTER (WHERE _lacks IS NOT NULL)"));
  }

  @Override
  String missing(Columns batch) {
    return Sql.unionAll(
        absences(batch, currentKeys() + " AND NOT @backfill"),
        absences(batch, currentKeys() + " AND @backfill\nUNION " + CHANGED_LATER)
            + db.text(" AND @backfill"));
  }

  @Override
  public String standing() {
    return db.text(
        db.dimension().history()
            ? "CASE WHEN @backfill THEN ${d.version} AND ${d.from} <= ${run_at} AND coalesce(${d.end} > ${run_at}, true) ELSE ${d.current} END"
            : "${d.member} AND (@backfill OR ${d.current})");
  }

  @Override
  public Step beforeRecording() {
    return nextExtractsRecord("SELECT ${key}${scoped?, ${scope} AS _scope} FROM ${news}", "@run");
  }

  @Override
  public Step beforeUndo() {
    Step warning =
        db.raise(
                SqlState.WARNING,
                "a later extract still brings changes of the undone run to " + db.named(),
                "SELECT format('The next extract is run %s. ', @next_run) || detail AS detail FROM (\n  ${offenders}) offenders",
                "They now take effect at the time of that extract. If it was bad too, undo it as well, even if it wrote nothing.")
            .with(
                "offenders",
                db.firstKeys(
                    "Keys that it repeated",
                    db.text("SELECT * FROM ${implied} WHERE _repeats = @undone")));
    return Step.of(
        nextExtractsRecord(
            "SELECT ${key}${scoped?, NULL::jsonb AS _scope} FROM ${touched}", "@undone"),
        Step.when("@next_extracts <> '[]'", warning));
  }

  /** The keys of a query change in the extract of a run, at the time run_at. */
  private Step nextExtractsRecord(String keys, String run) {
    return Step.of(
        db.let(
                "Find the next extract of each scope.",
                """
                SELECT coalesce(jsonb_agg(next), '[]') AS @=next_extracts, coalesce(min(run), 0) AS @=next_run
                FROM (SELECT DISTINCT ON (scope) scope, run_id AS run, run_time::${time} AS at FROM scd._extract
                      WHERE dimension = ${label} AND run_time > @run_at::timestamptz - interval '1 day' AND (run_time::${time}, run_id) > (${run_at}, ${run}::bigint)
                      ORDER BY scope, 3, 2) next
                """)
            .with("run", db.text(run)),
        Step.rare(
            "letting a later extract record what it left implied.",
            "@next_extracts <> '[]'",
            () -> recordImplied(keys)));
  }

  /**
   * It had the key as it stood then if that was in its scope, and else it lacked the key. A rebuild
   * may take an adoption back, so each _layer of entries that one has overruled gets this too.
   */
  private Step recordImplied(String keys) {
    String had = db.text("last._kind IS NOT NULL${scoped? AND ${last.scope} = next.scope}");
    String inLayer = "coalesce(_overruled, 0) <= _layer AND coalesce(_origin > _layer, true)";
    Columns columns = db.ledger().entry().and("_overruled smallint", "_origin smallint");
    Columns.Row row = columns.from("last");
    List<Attribute> scope = db.dimension().scope();
    if (!scope.isEmpty()) {
      columns.names().forEach(name -> row.set(name, Sql.onlyIf(had, row.get(name))));
    }
    String ofScope =
        "(SELECT v FROM jsonb_to_record(jsonb_build_object('v', next.scope -> %s)) m (v %s))";
    row.setEach(scope, part -> ofScope.formatted(scope.indexOf(part), part.type()))
        .from("source", new Columns(db.dimension().key()))
        .set("_kind", Sql.either(had, "last._kind", "'absent'"))
        .set("_at", "next.at")
        .set("_run", "next.run")
        .set("_overruled", "last._overruled")
        .set("_origin", "nullif(last._origin, " + Origin.TABLE.rank() + ")::smallint");
    return Step.of(
        db.fill(
                "Find what it said of the keys that change.",
                WorkTable.IMPLIED,
                """
                WITH ${observations}
                SELECT ${row}, CASE WHEN ${had} AND _layer = 0 THEN last._run END AS _repeats
                FROM (${keys}) source
                JOIN jsonb_to_recordset(@next_extracts) next (scope jsonb, run bigint, at ${time}) ON ${not scoped?true}
                  ${scoped?source._scope = next.scope OR next.scope IN (SELECT ${scope} FROM observation entry WHERE ${entry is source})}
                CROSS JOIN LATERAL (SELECT 0 UNION SELECT _overruled FROM ${ledger} entry WHERE ${entry is source} AND _overruled < ${lasting}) layers (_layer)
                ${last}
                WHERE coalesce(last._overruled, 0) = _layer
                  AND NOT EXISTS (SELECT FROM observation entry WHERE ${entry is source} AND _at = next.at AND _run = next.run AND ${in layer}
                                    AND (_kind = 'live' OR ${scope} = next.scope) ${one key at a time})
                """)
            .with("row", row)
            .with("had", had)
            .with("in layer", inLayer)
            .with("lasting", Origin.TABLE.rank())
            .with("keys", db.text(keys))
            .with(
                "last",
                last(
                    inLayer
                        + " AND _at <= next.at AND (_at < next.at OR coalesce(_run <= next.run, true))")),
        db.run("Record that.", db.ledger().insert(columns, db.text("TABLE ${implied}"))));
  }
}
