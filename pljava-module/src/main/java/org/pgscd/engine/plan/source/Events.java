package org.pgscd.engine.plan.source;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * A source with effective_at: each row observes its key at that time, in whatever order rows come.
 * A deletion may take effect at another time: see {@link SoftDeletes} and {@link Undeletes}.
 */
sealed class Events extends Source permits DatedExtracts, WholeHistory {
  /** Whether an observation was a source row, and not what an extract showed. */
  static final String FROM_A_ROW = "_kind IN ('live', 'deleted')";

  final SourceKind kind;

  Events(DimensionSql db) {
    super(db);
    kind = db.kind();
  }

  /** Whether a row's place depends on the runs before it, so that an undo replays later ones. */
  boolean placedByRuns() {
    return kind.timing() == SourceKind.Timing.SOFT_AT_RUN;
  }

  @Override
  public Comparison comparison() {
    KnownEvents events = new KnownEvents(db, false);
    Comparison.Companions companions =
        placedByRuns()
            ? new Comparison.Companions.All()
            : db.ledger().keepsEndsOnly()
                ? olderRowsOfTypeOne(Optional.of(events.meetsStored()))
                : new Comparison.Companions.Competitors(events.meetsStored());
    return new Comparison(
        events.joinsByVersion(), false, events.isKnown(), needsFullHistory(), companions);
  }

  /** Such a key shows nothing of a row between its first and its last. */
  Comparison.Companions olderRowsOfTypeOne(Optional<String> competes) {
    return new Comparison.Companions.AllUnlessOlder(
        "", db.dimension().keptInLedger().isEmpty() ? "true" : "s._at > r._oldest", competes);
  }

  /** A key that ended or came back off its row's time follows each later reading of that row. */
  String needsFullHistory() {
    return Comparison.marksOr(
        "l._at = s._at",
        Sql.when(
            placedByRuns(),
            "(l._stated_at IS NOT NULL OR l._kind = 'reopened') AND l._at >= s._at"));
  }

  @Override
  public Template needed(Template rows) {
    return db.ledger().keepsEndsOnly() ? RunTimePlacement.ends(db, rows, "_at", "", true) : rows;
  }

  @Override
  public String laterRowMayChangePast() {
    return !kind.undeletes()
        ? "false"
        : "(s._kind = 'deleted' OR l._kind IS NOT NULL AND (l._opens IS NULL OR l._stated_at IS NOT NULL))";
  }

  @Override
  public Set<BadRow> badRows() {
    Set<BadRow> kinds = EnumSet.of(BadRow.NULL_TIME, BadRow.FUTURE, BadRow.TIE);
    if (kind.pairsDeletions()) {
      kinds.add(BadRow.DELETION_TIE);
    }
    return kinds;
  }

  @Override
  public Observations observe(GeneralRows rows, KeyHistories histories) {
    return placedByRuns()
        ? Observations.addedBy(
            List.of(placeByRun(needed(rows.good()), histories, "")), histories, "")
        : super.observe(rows, histories);
  }

  /**
   * Adds one run's rows to the history, at the places that the earlier runs leave them.
   *
   * @param ends a further condition for an absence n to end its key's last observation l
   */
  Step placeByRun(Object rows, KeyHistories histories, String ends) {
    return new RunTimePlacement(db, histories).add(rows, "", placed("source", histories));
  }

  String placed(String rows, KeyHistories histories) {
    return kind.timing() == SourceKind.Timing.SOFT_AT_RUN
        ? new SoftDeletes(db, this).atRunTime(rows, histories).toString()
        : "SELECT * FROM " + rows + " n";
  }

  @Override
  public Withdrawal withdrawal(KeyHistories histories) {
    return placedByRuns() ? new Replay(db, this, histories) : super.withdrawal(histories);
  }

  @Override
  public void place(Pipeline timeline) {
    if (hasIdentity()) {
      replaceByIdentity(timeline, identity(), identified());
    }
    if (kind.timing() == SourceKind.Timing.SOFT_AT_LOAD) {
      new SoftDeletes(db, this).placeAtLoadTime(timeline);
    }
    if (kind.softDeletes()) {
      new SoftDeletes(db, this).cancelSuperseded(timeline);
    }
    if (kind.undeletes()) {
      new Undeletes(db, timeline).place();
    }
  }

  @Override
  public void placeLaterRows(Pipeline timeline) {
    if (kind.undeletes() && timeline.has("_flawed")) {
      new Undeletes(db, timeline).flagAsFlawed();
    }
  }

  /** Whether something other than the time when they take effect makes two observations one. */
  boolean hasIdentity() {
    return kind.keepsEachLoad() || kind.timing() == SourceKind.Timing.STATED_OR_DELETED_AT;
  }

  /** Which observations have that identity. */
  String identified() {
    return "";
  }

  private String identity() {
    return Sql.list(
        "_stated_at",
        kind.pairsDeletions() || !db.dimension().history() ? "_kind" : FROM_A_ROW,
        Sql.when(kind.keepsEachLoad(), "_loaded_at"),
        "CASE WHEN NOT "
            + FROM_A_ROW
            + Sql.when(kind.keepsEachLoad(), " OR _loaded_at IS NULL")
            + " THEN _at END");
  }

  @Override
  public String strongestLast() {
    boolean deletionTimes = kind.timing() == SourceKind.Timing.STATED_OR_DELETED_AT;
    boolean softAtLoad = kind.timing() == SourceKind.Timing.SOFT_AT_LOAD;
    return Sql.list(
        // A row that has moved to the start of an adopted table's gap fills that gap.
        Sql.when(softAtLoad || kind.undeletes(), FROM_A_ROW),
        "_stated_at",
        Sql.when(deletionTimes, "_kind = 'deleted'"),
        db.ledger().order("", " NULLS FIRST"),
        Sql.when(!softAtLoad, "_run NULLS FIRST"),
        // An adopted table's gap has no run, and nor has an observation that a row stands for.
        Sql.when(hasIdentity() && !kind.softDeletes() && !kind.undeletes(), FROM_A_ROW),
        kind.softDeletes() ? "_kind = 'deleted'" : deletionLastInTypeOne());
  }

  @Override
  public String replaceable() {
    return String.valueOf(!hasIdentity());
  }

  @Override
  public boolean turnsAtRunTime() {
    return kind.timing() == SourceKind.Timing.SOFT_AT_RUN;
  }

  @Override
  public boolean movesObservations() {
    return kind.softDeletes() || kind.undeletes();
  }

  @Override
  public String isSameObservation() {
    return Sql.all(
        super.isSameObservation(),
        kind.timing() == SourceKind.Timing.SOFT_AT_LOAD || kind.undeletes()
            ? "(l._at = s._at OR s." + FROM_A_ROW + ")"
            : "l._at IS NOT DISTINCT FROM s._at",
        db.ledger().sameOrder("l", "s"));
  }

  @Override
  public String identityOfLosers() {
    return Sql.list(
        "_stated_at",
        super.identityOfLosers(),
        Sql.when(kind.pairsDeletions() || !db.dimension().history(), "_kind"));
  }

  @Override
  public Reach reach() {
    return kind.undeletes()
        ? Reach.EVERYTHING
        : db.dimension().inherits() ? Reach.LATER_TIMES : Reach.NEIGHBOURS;
  }
}
