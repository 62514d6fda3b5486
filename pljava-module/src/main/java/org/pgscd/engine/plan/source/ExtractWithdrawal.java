package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalQueries;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Withdraws a full extract without effective_at. What stands at its time is its own, whichever run
 * stored it. If an earlier run had the same time, what that one said comes back: the first loser
 * since, or else what stands.
 */
record ExtractWithdrawal(DimensionSql db, KeyHistories histories, Confirmations confirmations)
    implements Withdrawal {
  /** An extract that a later run corrected has nothing left to withdraw. */
  @Override
  public Template keys() {
    return db.sql(
        """
        SELECT * FROM (
          SELECT ${key} FROM ${ledger} WHERE coalesce(_stated_at, _at) = ${run_at}
          UNION SELECT ${d.key} FROM ${dimension} d WHERE ${d.from} = ${run_at} AND ${d.member}
          UNION SELECT ${key} FROM ${journal} WHERE _run > @earlier_try AND _run <= @undone AND _stated_at = ${run_at}) s
        WHERE NOT @corrected
        """);
  }

  @Override
  public Observations withdraw(WorkTable keys, WorkTable losers) {
    Function<String, String> sql =
        template ->
            db.sql(template)
                .with("scope", db.scope(Alias.S))
                .with("l.scope", db.scope(Alias.L))
                .with("losers", losers)
                .when(
                    "was tried before",
                    true,
                    "${scope} IN (SELECT scope FROM jsonb_to_recordset(@extracts) e (scope jsonb, times ${time}[]) WHERE times[1] = ${run_at})")
                .toString();
    return Observations.addedBy(
        List.of(
            confirmations.listLaterExtracts("@undone_time"),
            db.fill(
                "Fetch what the run replaced at its own time.",
                losers,
                new JournalQueries(db)
                    .losers(
                        keys,
                        "l._run > @earlier_try AND l._run <= @undone AND l._stated_at = ${run_at}")),
            histories.withdraw(
                "Withdraw what the extract said.",
                sql.apply(
                    """
                    s._stated_at = ${run_at} AND ${scope} IN (SELECT jsonb_array_elements(@scopes))
                    AND (NOT ${was tried before} OR (${s.key}, ${scope}) IN (SELECT ${l.key}, ${l.scope} FROM ${losers} l))
                    """)),
            histories.add(
                "Let what an earlier run said at that time compete again.",
                sql.apply(
                    """
                    SELECT DISTINCT ON (${s.key}, ${scope}) * FROM ${losers} s WHERE ${was tried before}
                    ORDER BY ${s.key}, ${scope}, s._lost_in, s._run NULLS FIRST
                    """)),
            new RunTimePlacement(db, histories)
                .addImplied(confirmations.resumptions("(" + histories.arrived() + ")"))),
        histories,
        "");
  }

  /** The next extract may be the same bad one or a good one, and only the caller can tell. */
  @Override
  public List<Step> warnings() {
    Template repeated =
        db.sql(
                """
                SELECT ${key} FROM ${history} s
                WHERE s._origin = 'arrived' AND s._stated_at > ${run_at}
                  AND (${s.key}, ${scope}, s._kind = 'live') IN (SELECT ${l.key}, ${l.scope}, l._kind = 'live' FROM ${history} l WHERE l._withdrawn)
                """)
            .with("history", histories.table())
            .with("scope", db.scope(Alias.S))
            .with("l.scope", db.scope(Alias.L));
    Template detail =
        db.sql(
                """
                SELECT format('The next extract is run %s. %s', (
                  SELECT run_id FROM scd._extract
                  WHERE dimension = ${label} AND run_time > @undone_time AND scope IN (SELECT jsonb_array_elements(@scopes))
                  ORDER BY run_time, run_id DESC LIMIT 1), detail) AS detail
                FROM (${offenders}) offenders
                """)
            .with("offenders", db.offenders("Keys that it repeated", repeated));
    return List.of(
        new Step.Raise(
            SqlState.WARNING,
            "a later extract still brings changes of the undone run to " + db.named(),
            detail.toString(),
            "They now take effect at the time of that extract. If it was bad too, undo it as well, even if it wrote nothing."));
  }
}
