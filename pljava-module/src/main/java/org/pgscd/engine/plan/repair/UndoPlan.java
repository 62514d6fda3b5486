package org.pgscd.engine.plan.repair;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Step;

/**
 * Retracts what a merge or a correction recorded, lets what it retracted stand again, and derives
 * those keys anew. What later runs recorded stays. A row that is left with no version is retired:
 * it covers no time. It is deleted if the argument remove is true, and in type 1 if the run brought
 * values for its key.
 *
 * <p>The argument undone is the run, which scd._check_undo has accepted.
 */
public record UndoPlan(DimensionSql db) {
  public Step steps() {
    String keys = "TABLE ${touched}";
    String brought =
        "EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is stored} AND _run = @undone AND _kind = 'live' ${one key at a time})";
    return Step.of(
        db.location().enter(),
        new LostWrites(db).refusal(),
        db.let(
            "Find the run's time. If it was a full extract, it leaves the list of those.",
            """
            WITH extract AS (DELETE FROM scd._extract WHERE dimension = ${label} AND run_id = @undone)
            SELECT run_time::${time} AS @=run_at, first_load AS @=was_first, operation = 'merge' AS @=was_merge, false AS @=first_load
            FROM scd._change WHERE dimension = ${label} AND run_id = @undone
            """),
        new RowWrites(db).begin(),
        Step.when(
            "@was_first",
            new Adoption(db).ofUnrecordedKeys("SELECT DISTINCT ${d.key} FROM ${dimension} d")),
        db.fill(
            "Find the keys that the run touched.",
            WorkTable.TOUCHED,
            """
            SELECT ${key} FROM ${ledger} WHERE @was_merge AND (_run = @undone OR _retracted_by = @undone)
            UNION SELECT ${key} FROM ${ledger} WHERE NOT @was_merge AND _kind = 'patch' AND _run = @undone
            """),
        new Rederivation(db).begin(keys),
        restoreOverruled(),
        Step.when("@was_merge", Source.of(db).beforeUndo()),
        db.ledger()
            .update(
                "Retract what it recorded, and let what it retracted stand again.",
                "_retracted_by = CASE WHEN _run = @undone THEN @run::bigint END",
                keys,
                "@undone IN (_run, _retracted_by)"),
        new Rederivation(db).derive(Rederivation.Purpose.UNDO),
        new Writes(db)
            .writeAndDelete(db.dimension().history() ? "@remove AND @was_merge" : brought),
        new RepairLog(db).end("CASE WHEN @was_merge THEN 'undo' ELSE 'correct' END"));
  }

  /** An adoption after the run has copied the run's values, so it must be taken back first. */
  private Step restoreOverruled() {
    String overruled =
        """
        SELECT * FROM ${touched} wanted WHERE (
          SELECT max(_origin) FROM ${ledger} adopted WHERE ${adopted is wanted} AND _kind = 'live' AND _run IS NULL AND _retracted_by IS NULL
            AND _id > (SELECT min(_id) FROM ${ledger} entry WHERE ${entry is wanted} AND _run = @undone AND _retracted_by IS NULL))""";
    String roles = Origin.UNRECORDED_ROLES.rank();
    return Step.of(
        db.offenders(
            SqlState.WARNING,
            "the undo leaves keys of " + db.named() + " as they are",
            "Keys that were adopted from their rows after that run",
            overruled + " > " + roles + " AND @was_merge",
            "They were edited by hand, or carried over by an upgrade or a declaration. Put them right with scd.correct."),
        new Restoration(db).of(overruled + " <= " + roles, roles));
  }
}
