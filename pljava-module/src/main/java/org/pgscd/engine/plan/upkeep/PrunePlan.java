package org.pgscd.engine.plan.upkeep;

import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** Forgets older runs, rejects and no-change observations. No row of the dimension changes. */
public record PrunePlan(DimensionSql db) {
  /** Its argument is before. */
  public List<Step> steps() {
    RowWrites writes = new RowWrites(db);
    return new Steps()
        .then(
            db.raiseIf(
                "@before = ''",
                SqlState.BAD_OPTION,
                "before is NULL",
                "'Nothing was pruned.'",
                "Give the time before which to forget."))
        .then(db.location().enter())
        .then(findSpent())
        .then(db.let("Count what goes to the journal.", "SELECT " + RowWrites.COUNTERS))
        .then(Step.when("@@undoable > 0", writes.begin(), keepUndoable(), writes.end("prune")))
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
        Step.when(
            "@due",
            new Deferred(
                () ->
                    new Steps()
                        .then(findSpent())
                        .then(Step.when("@@undoable > 0", keepUndoable()))
                        .then(forget()))));
  }

  private WorkTable spent() {
    return db.workTable("spent", new Columns().add("_entry", "tid").add("_undoable", "boolean"));
  }

  private List<Step> findSpent() {
    return new Steps()
        .then(
            db.let(
                "Find the oldest run that can be undone.",
                "SELECT coalesce(min(run_id), 9223372036854775807) AS oldest FROM scd._change WHERE dimension = ${label}"))
        .then(
            db.joiningByHash(
                List.of(
                    db.fill(
                        "Find the observations that no version rests on.",
                        spent(),
                        spentEntries()))))
        .then(
            db.count(
                "Count them.",
                db.sql(
                        "SELECT count(*) AS spent, count(*) FILTER (WHERE _undoable) AS undoable FROM ${spent}")
                    .with("spent", spent()),
                "spent",
                "undoable"));
  }

  /** The undo of an earlier run may need what a later one brought. */
  private Step keepUndoable() {
    Columns.Row observation =
        db.ledger()
            .observation()
            .row()
            .from("l", db.ledger().observation())
            .set("_stated_at", "coalesce(l._stated_at, l._at)");
    db.dimension()
        .attributes()
        .forEach(
            attribute ->
                observation.set(
                    Alias.BARE.value(attribute), db.ledger().value(attribute, Alias.D)));
    return db.journal()
        .lose(
            db.sql(
                    """
                    SELECT ${observation}, d.tableoid AS _table, d.ctid AS _address
                    FROM ${ledger} l LEFT JOIN ${dimension} d ON ${l is d} AND ${d.version} AND ${d.from} = l._version_from
                    WHERE l.ctid = ANY (ARRAY(SELECT _entry FROM ${spent} WHERE _undoable))
                    """)
                .with("observation", observation)
                .with("spent", spent()));
  }

  private List<Step> forget() {
    return List.of(
        db.run("Forget them.", db.ledger().delete("SELECT _entry FROM " + spent())),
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
   * The entries before the cut-off that only continue a version, and are not its last. One stays if
   * it supersedes a soft delete, holds one or a later position off its time, or hides another
   * observation of the same slot.
   */
  private Template spentEntries() {
    Dimension dimension = db.dimension();

    // A later row may end the version at the cut-off, which then shows its last values before it.
    boolean keepsLastBefore =
        dimension.history()
            ? !dimension.keptInLedger().isEmpty() || !db.options().reading().dated()
            : dimension.has(Service.CURRENT);
    // Whether a value is inherited or filled in can depend on any observation that states one.
    boolean passesValuesOn = db.dimension().inherits() || !dimension.addedLater().isEmpty();
    String own =
        dimension.keptInLedger().isEmpty()
            ? ""
            : "l._shares IS NOT TRUE OR num_nonnulls(l._nulls, "
                + Alias.L.values(dimension.keptInLedger())
                + ") > 0";
    return db.sql(
            """
            WITH line AS (
              SELECT ctid AS _entry, ${key}, _at, coalesce(_stated_at, _at) AS _stated_at, _run, ${continues} AS _continues, ${distinct} AS _distinct
              FROM ${ledger} l WHERE ${shapes}
              ${starts}),
            idle AS (
              SELECT _entry, ${key}, _at, _stated_at, _run
              FROM (SELECT *, ${spare} AS _spare FROM line WINDOW w AS (PARTITION BY ${key} ORDER BY _at, _continues, _distinct)) s
              WHERE _spare
              ${earlier loads})
            SELECT _entry, ${undoable} AS _undoable FROM idle s
            WHERE _at < ${before}
              AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'deleted' AND ${rests on it})
              AND NOT EXISTS (SELECT FROM ${ledger} l
                              WHERE ${l is s} AND ${l.slot} = ${s.slot} AND l._kind ${is observation} AND l._opens IS NULL AND l.ctid <> s._entry
                                AND NOT (${reloaded}))
            """)
        .with("before", db.text("@before::timestamptz::${time}"))
        .with(
            "rests on it",
            db.ledger().keepsTimesOfDeletedRows()
                ? "true"
                : "l._stated_at <= s._stated_at AND s._stated_at <= l._at")
        .with(
            "continues",
            dimension.history()
                ? "_kind = 'live' AND _opens IS FALSE"
                : "_kind = 'live' AND _opens IS NOT TRUE")
        .with(
            "distinct",
            Sql.any(
                own,
                "l._lacks IS NOT NULL",
                Sql.when(!dimension.history(), "_version_from IS NULL")))
        .with(
            "shapes",
            db.text(
                dimension.history()
                    ? "_opens IS NOT NULL AND _kind ${is live}"
                    : "_kind ${is live}"))
        .when(
            "starts",
            dimension.history(),
            "UNION ALL SELECT NULL, ${d.key}, ${d.from}, NULL, NULL, false, false FROM ${dimension} d WHERE ${d.version}")
        .with(
            "spare",
            Sql.all(
                "_continues",
                dimension.history()
                    ? "lead(_continues) OVER w"
                    : Sql.when(!dimension.keptInLedger().isEmpty(), "lag(true) OVER w"),
                // A deletion may be dated by the version's last change, which takes two to show.
                Sql.when(
                    dimension.history() && db.ledger().datesDeletionsByLastChange(),
                    "lead(_continues, 2) OVER w"),
                Sql.when(
                    keepsLastBefore, db.text("lead(_at) OVER w < @before::timestamptz::${time}")),
                Sql.when(
                    passesValuesOn,
                    dimension.history() ? "NOT _distinct AND NOT lag(_distinct) OVER w" : "false")))
        .with(
            "reloaded",
            db.dimension().inherits() || db.dimension().scoped()
                ? "false"
                : "l._kind = 'live' AND l._at = s._at AND l._stated_at IS NULL AND s._stated_at = s._at")
        .when(
            "earlier loads",
            dimension.history() && !db.dimension().inherits() && !db.dimension().scoped(),
            """
            UNION ALL
            SELECT ctid, ${key}, _at, _at, _run FROM ${ledger} s
            WHERE _kind = 'live' AND _opens IS NULL AND _stated_at IS NULL
              AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at = s._at AND l._opens IS NOT NULL AND l._stated_at IS NULL)
            """)
        .with("undoable", Source.of(db).findsRunsByTime() ? "false" : db.text("_run > @oldest"))
        .with("l.slot", db.periods().slot("l._at"))
        .with("s.slot", db.periods().slot("s._at"));
  }
}
