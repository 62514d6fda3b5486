package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalQueries;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Withdraws a run: takes what it brought out of its keys' histories, puts back what lost since, and
 * lets the general rules write the difference. Its arguments are undone, remove, started_at and
 * whole_row.
 */
public final class UndoPlan {
  private final DimensionSql db;
  private final KeyHistories histories;
  private final WorkTable keys;
  private final WorkTable losers;

  public UndoPlan(DimensionSql db) {
    this.db = db;
    histories = new KeyHistories(db);
    keys = db.workTable("keys", db.columns(db.dimension().key()));
    losers =
        db.workTable(
            "loser",
            db.ledger()
                .observation() // One that never had a place has no _at.
                .add("_record", "tid") // its address in the journal
                .add("_lost_in", "bigint")); // the run that it lost in
  }

  public List<Step> steps() {
    Differences differences = new Differences(db, histories);
    DifferenceWrites writes = new DifferenceWrites(db, differences.table());
    RowWrites rows = new RowWrites(db);
    Replay replay = new Replay(db, histories, losers);
    Steps judging =
        new Steps()
            .then(db.fill("Find the keys that the run touched.", keys, touchedKeys()))
            .then(histories.gather("TABLE " + keys, false))
            .then(db.kind().restates() ? withdrawExtract() : withdrawRun())
            .then(db.kind().replays() ? replay.steps() : List.of())
            .then(
                differences.find(
                    histories.arrived(),
                    db.kind().replays() ? replay.unplaced() : "",
                    db.dimension().history() ? "@remove" : "true"));
    return new Steps()
        .then(db.venue().enter())
        .then(new LostWrites(db).refusal())
        .then(
            db.let(
                "Refuse an undo that could not be exact.",
                """
            SELECT *, undone_time::${time} AS run_at, undone_time AS run_time, 0 AS rows_read, 0 AS inserted, 0 AS updated, 0 AS deleted, 0 AS rejected
            FROM scd._begin_undo(${label}, @undone)
            """))
        .then(new Restatements(db, histories).listLaterExtracts())
        .then(rows.begin())
        .then(db.joiningByHash(judging))
        .then(writes.count())
        .then(
            db.run(
                "Take out of the journal the losers that were judged anew.",
                db.sql(
                        "DELETE FROM ${journal} WHERE ctid = ANY (ARRAY(SELECT _record FROM ${losers}))")
                    .with("losers", losers)))
        .then(writes.write(db.dimension().periods().type().sql(), true))
        .then(rows.verify(writes.pending()))
        .then(
            db.count(
                "See whether any row is left.",
                db.sql(
                    "SELECT count(*) AS present FROM (SELECT FROM ${dimension} d WHERE ${d.member} LIMIT 1) d"),
                "present"))
        .then(
            new Step.Run(
                "Log the undo.",
                db.text(
                    "SELECT scd._end_undo(${label}, @run, @undone, @run_time, @started_at, @@present = 0, @@added + @@written + @@removed > 0, @inserted, @updated, @deleted)")))
        .then(MergePlan.result(db, "@run::bigint"));
  }

  /**
   * An extract that a later run corrected has nothing left to withdraw. Nor does the journal list a
   * first load's keys.
   */
  private Template touchedKeys() {
    return db.kind().restates()
        ? db.sql(
            """
            SELECT * FROM (
              SELECT ${key} FROM ${ledger} WHERE coalesce(_stated_at, _at) = ${run_at}
              UNION SELECT ${d.key} FROM ${dimension} d WHERE ${d.from} = ${run_at} AND ${d.member}
              UNION SELECT ${key} FROM ${journal} WHERE _run > @earlier_try AND _run <= @undone AND _stated_at = ${run_at}) s
            WHERE NOT @corrected
            """)
        : db.sql(
            """
            SELECT ${key} FROM ${ledger} WHERE _run = @undone OR @was_first
            UNION SELECT ${key} FROM ${journal} WHERE _run = @undone OR _run > @undone AND (_brought_by = @undone OR @was_first)
            UNION SELECT ${d.key} FROM ${dimension} d WHERE @was_first AND ${d.member}
            """);
  }

  /**
   * Each observation is some run's. Where its entry does not say whose, the insert of its row does.
   * Run 0 is the first load, or older than the journal.
   */
  private List<Step> withdrawRun() {
    String unplaced = "l._at IS NULL";
    String later = db.kind().replays() ? "s._run >= @undone" : "s._run = @undone";
    return List.of(
        db.fill(
            "Fetch what has lost since.",
            losers,
            new JournalQueries(db)
                .losers(
                    keys,
                    "l._run >= @undone AND NOT (" + unplaced + " AND l._brought_by < @undone)")),
        tag(histories.table(), "s._kind ${is observation}", "true"),
        tag(losers, "true", "l._run < s._lost_in"),
        db.run(
            "Withdraw what the run brought"
                + Sql.when(db.kind().replays(), ", and what later runs placed")
                + ".",
            db.sql(
                    "UPDATE ${history} s SET _withdrawn = true WHERE s._kind ${is observation} AND "
                        + later)
                .with("history", histories.table())),
        restore("NOT " + later + " AND s._at IS NOT NULL"));
  }

  private Step tag(WorkTable table, String which, String inserted) {
    return db.run(
        "Say which run brought each observation.",
        db.sql(
                """
                UPDATE ${table} t SET _run = coalesce(s._run, CASE WHEN @was_first THEN @undone::bigint ELSE 0 END)
                FROM (SELECT s.ctid AS _row, max(l._run) AS _run FROM ${table} s
                      LEFT JOIN ${journal} l ON l._action = 'i' AND ${l is s} AND l._at = s._stated_at AND ${inserted} AND s._kind = 'live'
                                            AND s._run IS NULL
                      WHERE coalesce(s._run, 0) = 0 AND ${which} GROUP BY 1) s
                WHERE t.ctid = s._row
                """)
            .with("table", table)
            .with("which", db.text(which))
            .with("inserted", inserted));
  }

  private Step restore(String which) {
    return db.run(
        "Let the losers compete again.",
        db.sql("INSERT INTO ${history} SELECT ${row} FROM ${losers} s WHERE " + which)
            .with("history", histories.table())
            .with(
                "row",
                histories
                    .table()
                    .row()
                    .from("s", db.ledger().observation())
                    .set("_origin", "'arrived'"))
            .with("losers", losers));
  }

  /**
   * What stands at an extract's time is that extract's, whichever run stored it. If an earlier run
   * had the same time, what that one said comes back: the first loser since, or else what stands.
   */
  private List<Step> withdrawExtract() {
    return List.of(
        db.fill(
            "Fetch what the run replaced at its own time.",
            losers,
            new JournalQueries(db)
                .losers(
                    keys,
                    "l._run > @earlier_try AND l._run <= @undone AND l._stated_at = ${run_at}")),
        db.run(
            "Withdraw what the extract said.",
            db.sql(
                    """
                    UPDATE ${history} s SET _withdrawn = true
                    WHERE s._kind ${is observation} AND s._stated_at = ${run_at} AND ${ours}
                      AND (NOT ${repeated} OR (${s.key}, ${scope}) IN (SELECT ${l.key}, ${l.scope} FROM ${losers} l))
                    """)
                .with("history", histories.table())
                .with(
                    "ours",
                    db.scope(Alias.S) + db.text(" IN (SELECT jsonb_array_elements(@scopes))"))
                .with("repeated", hasExtractLeft(Alias.S))
                .with("scope", db.scope(Alias.S))
                .with("l.scope", db.scope(Alias.L))
                .with("losers", losers)),
        db.run(
            "Let what an earlier run said at that time compete again.",
            db.sql(
                    """
                    INSERT INTO ${history}
                    SELECT DISTINCT ON (${s.key}, ${scope}) ${row} FROM ${losers} s WHERE ${repeated} ORDER BY ${s.key}, ${scope}, s._lost_in
                    """)
                .with("history", histories.table())
                .with("scope", db.scope(Alias.S))
                .with(
                    "row",
                    histories
                        .table()
                        .row()
                        .from("s", db.ledger().observation())
                        .set("_origin", "'arrived'"))
                .with("losers", losers)
                .with("repeated", hasExtractLeft(Alias.S))),
        new Arrivals(db, histories).resume());
  }

  private Template hasExtractLeft(Alias row) {
    return db.sql(
            "${scope} IN (SELECT scope FROM jsonb_to_recordset(@extracts) e (scope jsonb, times ${time}[]) WHERE times[1] = ${run_at})")
        .with("scope", db.scope(row));
  }
}
