package org.pgscd.engine.plan.source;

import java.util.Set;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * A source with a sequence and no effective_at. A change takes effect at the run's time, unless its
 * key has had that position or a later one.
 */
final class UndatedChangeLog extends Source {
  UndatedChangeLog(DimensionSql db) {
    super(db);
  }

  @Override
  Set<BadRow> badRows() {
    return Set.of(BadRow.NULL_POSITION, BadRow.POSITION_TIE);
  }

  @Override
  Sieve sieve() {
    String join =
        db.text(
            "LEFT JOIN ${ledger} entry ON ${entry is source} AND ${same order} AND entry._retracted_by IS NULL");
    // Text must reach the check of its width.
    String known = Sql.any("entry._kind IS NOT NULL", Sql.when(!isOrderedByText(), isPassed()));
    return new Sieve(join, known, "false", "");
  }

  @Override
  Template observe(Batch batch) {
    return news.query(
        news.row(batch), "last._at < source._at", News.SORTED, news.last(), isPassed());
  }

  private Template isPassed() {
    return db.sql(
            "EXISTS (SELECT FROM ${ledger} entry WHERE NOT @first_load AND ${entry is source} AND ${as late} AND _retracted_by IS NULL ${one key at a time})")
        .with("as late", db.ledger().compare("entry", ">=", "source"));
  }
}
