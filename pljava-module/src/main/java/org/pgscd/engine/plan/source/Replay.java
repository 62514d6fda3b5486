package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * For an undo where a row's place depends on earlier runs: takes what the later runs brought back
 * to the rows that it came from, and places those again, run by run.
 */
final class Replay implements Withdrawal {
  private final DimensionSql db;
  private final Events source;
  private final KeyHistories histories;
  private final RunWithdrawal withdrawal;
  private final WorkTable table;

  Replay(DimensionSql db, Events source, KeyHistories histories) {
    this.db = db;
    this.source = source;
    this.histories = histories;
    withdrawal = new RunWithdrawal(db, histories, true);
    table =
        db.workTable(
            "replay",
            RunTimePlacement.columns(db)
                .add("_problem", "text") // set if it is stale this time
                .add("_route", "text") // general in the round that is under way
                .add("_round", "bigint")); // which of its key's later runs brought it
  }

  @Override
  public Template keys() {
    return withdrawal.keys();
  }

  @Override
  public Observations withdraw(WorkTable keys, WorkTable losers) {
    Steps round =
        new Steps()
            .then(source.markBadRows(table, histories))
            .then(
                source.placeByRun(
                    db.sql(
                            "SELECT ${columns} FROM ${replay} WHERE _route = 'general' AND _problem IS NULL")
                        .with("columns", Sql.list(RunTimePlacement.columns(db).names()))
                        .with("replay", table),
                    histories,
                    db.dimension().scoped() ? sawItsScope().toString() : ""));
    Steps steps =
        new Steps()
            .then(withdrawal.withdraw(keys, losers).steps())
            .then(
                db.fill(
                    "Take what the later runs brought back to their rows.", table, rows(losers)))
            .then(db.let("Start with each key's first later run.", "SELECT 1 AS round"))
            .then(countRound())
            .then(
                new Step.While(
                    db.text("@@replayed > 0"),
                    round
                        .then(db.let("Go on to the next.", "SELECT @@round + 1 AS round"))
                        .then(countRound())));
    if (source.badRows().contains(BadRow.STALE) && !db.options().limits().rejects()) {
      steps.then(
          db.offenders(
              SqlState.WRONG_STATE,
              "without that run, a later one would have refused rows of "
                  + db.named()
                  + " as stale",
              "Rows",
              "SELECT * FROM " + table + " WHERE _problem IS NOT NULL",
              "Undo the later runs that brought those keys first."));
    }
    return Observations.addedBy(steps, histories, unplaced());
  }

  /** Without the undone run, a key may have been in a scope that the later extract did not have. */
  private Template sawItsScope() {
    return db.sql("(${scope}, n._run) IN (SELECT * FROM ${later extracts})")
        .with("scope", db.scope(Alias.L))
        .with("later extracts", laterExtracts());
  }

  private String laterExtracts() {
    return db.text("jsonb_to_recordset(@later_extracts) e (scope jsonb, run bigint)");
  }

  private Step countRound() {
    return db.count(
        "Take up its rows, and count them.",
        db.sql(
                """
            WITH taken AS (UPDATE ${replay} SET _route = CASE WHEN _round = @@round THEN 'general' END
                           WHERE _round IN (@@round - 1, @@round) RETURNING _route)
            SELECT count(_route) AS replayed FROM taken
            """)
            .with("replay", table),
        "replayed");
  }

  private Template rows(WorkTable losers) {
    Columns observation = db.ledger().observation();
    String runAt = db.text("(@later_runs::jsonb ->> s._run::text)::timestamptz::${time}");
    String stated = "CASE s._kind WHEN 'absent' THEN " + runAt + " ELSE s._stated_at END";
    return db.sql(
            """
            WITH seen AS (
              SELECT ${columns} FROM ${history} WHERE _withdrawn UNION ALL SELECT ${columns} FROM ${losers} WHERE _run >= @undone),
            brought AS (
              SELECT * FROM seen s WHERE _run > @undone
                -- A deletion that ended a returned key did so through an absence, which the replay derives anew.
                AND NOT (_kind = 'absent' AND EXISTS (SELECT FROM seen l WHERE ${l is s} AND l._run = s._run AND l._kind = 'deleted'))${missing again})
            SELECT ${row}
            FROM (SELECT DISTINCT ON (${identity}) * FROM brought ORDER BY ${identity}, _at DESC NULLS LAST) s
            """)
        .with("columns", Sql.list(observation.names()))
        .with("history", histories.table())
        .with("losers", losers)
        .with("missing again", db.options().reading().fullExtract() ? "\n" + missingAgain() : "")
        .with(
            "identity",
            Sql.list(
                db.term("key"),
                "_run, _stated_at, _kind IN ('live', 'reopened')",
                db.ledger().order("", "")))
        .with(
            "row",
            table
                .row()
                .from("s", observation)
                .set("_kind", "CASE s._kind WHEN 'reopened' THEN 'live' ELSE s._kind END")
                .set("_at", stated)
                .set("_stated_at", stated)
                .set("_run_at", runAt)
                .set("_round", db.text("dense_rank() OVER (PARTITION BY ${key} ORDER BY _run)")));
  }

  /** The next extract stored nothing of a key that it lacked too. */
  private Template missingAgain() {
    return db.sql(
            """
            UNION ALL
            SELECT ${absence} FROM seen s JOIN (SELECT scope, min(run) AS run FROM ${later extracts} GROUP BY scope) e ON e.scope = ${scope}
            WHERE s._run = @undone AND s._kind = 'absent' AND NOT EXISTS (SELECT FROM seen l WHERE ${l is s} AND l._run = e.run)
              AND NOT EXISTS (SELECT FROM seen l WHERE ${l is s} AND l._run = @undone AND l._kind = 'deleted')
            """)
        .with(
            "absence",
            db.ledger()
                .observation()
                .row()
                .from("s", db.ledger().observation())
                .set("_run", "e.run"))
        .with("later extracts", laterExtracts())
        .with("scope", db.scope(Alias.S));
  }

  /** The rows that found no place this time. Another undo may give them one. */
  private Template unplaced() {
    return db.sql(
            """
            SELECT * FROM ${replay} s
            WHERE NOT EXISTS (SELECT FROM ${history} l
                              WHERE l._origin = 'arrived' AND ${l is s} AND l._run = s._run
                                AND (l._kind = 'absent' AND s._kind = 'absent'
                                     OR l._stated_at = s._stated_at AND l._kind ${is live} = (s._kind = 'live')))
            """)
        .with("replay", table)
        .with("history", histories.table());
  }
}
