package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.WorkTable;

/**
 * A source with a sequence and effective_at. The sequence orders a key's changes, and each takes
 * effect at the greatest time so far. Observations from before the sequence was declared have no
 * position, and come first.
 */
sealed class ChangeLog extends Source permits UndatedChangeLog {
  static final String POSITIONED = "_sequence1 IS NOT NULL";

  ChangeLog(DimensionSql db) {
    super(db);
  }

  @Override
  public Comparison comparison() {
    KnownEvents events = new KnownEvents(db, false);
    return new Comparison(
        events.joinsByVersion(),
        false,
        events.isKnown(),
        Comparison.marksOr("l._at = s._at", ""),
        new Comparison.Companions.Competitors(events.meetsStored()));
  }

  @Override
  public List<String> competingBy(SourceRows rows) {
    return rows.orderNames();
  }

  @Override
  public boolean ordersDeletions() {
    return true;
  }

  @Override
  public String laterRowMayChangePast() {
    return "l._kind IS NOT NULL AND (l._opens IS NULL OR NOT " + db.ledger().after("s", "l") + ")";
  }

  @Override
  public Set<BadRow> badRows() {
    return Set.of(
        BadRow.NULL_TIME,
        BadRow.FUTURE,
        BadRow.NULL_POSITION,
        BadRow.POSITION_TIE,
        BadRow.REUSED_POSITION);
  }

  @Override
  public List<Step> markBadRows(WorkTable batch, KeyHistories histories) {
    return List.of(new ReusedPositions(db).mark(batch, histories.table()));
  }

  @Override
  public void place(Pipeline timeline) {
    String position = "ROW(" + db.ledger().order("", "") + ")";
    String order =
        " ORDER BY %s, CASE WHEN NOT %s THEN _at END, _run NULLS FIRST"
            .formatted(db.ledger().order("", " NULLS FIRST"), POSITIONED);
    timeline.stage(
        "identified",
        "Of two with one position, the later run's replaces the earlier.",
        exclude(
            timeline, "%s AND lead(%2$s) OVER w = %2$s".formatted(POSITIONED, position), "lost"),
        byKey(timeline, "") + order);
    timeline.stage(
        "sequenced",
        "A change takes effect at the greatest time so far.",
        Map.of("_at", "max(CASE WHEN " + POSITIONED + " THEN _stated_at ELSE _at END) OVER w"),
        byKey(timeline, "") + order + Pipeline.RUNNING);
  }

  @Override
  public void placeLaterRows(Pipeline timeline) {
    place(timeline);
  }

  @Override
  public String strongestLast() {
    return db.ledger().order("", " NULLS FIRST") + ", _run NULLS FIRST";
  }

  @Override
  public String replaceable() {
    return "false";
  }

  @Override
  public boolean sharesTimes() {
    return true;
  }

  @Override
  public boolean movesObservations() {
    return true;
  }

  @Override
  public String isSameObservation() {
    return Sql.all(super.isSameObservation(), db.ledger().sameOrder("l", "s"));
  }

  @Override
  public String corrects() {
    return db.ledger().sameOrder("o", "s");
  }

  @Override
  public Reach reach() {
    return Reach.LATER_POSITIONS;
  }
}
