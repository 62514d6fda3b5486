package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.Dimension;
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

  DatedExtracts(DimensionSql db) {
    super(db);
  }

  @Override
  Sieve sieve() {
    return new Sieve(
        String.join(
            "\n",
            joinEntries(),
            join(rows("${d.current}"), "shown"),
            db.text(
                "LEFT JOIN (SELECT ${key}, true AS _recorded FROM ${ledger} GROUP BY ${key}) recorded ON ${recorded is shown}")),
        Sql.all(
            equalsEntryOrRow("_recorded IS NULL"),
            "CASE WHEN source._kind = 'live' THEN %s ELSE shown._from IS NULL END"
                .formatted(
                    Sql.all(
                        "shown._from IS NOT NULL",
                        news.agreesWithRow(db.dimension().following())))),
        "true",
        db.text("SELECT ${key} FROM ${ledger} WHERE _kind = 'placeholder'"));
  }

  @Override
  String missing(Columns batch) {
    return absences(batch, currentKeys()).toString();
  }

  @Override
  Template observe(Batch batch) {
    Dimension dimension = db.dimension();
    String stale = "(source._newest AND source._at < last._at)";
    String present = "(source._at = last._at OR " + stale + ")";
    String moves =
        !dimension.scoped()
            ? "false"
            : Sql.all(
                present,
                "source._kind = 'live' AND last._kind = 'live'",
                "NOT (" + News.SOURCE.same(News.LAST, dimension.scope()) + ")");
    Columns.Row row =
        news.row(batch)
            .set(
                "_at",
                db.sql(
                        """
                        CASE WHEN source._kind = 'absent' AND last._at >= source._at THEN ${slot} + ${step}
                             WHEN ${stale} THEN last._at ELSE source._at END
                        """)
                    .with("slot", db.periods().slot("last._at"))
                    .with("stale", stale))
            .set(
                "_seen_at",
                db.sql(
                        "CASE WHEN source._seen_at > last._at AND NOT (${moves}) THEN source._seen_at ELSE ${run_at} END")
                    .with("moves", moves))
            .set(
                "_ends",
                "source._kind <> 'live' AND shown._from IS NOT NULL AND (source._kind = 'absent' OR source._own_at <= last._at)");
    judge(
        row,
        Sql.all(present, news.contradictsLast(), "NOT (" + moves + ")"),
        Sql.all("NOT source._newest", correctsEarlier()));
    if (dimension.scoped()) {
      row.set(
          "_renews",
          "CASE WHEN %s THEN true END"
              .formatted(
                  Sql.any(
                      moves,
                      Sql.when(
                          db.options().onSameTime() == OnSameTime.NEW_VERSION,
                          Sql.all(present, news.contradictsLast())))));
    }
    Template repeats =
        db.sql(
                """
                CASE WHEN source._kind = 'absent' THEN shown._from IS NULL
                     WHEN ${stale} IS NOT TRUE THEN ${known}
                     WHEN source._kind <> 'live' THEN shown._from IS NULL
                     ELSE ${agrees}
                       OR ${last}
                       OR shown._from IS NOT NULL AND ${last sent} END
                """)
            .with("stale", stale)
            .with("known", repeatsKnown(batch))
            .with(
                "agrees",
                Sql.all(
                    "_agrees", Sql.when(!dimension.addedLater().isEmpty(), "last._lacks IS NULL")))
            .with("last sent", news.equal("sent", dimension.following()))
            .with("last", news.equal("last", dimension.following()));
    // What an adoption has replaced is still the source's last word.
    String sent =
        news.first("sent", stale, "true", "_run IS NULL, _at DESC, _run DESC, _kind, _id");
    return news.query(row, FOLLOWS, rows(batch), lookups() + "\n" + sent, repeats);
  }

  /**
   * A deletion time that is later than all of its key's rows counts as its row's, as an absence's
   * does.
   */
  private Template rows(Batch batch) {
    Columns.Row row = batch.table().columns().unchanged();
    if (db.timing().timedDeletions()) {
      row.set(
          "_at",
          db.text(
              "CASE WHEN _ends_at > max(_at) OVER (PARTITION BY ${key}) THEN _ends_at ELSE _at END"));
    }
    return db.sql(
            """
            SELECT *, _kind <> 'absent' AND (lead(_kind) OVER w IS NULL OR _at <> _own_at AND _at = max(_at) OVER (PARTITION BY ${key}))
                      AND count(_problem) OVER (PARTITION BY ${key}) = 0 AS _newest
            FROM (SELECT ${row}, _at AS _own_at FROM ${batch} WHERE _kind IS NOT NULL) source
            WINDOW w AS (PARTITION BY ${key} ORDER BY _at NULLS FIRST, _own_at ROWS UNBOUNDED PRECEDING)
            """)
        .with("row", row)
        .with("batch", batch.table());
  }
}
