package org.pgscd.engine.plan.upkeep;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.source.PrunedRows;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Forgets older runs, rejects and observations that changed nothing. No row changes. */
public record PrunePlan(DimensionSql db) {
  public Step steps() {
    return Step.of(
        db.raiseIf(
            "@before = ''",
            SqlState.BAD_OPTION,
            "before is NULL",
            "'Nothing was pruned.'",
            "Give the time before which to forget."),
        db.location().enter(),
        forget(),
        db.leave("SELECT @forgotten::bigint AS forgotten"));
  }

  /**
   * For the end of a merge under retain. Pruning reads the whole ledger, so it waits until the
   * cut-off has moved.
   */
  public Step retaining() {
    return Step.of(
        db.let(
                "See whether a prune is due.",
                """
                SELECT @=before, coalesce(before - pruned_before >= least(retain / 16, '1 hour'), true) AS @=due
                FROM scd._progress, CAST(${retain} AS interval) retain, LATERAL (SELECT @run_time::timestamptz - retain) b (before)
                WHERE dimension = ${label}
                """)
            .with("retain", Sql.literal(db.options().limits().retain())),
        Step.when("@due", this::forget));
  }

  private Step forget() {
    Template cuts =
        db.sql("SELECT cut.*, _ids FROM ${idle} idle, LATERAL (${cut}) cut")
            .with("cut", new Cuts(db).whole("SELECT ${idle.key}"));
    return Step.of(
        db.let(
            "Without effective_at, a retry of the latest run must find what came before it.",
            "SELECT least(@before::timestamptz${not dated?, last_run_time}) AS @=cut_off FROM scd._progress WHERE dimension = ${label}"),
        findIdleEntries(),
        db.fill(
            "Find the keys whose versions would differ without them.",
            WorkTable.NEEDED,
            new Adoption(db).edited(cuts, "_id <> ALL (_ids)")),
        db.joiningByHash(
            db.run(
                "Those keep them.",
                "DELETE FROM ${idle} idle USING ${needed} needed WHERE ${idle is needed}")),
        db.count(
            "Count the others.",
            "SELECT coalesce(sum(cardinality(_ids)), 0) AS @=spent FROM ${idle}"),
        db.ledger()
            .forget(
                "Forget them.",
                "ctid = ANY (ARRAY(SELECT unnest(_entries) FROM ${idle} UNION ALL SELECT ctid FROM ${ledger} WHERE _kind = 'values' AND _retracted_by IS NULL))"),
        db.let(
            "Forget the older runs, and move the horizon that backfills may not pass.",
            """
            WITH runs AS (DELETE FROM scd.run WHERE dimension = ${label} AND run_time < @before RETURNING run_id),
            rejects AS (DELETE FROM scd.reject WHERE dimension = ${label} AND run_id IN (SELECT run_id FROM scd.run WHERE run_time < @before) RETURNING 1),
            extracts AS (DELETE FROM scd._extract WHERE dimension = ${label} AND run_time < @cut_off),
            progress AS (
              UPDATE scd._progress SET horizon = greatest(horizon, least(@before, last_run_time)), pruned_before = @before
              WHERE dimension = ${label} AND last_run_time IS NOT NULL)
            SELECT @@spent + (SELECT count(*) FROM runs) + (SELECT count(*) FROM rejects) AS @=forgotten
            """));
  }

  /**
   * The last observation before the cut-off's slot stays. So does one that is the first to count in
   * its slot, or that may cancel a soft delete.
   */
  private Step findIdleEntries() {
    PrunedRows pruned = new PrunedRows(db);
    return db.fill(
            "Find the observations that are like both of their neighbours.",
            WorkTable.IDLE,
            """
            WITH ${observations}
            SELECT ${key}, array_agg(_id) AS _ids, array_agg(_entry) AS _entries
            FROM (SELECT *, lead(_differs) OVER (PARTITION BY ${key} ORDER BY _place) AS _next_differs
                  FROM (SELECT ${key}, _id, _entry, _kind, _at, row_number() OVER w AS _place, lag(_at) OVER w AS _previous_at, lead(_at) OVER w AS _next_at,
                               (${differs}${turns? OR _renews IS TRUE}) AS _differs, max(_at) FILTER (WHERE ${turned}) OVER w AS _turned_at
                        FROM observation WHERE _overruled IS NULL WINDOW w AS (PARTITION BY ${key} ORDER BY ${oldest first} ROWS UNBOUNDED PRECEDING)) seen) seen
            WHERE _kind = 'live' AND NOT _next_differs AND _at <= _next_at AND _next_at < ${cut off}
              AND (${takes first?_place = 1 OR }NOT _differs AND (_turned_at < _previous_at) IS NOT FALSE AND (${slot of _previous_at} < ${slot of seen._at} OR ${slot of _next_at} = ${slot of seen._at}))
              AND NOT EXISTS (SELECT FROM ${ledger} pin WHERE ${pin is seen} AND pin._at = ${slot of seen._at} AND pin._kind = 'pin' AND ${stands} ${one key at a time})
            GROUP BY ${key}
            """)
        .with("cut off", db.periods().slot(db.text("@cut_off::timestamptz::${time}")))
        .with("differs", db.ledger().differsFromPrevious(pruned.compared()))
        .with("turned", db.timing().turns() ? "_kind <> 'live' OR _renews" : "false")
        .with("takes first", pruned.takesFirst());
  }
}
