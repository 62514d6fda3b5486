package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Set;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * A source with a sequence and no effective_at. A change takes effect at the run's time, unless its
 * key has had that position or a later one.
 */
final class UndatedChangeLog extends ChangeLog {
  UndatedChangeLog(DimensionSql db) {
    super(db);
  }

  @Override
  public boolean statesTimes() {
    return false;
  }

  @Override
  public Comparison comparison() {
    return new Comparison(
        Comparison.join(
                db,
                "ledger",
                "l",
                db.term("l is s"),
                "l._kind = s._kind",
                db.ledger().sameOrder("l", "s"))
            + "\n"
            + Comparison.join(db, "dimension", "d", db.term("d is s"), standing()),
        true,
        "l.ctid IS NOT NULL",
        Comparison.marksOr(Snapshots.revisitsSlot(db), ""),
        new Comparison.Companions.All());
  }

  /** A deletion supplies no values, so a type 1 key needs its last live row too. */
  @Override
  public Template needed(Template rows) {
    return db.dimension().inherits()
        ? rows
        : RunTimePlacement.ends(
            db,
            rows,
            db.ledger().order("", ""),
            Sql.when(!db.dimension().history(), "_kind"),
            false);
  }

  @Override
  public String mayAppend() {
    return db.text("NOT @backfill");
  }

  @Override
  public Set<BadRow> badRows() {
    return Set.of(BadRow.NULL_POSITION, BadRow.POSITION_TIE);
  }

  @Override
  public List<Step> markBadRows(WorkTable batch, KeyHistories histories) {
    return List.of();
  }

  @Override
  public void place(Pipeline timeline) {
    timeline.stage(
        "identified",
        "A change at or before a position that an earlier run had is ignored.",
        exclude(timeline, POSITIONED + " AND _run > min(coalesce(_run, 0)) OVER w", "lost"),
        byKey(timeline, "") + " ORDER BY " + db.ledger().order("", " DESC NULLS LAST"));
  }

  @Override
  public String isSameObservation() {
    return db.ledger().sameOrder("l", "s");
  }

  @Override
  public boolean comparesValues() {
    return false;
  }
}
