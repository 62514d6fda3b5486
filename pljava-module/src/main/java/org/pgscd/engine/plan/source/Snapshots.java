package org.pgscd.engine.plan.source;

import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/**
 * A source without effective_at: each row says what its key is at the run's time. Only changes are
 * stored. A deletion may have a time of its own, which {@link TimedEndings} places.
 */
sealed class Snapshots extends Source permits Extracts {
  final boolean timedEndings;

  Snapshots(DimensionSql db) {
    super(db);
    timedEndings = db.kind().timing() == SourceKind.Timing.RUN_OR_DELETED_AT;
  }

  @Override
  public boolean statesTimes() {
    return false;
  }

  @Override
  public Comparison comparison() {
    // What a row leaves unstated is kept too, and only the key's last entry has that.
    return new Comparison(
        Comparison.join(db, "dimension", "d", db.term("d is s"), standing()),
        true,
        db.dimension().inherits() ? "false" : isKnown(),
        // A correction must see the row with which the source agrees to it.
        Comparison.marksOr(
            revisitsSlot(db),
            Sql.any("l._kind = 'wrong' AND l._at = 'infinity'", needsFullHistory())),
        new Comparison.Companions.All());
  }

  String needsFullHistory() {
    return "";
  }

  String isKnown() {
    if (db.options().reading().deleted() == null) {
      return repeatsRow();
    }
    return db.sql("CASE WHEN s._kind = 'deleted' THEN ${has ended}\n     ELSE ${repeats} END")
        .with(
            "has ended",
            Sql.all(
                "d.ctid IS NULL",
                Sql.when(!db.dimension().history(), db.text("NOT @backfill")),
                Sql.when(timedEndings, repeatsDeletion())))
        .with("repeats", repeatsRow())
        .toString();
  }

  String repeatsRow() {
    Dimension dimension = db.dimension();
    // Within the slot of the key's last observation, a row's first values may replace that one's.
    String inNewSlot =
        db.sql(
                "(NOT ${revisits} OR ${d.from} < ${slot} AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at >= ${slot} AND l._at <= ${run_at}))")
            .with("revisits", revisitsSlot(db))
            .with("slot", db.periods().slot(db.term("run_at")))
            .toString();
    return Sql.all(
        "d.ctid IS NOT NULL",
        Alias.S.same(Alias.D, dimension.withRole(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE)),
        Sql.when(!dimension.withRole(Role.IGNORE, Role.FIXED).isEmpty(), inNewSlot));
  }

  /**
   * A deletion's own time is kept, in case an earlier run changes. So it must be the last one's.
   */
  private String repeatsDeletion() {
    return db.sql(
            """
            ${run_at} > @last_at::${time} AND s._ended_at = (
              SELECT CASE _kind WHEN 'deleted' THEN coalesce(_ended_at, _at) END FROM ${ledger} l
              WHERE ${l is s} AND _kind ${is deletion}${in scope} ORDER BY coalesce(_stated_at, _at) DESC LIMIT 1)
            """)
        .with(
            "in scope",
            Sql.when(
                db.dimension().scoped(), " AND " + db.scope(Alias.L) + " = " + db.scope(Alias.S)))
        .toString();
  }

  /** Whether this run falls in a slot that a run has reached before. */
  static String revisitsSlot(DimensionSql db) {
    return "(" + db.periods().slot(db.term("run_at")) + db.text(" <= @last_at::${time})");
  }

  @Override
  public String mayAppend() {
    return db.text("NOT @backfill");
  }

  @Override
  public String laterRowMayChangePast() {
    return timedEndings ? "s._kind <> 'live'" : "false";
  }

  @Override
  public Set<BadRow> badRows() {
    return Set.of(BadRow.TIE);
  }

  @Override
  public void place(Pipeline timeline) {
    if (timedEndings) {
      new TimedEndings(db, this).rewind(timeline);
    }
    if (replaceable().equals("false")) {
      replaceByIdentity(
          timeline,
          Sql.list("_stated_at", Sql.when(db.dimension().scoped(), db.scope(Alias.BARE))),
          "");
    }
  }

  @Override
  public Optional<Consumer<Pipeline>> endings() {
    return timedEndings ? Optional.of(new TimedEndings(db, this)::place) : Optional.empty();
  }

  @Override
  public String strongestLast() {
    return Sql.list("_stated_at", "_run NULLS FIRST", deletionLastInTypeOne());
  }

  @Override
  public String replaceable() {
    return String.valueOf(!timedEndings);
  }

  @Override
  public boolean movesObservations() {
    return false;
  }

  @Override
  public boolean storesOnlyChanges() {
    return true;
  }

  @Override
  public String isSameObservation() {
    return Sql.all(
        "l._kind = s._kind",
        isAtItsTime(),
        Sql.when(timedEndings, "l._ended_at IS NOT DISTINCT FROM s._ended_at"));
  }

  /** A row also repeats its key's last observation if that is earlier in its slot. */
  String isAtItsTime() {
    return db.sql(
            """
            (l._stated_at = s._stated_at OR ${l.slot} = ${s.slot}
              AND NOT EXISTS (SELECT FROM ${ledger} n WHERE ${n is l} AND n._at > l._at AND n._kind ${is observation} ${one key at a time}))
            """)
        .with("l.slot", db.periods().slot("l._at"))
        .with("s.slot", db.periods().slot("s._at"))
        .with("n is l", db.sameKey("n", "l"))
        .toString();
  }

  @Override
  public Reach reach() {
    return timedEndings ? Reach.EVERYTHING : Reach.LATER_TIMES;
  }
}
