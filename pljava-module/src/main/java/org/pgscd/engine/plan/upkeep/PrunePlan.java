package org.pgscd.engine.plan.upkeep;

import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.source.PrunedRows;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** Forgets older runs, rejects and observations that changed nothing. No row changes. */
public record PrunePlan(DimensionSql db) {

  /** Its argument is before. */
  public List<Step> steps() {
    return new Steps()
        .then(
            db.raiseIf(
                "@before = ''",
                SqlState.BAD_OPTION,
                "before is NULL",
                "'Nothing was pruned.'",
                "Give the time before which to forget."))
        .then(db.location().enter())
        .then(forget())
        .then(db.location().leave(db.text("SELECT @forgotten::bigint AS forgotten")));
  }

  /**
   * For the end of a merge under retain. Pruning reads the whole ledger, so it waits until the
   * cut-off has moved.
   */
  public List<Step> retaining() {
    return List.of(
        new Step.Let(
            "See whether a prune is due.",
            db.sql(
                    """
                    SELECT before, coalesce(before - pruned_before >= least(retain / 16, '1 hour'), true) AS due
                    FROM scd._progress, CAST(${retain} AS interval) retain, LATERAL (SELECT @run_time::timestamptz - retain) b (before)
                    WHERE dimension = ${label}
                    """)
                .with("retain", Sql.literal(db.options().limits().retain()))),
        Step.when("@due", new Deferred(this::forget)));
  }

  private List<Step> forget() {
    WorkTable idle = db.workTable("idle", new Columns());
    WorkTable needed = db.workTable("needed", new Columns());
    Function<String, Template> sql =
        template -> db.sql(template).with("idle", idle).with("needed", needed);
    Template cuts =
        sql.apply("SELECT cut.*, _ids FROM ${idle} idle, LATERAL (${cut}) cut")
            .with("cut", new Cuts(db).whole(db.text("SELECT ${idle.key}")));
    return new Steps()
        .then(
            db.fill(
                "Find the observations that are like both of their neighbours.",
                idle,
                idleEntries()))
        .then(
            db.fill(
                "Find the keys whose versions would differ without them.",
                needed,
                new Adoption(db).edited(cuts, "_id <> ALL (_ids)")))
        .then(
            db.joiningByHash(
                List.of(
                    db.run(
                        "Those keep them.",
                        sql.apply(
                            "DELETE FROM ${idle} idle USING ${needed} needed WHERE ${idle is needed}")))))
        .then(
            db.count(
                "Count the others.",
                sql.apply("SELECT coalesce(sum(cardinality(_ids)), 0) AS spent FROM ${idle}"),
                "spent"))
        .then(
            db.run(
                "Forget them.",
                db.ledger()
                    .forget(
                        sql.apply(
                                "ctid = ANY (ARRAY(SELECT unnest(_entries) FROM ${idle} UNION ALL SELECT ctid FROM ${ledger} WHERE _kind = 'values' AND _retracted_by IS NULL))")
                            .toString())))
        .then(
            db.let(
                "Forget the older runs, and move the horizon that backfills may not pass.",
                """
                WITH runs AS (DELETE FROM scd.run WHERE dimension = ${label} AND run_time < @before RETURNING run_id),
                rejects AS (DELETE FROM scd.reject WHERE dimension = ${label} AND run_id IN (SELECT run_id FROM scd.run WHERE run_time < @before) RETURNING 1),
                extracts AS (DELETE FROM scd._extract WHERE dimension = ${label} AND run_time < @before),
                progress AS (
                  UPDATE scd._progress SET horizon = greatest(horizon, least(@before, last_run_time)), pruned_before = @before
                  WHERE dimension = ${label} AND last_run_time IS NOT NULL)
                SELECT @@spent + (SELECT count(*) FROM runs) + (SELECT count(*) FROM rejects) AS forgotten
                """));
  }

  /**
   * The last observation before the cut-off stays. So does one that is the first to count in its
   * slot, or that may cancel a soft delete.
   */
  private Template idleEntries() {
    Dimension dimension = db.dimension();
    PrunedRows pruned = new PrunedRows(db);
    String differs =
        Alias.BARE.differsFromPrevious(
            pruned.compared(),
            "_kind",
            Sql.when(dimension.inherits(), "_unstated"),
            Sql.when(!dimension.addedLater().isEmpty(), "_lacks"));
    return db.sql(
            """
            WITH ${observations}
            SELECT ${key}, array_agg(_id) AS _ids, array_agg(_entry) AS _entries
            FROM (SELECT *, lead(_differs) OVER (PARTITION BY ${key} ORDER BY _place) AS _next_differs
                  FROM (SELECT ${key}, _id, _entry, _kind, _at, row_number() OVER w AS _place, lag(_at) OVER w AS _previous_at, lead(_at) OVER w AS _next_at,
                               ${differs} AS _differs, max(_at) FILTER (WHERE ${turns}) OVER w AS _turned_at
                        FROM observation WHERE _overruled IS NULL WINDOW w AS (PARTITION BY ${key} ORDER BY ${oldest first} ROWS UNBOUNDED PRECEDING)) seen) seen
            WHERE _kind = 'live' AND NOT _next_differs AND _at <= _next_at AND _next_at < @before::timestamptz::${time}
              AND (${first}NOT _differs AND (_turned_at < _previous_at) IS NOT FALSE AND (${previous slot} < ${slot} OR ${next slot} = ${slot}))
              AND NOT EXISTS (SELECT FROM ${ledger} pin WHERE ${pin is seen} AND pin._at = ${slot} AND pin._kind = 'pin' AND ${stands} ${one key at a time})
            GROUP BY ${key}
            """)
        .with("observations", db.ledger().observations())
        .with("differs", Sql.any(differs, Sql.when(db.timing().turns(), "_renews IS TRUE")))
        .with("turns", db.timing().turns() ? "_kind <> 'live' OR _renews" : "false")
        .with("oldest first", db.ledger().oldestFirst())
        .with("first", Sql.when(pruned.takesFirst(), "_place = 1 OR "))
        .with("slot", db.periods().slot("seen._at"))
        .with("previous slot", db.periods().slot("_previous_at"))
        .with("next slot", db.periods().slot("_next_at"));
  }
}
