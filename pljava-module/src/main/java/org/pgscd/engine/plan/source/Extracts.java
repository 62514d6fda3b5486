package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Optional;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Rules 8 and 9: full extracts without effective_at. Each run observes every key of its scopes, and
 * runs may come in any order. What a run only confirmed is not stored: see {@link Confirmations}.
 */
final class Extracts extends Snapshots {
  Extracts(DimensionSql db) {
    super(db);
  }

  @Override
  public boolean findsAbsences() {
    return true;
  }

  @Override
  public String standing() {
    return db.text(
        !db.dimension().history()
            ? "${d.member} AND (@backfill OR ${d.current})"
            : """
            CASE WHEN NOT @backfill THEN ${d.current}
                 ELSE ${d.version} AND ${d.from} <= ${run_at} AND coalesce(${d.end} > ${run_at}, true)
                      AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._at > ${run_at} AND l._opens AND l._version_from = ${d.from}) END
            """);
  }

  @Override
  public Optional<Template> absences(SourceRows rows) {
    Absences absences = new Absences(db, rows, standing());
    return Optional.of(absences.tables(absences.thatEndNoRow(timedEndings)));
  }

  @Override
  String needsFullHistory() {
    return "l._kind = 'unobserved' AND l._at = s._at";
  }

  /** A row shows how its slot ended, and a backfill may meet something else within that slot. */
  @Override
  String isKnown() {
    return Sql.all(
        super.isKnown(),
        Sql.when(
            db.periods().coarse(),
            db.sql(
                    "NOT (@backfill AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at >= ${slot} AND l._at < ${slot} + ${step}))")
                .with("slot", db.periods().slot(db.term("run_at")))
                .toString()));
  }

  /** A row shows its last values, which an earlier extract need not have had. */
  @Override
  String repeatsRow() {
    Dimension dimension = db.dimension();
    String showsThatTime =
        !dimension.history()
            ? "NOT @backfill"
            : Sql.when(
                !dimension.keptInLedger().equals(dimension.withRole(Role.IGNORE, Role.FIXED)),
                "NOT (@backfill AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'live'))");
    return Sql.all(super.repeatsRow(), db.text(showsThatTime));
  }

  /** A retry replaces what the first try confirmed, and its undo needs that in the journal. */
  @Override
  public String mayAppend() {
    return db.text("${run_at} > @last_at::${time}");
  }

  @Override
  public String laterRowMayChangePast() {
    return Sql.any(
        super.laterRowMayChangePast(), Sql.when(db.dimension().scoped(), "s._kind = 'deleted'"));
  }

  @Override
  public Observations observe(GeneralRows rows, KeyHistories histories) {
    Confirmations confirmations = new Confirmations(db, histories, timedEndings);
    String seen = Sql.unionAll(List.of(rows.good(), unobserved(rows)));
    String placed =
        Sql.unionAll(
            List.of(
                "TABLE source",
                confirmations.resumptions("source"),
                db.dimension().scoped() ? confirmations.lackingNow() : ""));
    return Observations.addedBy(
        List.of(
            confirmations.listLaterExtracts("@run_time"),
            new RunTimePlacement(db, histories).add(seen, "", placed)),
        histories,
        "");
  }

  /** An extract does not observe a key whose rows it all rejected, unless its first try did. */
  private String unobserved(GeneralRows rows) {
    if (!db.options().limits().rejects()) {
      return "";
    }
    Columns.Row mark =
        RunTimePlacement.columns(db)
            .row()
            .from("s", db.keyAndScope())
            .from("s", "_at", "_stated_at", "_run", "_run_at")
            .set("_kind", "'unobserved'");
    return db.sql(
            """
            (SELECT DISTINCT ON (${s.key}) ${mark}
             FROM (${bad}) s
             WHERE NOT EXISTS (SELECT FROM ${batch} l WHERE ${l is s} AND l._problem IS NULL)
               AND NOT EXISTS (SELECT FROM jsonb_to_recordset(@extracts) e (scope jsonb, times ${time}[])
                               WHERE e.scope = ${scope} AND e.times[1] = s._at))
            """)
        .with("mark", mark)
        .with("bad", rows.where(db.text("s._problem IS NOT NULL AND num_nulls(${s.key}) = 0")))
        .with("batch", rows.batch())
        .with("scope", db.scope(Alias.S))
        .toString();
  }

  @Override
  public Withdrawal withdrawal(KeyHistories histories) {
    return new ExtractWithdrawal(db, histories, new Confirmations(db, histories, timedEndings));
  }

  @Override
  public void place(Pipeline timeline) {
    super.place(timeline);
    if (!db.dimension().scoped()) {
      timeline.stage(
          "observed",
          "An extract that rejected a key's rows says nothing of it.",
          exclude(timeline, "_kind = 'unobserved'", "void"),
          "");
      return;
    }
    String elsewhere =
        db.sql(
                """
                _kind IN ('absent', 'deleted') AND num_nonnulls(${columns}) > 0
                  AND ${scope} <> (max(ARRAY[extract(epoch FROM _at), coalesce(_run, 0), ${scope}]) FILTER (WHERE _kind = 'live') OVER w)[3]
                """)
            .with("columns", Alias.BARE.values(db.dimension().scope()))
            .with("scope", "jsonb_hash_extended(" + db.scope(Alias.BARE) + ", 0)")
            .toString();
    timeline.stage(
        "observed",
        "An extract says nothing of a key whose rows it rejected, or that is, or was last, in another scope.",
        exclude(timeline, "_kind = 'unobserved' OR " + elsewhere, "void"),
        byKey(timeline, "") + " ORDER BY _at");
  }

  @Override
  public String strongestLast() {
    return Sql.list(Sql.when(db.dimension().scoped(), "_kind = 'live'"), super.strongestLast());
  }

  @Override
  public String replaceable() {
    return "false";
  }

  @Override
  public boolean findsRunsByTime() {
    return true;
  }

  @Override
  String isAtItsTime() {
    return "l._stated_at = s._stated_at";
  }

  /** Of two scopes that have a key at one time, the later run's wins. */
  @Override
  public String isSameObservation() {
    return Sql.all(
        super.isSameObservation(),
        Sql.when(
            db.dimension().scoped(),
            db.sql(
                    """
                    ${same scope} AND (l._row_from IS NOT NULL OR l._kind <> 'live' OR NOT EXISTS (
                      SELECT FROM ${ledger} n WHERE ${n is l} AND n._at = l._at AND n._kind = 'live' AND n._run > coalesce(l._run, 0) ${one key at a time}))
                    """)
                .with("same scope", Alias.S.same(Alias.L, db.dimension().scope()))
                .with("n is l", db.sameKey("n", "l"))
                .toString()));
  }
}
