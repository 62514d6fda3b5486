package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalQueries;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Withdraws the observations that bear a run's number, and lets those that have lost since compete
 * again.
 *
 * @param andLater whether those of later runs are withdrawn too, for a {@link Replay}
 */
record RunWithdrawal(DimensionSql db, KeyHistories histories, boolean andLater)
    implements Withdrawal {
  /** The journal does not list a first load's keys. */
  @Override
  public Template keys() {
    return db.sql(
        """
        SELECT ${key} FROM ${ledger} WHERE _run = @undone OR @was_first
        UNION SELECT ${key} FROM ${journal} WHERE _run = @undone OR _run > @undone AND (_brought_by = @undone OR @was_first)
        UNION SELECT ${d.key} FROM ${dimension} d WHERE @was_first AND ${d.member}
        """);
  }

  @Override
  public Observations withdraw(WorkTable keys, WorkTable losers) {
    String withdrawn = db.text(andLater ? "s._run >= @undone" : "s._run = @undone");
    return Observations.addedBy(
        List.of(
            db.fill(
                "Fetch what has lost since.",
                losers,
                new JournalQueries(db)
                    .losers(
                        keys,
                        "l._run >= @undone AND NOT (l._at IS NULL AND l._brought_by < @undone)")),
            numberRuns(histories.table(), "s._kind ${is observation}", "true"),
            numberRuns(losers, "true", "l._run < s._lost_in"),
            histories.withdraw(
                "Withdraw what the run brought"
                    + Sql.when(andLater, ", and what later runs placed")
                    + ".",
                withdrawn),
            histories.add(
                "Let the losers compete again.",
                "SELECT * FROM %s s WHERE NOT %s AND s._at IS NOT NULL"
                    .formatted(losers, withdrawn))),
        histories,
        "");
  }

  /**
   * Each observation is some run's. Where its entry does not say whose, the insert of its row does.
   * Run 0 is the first load, or older than the journal.
   */
  private Step numberRuns(WorkTable table, String which, String inserted) {
    return db.run(
        "Say which run brought each observation.",
        db.sql(
                """
                UPDATE ${table} t SET _run = coalesce(s._run, CASE WHEN @was_first THEN @undone::bigint ELSE 0 END)
                FROM (SELECT s.ctid AS _row, max(l._run) AS _run
                      FROM ${table} s LEFT JOIN ${journal} l ON l._action = 'i' AND ${l is s} AND l._at = s._stated_at AND ${inserted}
                                                            AND s._kind = 'live' AND s._run IS NULL
                      WHERE coalesce(s._run, 0) = 0 AND ${which} GROUP BY 1) s
                WHERE t.ctid = s._row
                """)
            .with("table", table)
            .with("which", db.text(which))
            .with("inserted", inserted));
  }
}
