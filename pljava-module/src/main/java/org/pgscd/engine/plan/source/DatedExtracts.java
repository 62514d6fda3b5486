package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Full extracts with effective_at. The rows are events, and each run also observes who exists. A
 * key's newest row is its present state, so it takes the time of the key's last observation if its
 * own is earlier.
 */
final class DatedExtracts extends Events {
  private static final String STALE = "(source._newest AND source._at < last._at)";
  private static final String PRESENT = "(source._at = last._at OR " + STALE + ")";

  DatedExtracts(DimensionSql db) {
    super(db);
  }

  @Override
  Sieve sieve() {
    String recorded =
        db.text(
            "LEFT JOIN (SELECT ${key}, true AS _recorded FROM ${ledger} GROUP BY ${key}) recorded ON ${recorded is shown}");
    return new Sieve(
        String.join("\n", joinEntries(), joinCurrentRow("", ""), recorded),
        Sql.all(
            equalsEntryOrRow("_recorded IS NULL"),
            Sql.either("source._kind = 'live'", compare.agreesWithRow(), "shown._from IS NULL")),
        "true",
        "SELECT ${key} FROM ${ledger} WHERE _kind = 'placeholder'");
  }

  @Override
  Template observe(Batch batch) {
    String moves =
        !db.dimension().scoped()
            ? "false"
            : db.text(
                PRESENT
                    + " AND source._kind = 'live' AND last._kind = 'live' AND NOT (${source.scope = last.scope})");
    Template time =
        db.sql(
                """
                CASE WHEN source._kind = 'absent' AND last._at >= source._at THEN ${slot of last._at} + ${step}
                     WHEN ${stale} THEN last._at ELSE source._at END
                """)
            .with("stale", STALE);
    String hasMoved = "source._seen_at > last._at AND NOT (" + moves + ")";
    Columns.Row row =
        news.row(batch)
            .set("_at", time)
            .set("_seen_at", Sql.either(hasMoved, "source._seen_at", db.term("run_at")))
            .set(
                "_ends",
                "source._kind <> 'live' AND shown._from IS NOT NULL AND (source._kind = 'absent' OR source._own_at <= last._at)");
    String conflicts = Sql.all(PRESENT, compare.contradictsLast());
    judge(
        row,
        Sql.all(conflicts, "NOT (" + moves + ")"),
        Sql.all("NOT source._newest", correctsEarlier()));
    if (db.dimension().scoped()) {
      boolean renews = db.options().onSameTime() == OnSameTime.NEW_VERSION;
      row.set("_renews", Sql.onlyIf(Sql.any(moves, Sql.when(renews, conflicts)), "true"));
    }
    // What an adoption has replaced is still the source's last word.
    Template sent =
        news.first("sent", STALE, "true", "_run IS NULL, _at DESC, _run DESC, _kind, _id");
    return news.query(row, FOLLOWS, rows(batch), lookups() + "\n" + sent, repeats(batch));
  }

  private Template repeats(Batch batch) {
    return db.sql(
            """
            CASE WHEN source._kind = 'absent' THEN shown._from IS NULL
                 WHEN ${stale} IS NOT TRUE THEN ${known}
                 WHEN source._kind <> 'live' THEN shown._from IS NULL
                 ELSE _agrees${newer columns? AND last._lacks IS NULL}
                   OR ${last}
                   OR shown._from IS NOT NULL AND ${last sent} END
            """)
        .with("stale", STALE)
        .with("known", repeatsKnown(batch))
        .with("last sent", compare.equal("sent", db.dimension().following()))
        .with("last", compare.equal("last", db.dimension().following()));
  }

  /** A deletion time that is later than all of its key's rows counts as its row's. */
  private Template rows(Batch batch) {
    String ends =
        db.text(
            "CASE WHEN _ends_at > max(_at) OVER (PARTITION BY ${key}) THEN _ends_at ELSE _at END");
    return db.sql(
            """
            SELECT *, _kind <> 'absent' AND (lead(_kind) OVER w IS NULL OR _at <> _own_at AND _at = max(_at) OVER (PARTITION BY ${key}))
                      AND count(_problem) OVER (PARTITION BY ${key}) = 0 AS _newest
            FROM (SELECT ${row}, _at AS _own_at FROM ${batch} WHERE _kind IS NOT NULL) source
            WINDOW w AS (PARTITION BY ${key} ORDER BY _at NULLS FIRST, _own_at ROWS UNBOUNDED PRECEDING)
            """)
        .with(
            "row",
            batch.columns().unchanged().set("_at", db.timing().timedDeletions() ? ends : "_at"));
  }
}
