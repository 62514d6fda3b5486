package org.pgscd.engine.plan.source;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** What full extracts without effective_at said of a key, where they stored nothing. */
record Confirmations(DimensionSql db, KeyHistories histories, boolean timedEndings) {
  /**
   * Rule 9. An extract that stored nothing of a key confirmed what stood then: the key's values if
   * it was live in that scope, else its deletion or its absence. Before the past changes, that is
   * written down for each scope's extract at this time, and for its next one that observed the key.
   */
  Template resumptions(String arrivals) {
    String confirmed =
        db.text("o._kind ${is live} AND ") + " " + db.scope(Alias.work("o")) + " = n._scope";
    Columns.Row resumed = RunTimePlacement.columns(db).row().from("n", db.keyAndScope());
    RunTimePlacement.blankUnless(confirmed, resumed, "o", db)
        .set("_kind", "CASE WHEN " + confirmed + " THEN 'live' ELSE 'absent' END")
        .set("_at", "n._at")
        .set("_stated_at", "n._at")
        .set("_row_from", "CASE WHEN " + confirmed + " THEN o._row_from END")
        .setIfThere("_lacks", "CASE WHEN " + confirmed + " THEN o._lacks END");
    if (timedEndings) {
      String repeated = "(" + confirmed + ") IS NOT TRUE AND e._kind = 'deleted'";
      resumed
          .set(
              "_kind",
              "CASE WHEN %s THEN 'live' WHEN %s THEN 'deleted' ELSE 'absent' END"
                  .formatted(confirmed, repeated))
          .set("_ended_at", "CASE WHEN " + repeated + " THEN coalesce(e._ended_at, e._at) END");
    }
    Set<Attribute> named = new LinkedHashSet<>(db.dimension().key());
    named.addAll(db.dimension().scope());
    return db.sql(
            """
            (SELECT DISTINCT ON (${n.key}, n._scope, n._at) ${resumed}
             FROM (SELECT s.*, t._at
                   FROM (SELECT DISTINCT ON (${key}, ${scope}) *, ${scope} AS _scope
                         FROM (SELECT ${named} FROM prior UNION ALL SELECT ${named} FROM ${arrivals} a) s) s
                   JOIN jsonb_to_recordset(@extracts) e (scope jsonb, times ${time}[]) ON e.scope = s._scope
                   LEFT JOIN (SELECT ${key}, array_agg(_at) AS _times FROM ${history} WHERE _kind = 'unobserved' GROUP BY ${key}) l ON ${l is s}
                   CROSS JOIN LATERAL (
                     SELECT e.times[1] WHERE e.times[1] = ${run_at} UNION ALL
                     SELECT min(t) FROM unnest(e.times[:2 + coalesce(cardinality(l._times), 0)]) t
                     WHERE t > ${run_at} AND t <> ALL (coalesce(l._times, '{}'))) t (_at)
                   WHERE t._at IS NOT NULL
                     AND NOT EXISTS (SELECT FROM ${history} l
                                     WHERE ${l is s} AND l._kind ${is observation} AND l._withdrawn IS NULL AND l._stated_at = t._at
                                       AND ${l.scope} = s._scope)) n
             LEFT JOIN prior o ON ${o is n} AND o._at <= n._at
             ${in that scope}
             ORDER BY ${n.key}, n._scope, n._at, o._at DESC, o._next_at DESC${latest first})
             """)
        .with("e is n", db.sameKey("e", "n"))
        .with("e.scope", db.scope(Alias.work("e")))
        .with("history", histories.table())
        .when(
            "in that scope",
            timedEndings,
            """
                 LEFT JOIN ${history} e ON ${e is n} AND ${e.scope} = n._scope AND e._stated_at <= n._at
                                       AND e._kind IN ('live', 'deleted', 'absent') AND e._origin <> 'arrived'
                 """)
        .when("latest first", timedEndings, ", e._stated_at DESC")
        .with("n.key", Alias.work("n").values(db.dimension().key()))
        .with("resumed", resumed)
        .with("scope", db.scope(Alias.BARE))
        .with("l.scope", db.scope(Alias.L))
        .with("named", Alias.BARE.values(List.copyOf(named)))
        .with("arrivals", arrivals)
        .with("o is n", db.sameKey("o", "n"));
  }

  /** A key that has a row in one of the run's scopes may yet be missing from another. */
  Template lackingNow() {
    Columns named = db.keyAndScope();
    return db.sql(
            """
            (SELECT DISTINCT ON (${s.key}, ${scope}) ${absence}
             FROM ${history} s
             WHERE s._kind = 'live' AND ${scope} IN (SELECT jsonb_array_elements(@scopes))
               AND NOT EXISTS (SELECT FROM source l WHERE ${l is s} AND ${l.scope} = ${scope})
               AND (${run_at} <= @last_at::${time} OR (${s.key}) IN (SELECT ${key} FROM source WHERE _kind = 'deleted')))
            """)
        .with(
            "absence",
            RunTimePlacement.columns(db)
                .row()
                .from("s", named)
                .set("_kind", "'absent'")
                .set("_at", db.term("run_at"))
                .set("_stated_at", db.term("run_at"))
                .set("_run", db.text("@run::bigint")))
        .with("scope", db.scope(Alias.S))
        .with("l.scope", db.scope(Alias.L))
        .with("history", histories.table());
  }

  /**
   * Sets the variable extracts: for each scope, the times of its extracts from that of a run on.
   */
  Step listLaterExtracts(String runTime) {
    return db.let(
        "List the extracts that this run may be earlier than, or correct.",
        """
        SELECT coalesce(jsonb_agg(e), '[]') AS extracts
        FROM (SELECT scope, array_agg(DISTINCT run_time::${time} ORDER BY run_time::${time}) AS times FROM scd._extract
              WHERE dimension = ${label} AND run_time >= %s AND run_time::${time} >= ${run_at} GROUP BY scope) e
        """
            .formatted(runTime));
  }
}
