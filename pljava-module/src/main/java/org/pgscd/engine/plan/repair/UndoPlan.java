package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Retracts what a merge or a correction recorded, lets what it retracted stand again, and derives
 * those keys anew. What later runs recorded stays. A row that is left with no version is retired:
 * it covers no time. It is deleted if the argument remove is true, and always in type 1.
 *
 * <p>The argument undone is the run, which scd._check_undo has accepted.
 */
public record UndoPlan(DimensionSql db) {

  /** What a change of roles has overruled must stand again, or retracting it would do nothing. */
  private List<Step> restoreOverruled(WorkTable touched) {
    String overruled =
        db.sql(
                "SELECT * FROM ${touched} wanted WHERE (SELECT max(_overruled) FROM ${ledger} entry WHERE ${entry is wanted} AND (_run = @undone OR NOT @was_merge AND _origin IS NULL AND _run < @undone) AND _retracted_by IS NULL)")
            .with("touched", touched)
            .toString();
    int roles = Origin.UNRECORDED_ROLES.rank();
    return new Steps()
        .then(
            db.offenders(
                SqlState.WARNING,
                "the undo leaves keys of " + db.named() + " as they are",
                "Keys that were adopted from their rows after that run",
                overruled + db.text(" > " + roles + " AND @was_merge"),
                "They were edited by hand, or carried over by an upgrade or a declaration. Put them right with scd.correct."))
        .then(new Restoration(db).of(overruled + " <= " + roles, String.valueOf(roles)));
  }

  public List<Step> steps() {
    WorkTable touched = db.workTable("touched", new Columns());
    String keys = "TABLE " + touched;
    Rederivation rederivation = new Rederivation(db);
    Writes writes = new Writes(db);
    return new Steps()
        .then(db.location().enter())
        .then(new LostWrites(db).refusal())
        .then(
            db.let(
                "Find the run's time. If it was a full extract, it leaves the list of those.",
                """
                WITH extract AS (DELETE FROM scd._extract WHERE dimension = ${label} AND run_id = @undone)
                SELECT run_time::${time} AS run_at, first_load AS was_first, operation = 'merge' AS was_merge, false AS first_load
                FROM scd._change WHERE dimension = ${label} AND run_id = @undone
                """))
        .then(new RowWrites(db).begin())
        .then(
            Step.when(
                "@was_first",
                new Adoption(db)
                    .ofUnrecordedKeys(db.text("SELECT DISTINCT ${d.key} FROM ${dimension} d"))))
        .then(
            db.fill(
                "Find the keys that the run touched.",
                touched,
                db.sql(
                    """
                    SELECT ${key} FROM ${ledger} WHERE @was_merge AND (_run = @undone OR _retracted_by = @undone)
                    UNION SELECT ${key} FROM ${ledger} WHERE NOT @was_merge AND _kind = 'patch' AND _run = @undone
                    """)))
        .then(rederivation.begin(new Cuts(db).whole(keys)))
        .then(restoreOverruled(touched))
        .then(Step.when("@was_merge", Source.of(db).beforeUndo(keys)))
        .then(
            db.run(
                "Retract what it recorded, and let what it retracted stand again.",
                db.ledger()
                    .update(
                        "_retracted_by = CASE WHEN _run = @undone THEN @run::bigint END",
                        keys,
                        "@undone IN (_run, _retracted_by)")))
        .then(rederivation.derive("@undone"))
        .then(writes.deleteLeftOvers("@remove AND @was_merge"))
        .then(writes.count())
        .then(writes.delete())
        .then(writes.write())
        .then(new RepairLog(db).end("CASE WHEN @was_merge THEN 'undo' ELSE 'correct' END"));
  }
}
