package org.pgscd.engine.plan.source;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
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
    Set<BadRow> kinds = EnumSet.copyOf(super.badRows());
    kinds.remove(BadRow.TIE);
    kinds.addAll(Set.of(BadRow.NULL_POSITION, BadRow.POSITION_TIE, BadRow.REUSED_POSITION));
    return kinds;
  }

  @Override
  Sieve sieve() {
    return new Sieve(
        join(db.ledger().allObservations(), "entry", db.ledger().sameOrder("entry", "source")),
        Sql.all("entry._at = source._at", news.equal("entry", db.dimension().attributes())),
        "entry._kind IS NOT NULL",
        "");
  }

  @Override
  Template observe(Batch batch) {
    LedgerSql ledger = db.ledger();
    String follows =
        db.sql(
                "${after} AND ${slot} > (SELECT max(_at) FROM ${ledger} entry WHERE NOT @first_load AND ${entry is source} AND _kind ${is observation} AND ${stands})")
            .with("slot", db.periods().slot("source._at"))
            .with("after", ledger.after("source", "last"))
            .toString();
    String lookups =
        String.join(
            "\n",
            news.newest("last", "_overruled IS NULL"),
            news.lastSent("known", "true", "${same order}"));
    // Changes of one time in one run are one transaction, of which only the end has lasted.
    String conflicts =
        Sql.all(
            hasLastTime(),
            news.contradictsLast(),
            Sql.when(db.options().onSameTime() == OnSameTime.NEW_VERSION, "source._newest"));
    Columns.Row row =
        judge(
            news.row(batch),
            conflicts,
            Sql.all(ledger.after("last", "source"), news.contradicts("known")));
    row.set(
        "_problem",
        "CASE WHEN source._problem IS NULL AND known._at <> source._at THEN %s ELSE %s END"
            .formatted(BadRow.REUSED_POSITION.literal(), row.get("_problem")));
    String newest =
        db.sql(
                "lead(_kind) OVER (PARTITION BY ${key}, _problem ORDER BY ${positions}) IS NULL AS _newest")
            .with("positions", ledger.order("", ""))
            .toString();
    return news.query(
        row,
        follows,
        news.sorted(batch, Sql.when(db.options().onSameTime() == OnSameTime.NEW_VERSION, newest)),
        lookups,
        repeats());
  }

  /**
   * A change may come again with a fresh time, as a snapshot does. If that is past the key's next
   * change, the source's counter has started again.
   */
  private Template repeats() {
    List<Attribute> attributes = db.dimension().attributes();
    return db.sql(
            """
            CASE WHEN known._at = source._at THEN ${equal}
                 ELSE ${alike}
                   AND (source._at < known._at OR NOT EXISTS (
                     SELECT FROM ${ledger} entry WHERE ${entry is source} AND ${later} AND entry._at < source._at AND _kind ${is observation} AND ${stands})) END
            """)
        .with("equal", news.equal("known", attributes))
        .with("alike", news.equal("known", db.dimension().outsideIgnore()))
        .with("later", db.ledger().compare("entry", ">", "source"));
  }
}
