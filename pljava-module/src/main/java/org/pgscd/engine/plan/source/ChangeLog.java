package org.pgscd.engine.plan.source;

import java.util.Set;
import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** A source with a sequence and effective_at. A change is known by its position. */
final class ChangeLog extends Events {
  ChangeLog(DimensionSql db) {
    super(db);
  }

  @Override
  Set<BadRow> badRows() {
    return badRows(
        BadRow.NULL_TIME, BadRow.NULL_POSITION, BadRow.POSITION_TIE, BadRow.REUSED_POSITION);
  }

  @Override
  Sieve sieve() {
    return new Sieve(
        join(db.ledger().allObservations(), "entry", "${same order}").toString(),
        Sql.all("entry._at = source._at", compare.equal("entry")),
        "entry._kind IS NOT NULL",
        "");
  }

  @Override
  Template observe(Batch batch) {
    boolean renews = db.options().onSameTime() == OnSameTime.NEW_VERSION;
    // Changes of one time in one run are one transaction, of which only the end has lasted.
    Template rows =
        db.sql(
                "SELECT *${renews?, lead(_kind) OVER (PARTITION BY ${key}, _problem ORDER BY ${positions}) IS NULL AS _newest} FROM ${batch} WHERE _kind IS NOT NULL ORDER BY ${key}")
            .with("renews", renews)
            .with("positions", db.ledger().order("", ""));
    Columns.Row row = news.row(batch);
    judge(
        row,
        Sql.all(hasLastTime(), compare.contradictsLast(), Sql.when(renews, "source._newest")),
        Sql.all(db.term("last after source"), compare.contradicts("known")));
    String reused = "source._problem IS NULL AND known._at <> source._at";
    return news.query(
        row.set(
            "_problem", Sql.either(reused, BadRow.REUSED_POSITION.literal(), row.get("_problem"))),
        "${source after last} AND ${slot of source._at} > (SELECT max(_at) FROM ${ledger} entry WHERE NOT @first_load AND ${entry is source} AND _kind ${is observation} AND ${stands})",
        rows,
        news.last() + "\n" + news.lastSent("known", "true", "${same order}"),
        repeats());
  }

  /**
   * A change may come again with a fresh time, as a snapshot does. If that is past the key's next
   * change, the source's counter has started again.
   */
  private Template repeats() {
    return db.sql(
            """
            CASE WHEN known._at = source._at THEN ${equal}
                 ELSE ${alike}
                   AND (source._at < known._at OR NOT EXISTS (
                     SELECT FROM ${ledger} entry WHERE ${entry is source} AND ${later} AND entry._at < source._at AND _kind ${is observation} AND ${stands})) END
            """)
        .with("equal", compare.equal("known"))
        .with("alike", compare.equal("known", db.dimension().outsideIgnore()))
        .with("later", db.ledger().compare("entry", ">", "source"));
  }
}
