package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Full extracts without effective_at. They form a list, in the order of their times, and each is
 * recorded as its difference from those before it. So before one is put in or taken out, the next
 * one of each scope records what it had left implied.
 */
final class Extracts extends Snapshots {

  Extracts(DimensionSql db) {
    super(db);
  }

  private String changedLater() {
    return db.text(
        "SELECT ${key} FROM ${ledger} WHERE @backfill AND _at > ${run_at} AND _kind ${is observation}");
  }

  @Override
  String keysThatRowsHide() {
    return super.keysThatRowsHide() + "\nUNION ALL " + changedLater();
  }

  @Override
  boolean keepsEachDeletion() {
    return db.timing().timedDeletions();
  }

  @Override
  String missing(Columns batch) {
    String current = currentKeys();
    return Sql.unionAll(
        List.of(
            absences(batch, current + db.text(" AND NOT @backfill")),
            absences(batch, current + db.text(" AND @backfill") + "\nUNION " + changedLater())
                + db.text(" AND @backfill")));
  }

  @Override
  public String standing() {
    return db.text(
        !db.dimension().history()
            ? "${d.member} AND (@backfill OR ${d.current})"
            : "CASE WHEN @backfill THEN ${d.version} AND ${d.from} <= ${run_at} AND coalesce(${d.end} > ${run_at}, true) ELSE ${d.current} END");
  }

  @Override
  String precedes() {
    return counting(super.precedes());
  }

  /**
   * Of the entries that meet a condition, a deletion counts only in the scope of the last live one.
   */
  private String counting(String condition) {
    return !db.dimension().scoped()
        ? condition
        : condition
            + "\n  AND (_kind = 'live' OR coalesce(${scope} = (SELECT ${scope} FROM observation live WHERE ${live is source} AND _kind = 'live' AND "
            + condition
            + "\n    ORDER BY _at DESC, _run DESC NULLS LAST LIMIT 1), true))";
  }

  @Override
  public List<Step> beforeRecording() {
    return nextExtractsRecord(
        db.text("SELECT ${key}")
            + Sql.when(db.dimension().scoped(), ", " + db.scope(Alias.BARE) + " AS _scope")
            + " FROM "
            + news.table(),
        "@run");
  }

  @Override
  public List<Step> beforeUndo(String keys) {
    String repeated = "SELECT * FROM " + implied() + db.text(" WHERE _repeats = @undone");
    return new Steps()
        .then(
            nextExtractsRecord(
                db.sql("SELECT ${key}${scope} FROM (${keys}) wanted")
                    .with("keys", keys)
                    .when("scope", db.dimension().scoped(), ", NULL::jsonb AS _scope"),
                "@undone"))
        .then(
            Step.when(
                "@next_extracts <> '[]'",
                new Step.Raise(
                    SqlState.WARNING,
                    "a later extract still brings changes of the undone run to " + db.named(),
                    db.sql(
                            "SELECT format('The next extract is run %s. ', @next_run) || detail AS detail FROM (\n  ${offenders}) offenders")
                        .with("offenders", db.offenders("Keys that it repeated", repeated))
                        .toString(),
                    "They now take effect at the time of that extract. If it was bad too, undo it as well, even if it wrote nothing.")));
  }

  private WorkTable implied() {
    return db.workTable("implied", db.ledger().observation().add("_run", "bigint"));
  }

  /** The keys of a query change in the extract of a run, at the time run_at. */
  private List<Step> nextExtractsRecord(Object keys, String run) {
    Step findNext =
        db.let(
            "Find the next extract of each scope.",
            """
            SELECT coalesce(jsonb_agg(next), '[]') AS next_extracts, coalesce(min(run), 0) AS next_run
            FROM (SELECT DISTINCT ON (scope) scope, run_id AS run, run_time::${time} AS at FROM scd._extract
                  WHERE dimension = ${label} AND run_time > @run_at::timestamptz - interval '1 day' AND (run_time::${time}, run_id) > (${run_at}, %s::bigint)
                  ORDER BY scope, 3, 2) next
            """
                .formatted(run));
    return List.of(
        findNext,
        Step.rare(
            "letting a later extract record what it left implied.",
            "@next_extracts <> '[]'",
            () ->
                List.of(
                    db.fill(
                        "Find what it said of the keys that change.",
                        implied(),
                        impliedByNext(keys)),
                    db.run(
                        "Record that.",
                        db.ledger().insert(implied().columns(), "TABLE " + implied())))));
  }

  /** It had the key as it stood then if that was in its scope, and else it lacked the key. */
  private Template impliedByNext(Object keys) {
    Dimension dimension = db.dimension();
    String had =
        Sql.all(
            "last._kind IS NOT NULL",
            Sql.when(dimension.scoped(), db.scope(News.LAST) + " = next.scope"));
    Columns.Row row = implied().row();
    implied()
        .columns()
        .names()
        .forEach(
            name ->
                row.set(
                    name,
                    dimension.scoped()
                        ? "CASE WHEN " + had + " THEN last." + name + " END"
                        : "last." + name));
    row.from("source", db.columns(dimension.key()))
        .set("_kind", "CASE WHEN " + had + " THEN last._kind ELSE 'absent' END")
        .set("_at", "next.at")
        .set("_run", "next.run");
    List<String> scopeValues = new ArrayList<>();
    for (Attribute part : dimension.scope()) {
      if (part.role() != Role.KEY) {
        row.set(
            Alias.BARE.value(part),
            "(SELECT v FROM jsonb_to_record(jsonb_build_object('v', next.scope -> %s)) m (v %s))"
                .formatted(scopeValues.size(), part.column().baseType()));
      }
      scopeValues.add(part.name());
    }
    return db.sql(
            """
            WITH ${observations}
            SELECT ${row}, CASE WHEN ${had} THEN last._run END AS _repeats
            FROM (${keys}) source
            JOIN jsonb_to_recordset(@next_extracts) next (scope jsonb, run bigint, at ${time}) ON ${of its scopes}
            ${last}
            WHERE NOT EXISTS (SELECT FROM observation entry WHERE ${entry is source} AND _at = next.at AND _run = next.run AND _overruled IS NULL
                                AND (_kind = 'live' OR ${scope} = next.scope) ${one key at a time})
            """)
        .with("observations", db.ledger().observations())
        .with("row", row)
        .with("had", had)
        .with("keys", keys)
        .when(
            "of its scopes",
            true,
            !dimension.scoped()
                ? "true"
                : "source._scope = next.scope OR next.scope IN (SELECT ${scope} FROM observation entry WHERE ${entry is source})")
        .with(
            "last",
            news.newest(
                "last",
                counting(
                    "_overruled IS NULL AND _at <= next.at AND (_at < next.at OR coalesce(_run <= next.run, true))")));
  }
}
