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
    return new Sieve(
        db.text(
            "LEFT JOIN ${ledger} entry ON ${entry is source} AND ${same order} AND entry._retracted_by IS NULL"),
        // Text must reach the check of its width.
        Sql.any("entry._kind IS NOT NULL", Sql.when(!isOrderedByText(), isPassed())),
        "false",
        "");
  }

  @Override
  Template observe(Batch batch) {
    return news.query(
        news.row(batch),
        "last._at < source._at",
        news.sorted(batch, ""),
        news.newest("last", "_overruled IS NULL"),
        isPassed());
  }

  private String isPassed() {
    return db.sql(
            "EXISTS (SELECT FROM ${ledger} entry WHERE NOT @first_load AND ${entry is source} AND ${not earlier} AND _retracted_by IS NULL ${one key at a time})")
        .with("not earlier", db.ledger().compare("entry", ">=", "source"))
        .toString();
  }
}
