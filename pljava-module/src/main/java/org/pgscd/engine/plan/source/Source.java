package org.pgscd.engine.plan.source;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.history.TimeRules;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * A kind of source: what its rows observe, and when. The merge asks it, stage by stage, and never
 * asks which kind it is. A new kind is a subclass, and a line in {@link #of}. If it times its rows
 * in a new way, it also needs a {@link SourceKind.Timing}, which decides the ledger's columns and
 * how {@link SourceRows} reads it.
 *
 * <p>In the SQL here, s is a source row, d a row of the dimension and l an entry of the ledger.
 */
public abstract sealed class Source implements TimeRules permits Snapshots, Events, ChangeLog {
  final DimensionSql db;

  Source(DimensionSql db) {
    this.db = db;
  }

  public static Source of(DimensionSql db) {
    if (db.options().reading().wholeHistory()) {
      return new WholeHistory(db);
    }
    boolean fullExtract = db.options().reading().fullExtract();
    return switch (db.kind().timing()) {
      case RUN, RUN_OR_DELETED_AT -> fullExtract ? new Extracts(db) : new Snapshots(db);
      case STATED, STATED_OR_DELETED_AT, SOFT_AT_RUN, SOFT_AT_LOAD ->
          fullExtract ? new DatedExtracts(db) : new Events(db);
      case STATED_IN_SEQUENCE -> new ChangeLog(db);
      case RUN_IN_SEQUENCE -> new UndatedChangeLog(db);
    };
  }

  // Reading.

  /**
   * The steps that fill a copy with observations, if they take more than one row at a time.
   *
   * @param table the source
   */
  public Optional<List<Step>> prepare(SourceRows rows, String table, WorkTable copy) {
    return Optional.empty();
  }

  /** The variable with the number of source rows that the run read. */
  public String rowsRead() {
    return "@rows_read";
  }

  // Comparing the source with what is stored.

  public abstract Comparison comparison();

  /** Whether row d is what the dimension says of its key at the run's time. */
  public String standing() {
    return db.term("d.current");
  }

  /** Whether its rows have times of their own. The others take the run's. */
  public boolean statesTimes() {
    return true;
  }

  /** Whether a key that the source lacks is ended or withdrawn. */
  public boolean endsMissingKeys() {
    return findsAbsences();
  }

  /** Whether it has {@link #absences}. */
  public boolean findsAbsences() {
    return false;
  }

  /**
   * The WITH queries that find the keys that the source lacks. They read "source" and "differing",
   * and have the names that {@link Absences#tables} lists.
   */
  public Optional<Template> absences(SourceRows rows) {
    return Optional.empty();
  }

  /** Adds to a batch what no source row shows. */
  public List<Step> afterComparing(WorkTable batch) {
    return List.of();
  }

  /** The columns that, with the key, make two rows of one run compete. */
  public List<String> competingBy(SourceRows rows) {
    return List.of("_at");
  }

  /** The rows of a query, less those that others of the same run make pointless. */
  public Template needed(Template rows) {
    return rows;
  }

  /** Whether every deletion is a change of its own, however many there are. */
  public boolean ordersDeletions() {
    return false;
  }

  // Appending.

  /** Whether this run's rows may be appended at all. */
  public String mayAppend() {
    return "true";
  }

  /** Whether row s, although it is later than its key's last entry l, may change the past. */
  public abstract String laterRowMayChangePast();

  // Deriving versions again.

  /** The ways in which its rows can be bad, besides those that any row can. */
  public abstract Set<BadRow> badRows();

  /** Marks the rows of the batch that only their key's history shows to be bad. */
  public List<Step> markBadRows(WorkTable batch, KeyHistories histories) {
    return List.of();
  }

  /** Turns the rows on the general route into observations. */
  public Observations observe(GeneralRows rows, KeyHistories histories) {
    return new Observations(List.of(), needed(rows.good()), "");
  }

  public Withdrawal withdrawal(KeyHistories histories) {
    return new RunWithdrawal(db, histories, false);
  }

  @Override
  public String isSameObservation() {
    return "l._stated_at = s._stated_at AND l._kind = s._kind";
  }

  @Override
  public String identityOfLosers() {
    return db.ledger().order("", "");
  }

  /** The start of a window over one key's observations that count. */
  String byKey(Pipeline timeline, String more) {
    return "PARTITION BY "
        + Sql.list(db.term("key"), Sql.when(timeline.has("_excluded"), "_excluded"), more);
  }

  /** Excludes the observations that meet a condition, for now or for good. */
  static Map<String, String> exclude(Pipeline timeline, String condition, String how) {
    String now = "CASE WHEN " + condition + " THEN '" + how + "' END";
    return Map.of(
        "_excluded", timeline.has("_excluded") ? "coalesce(_excluded, " + now + ")" : now);
  }

  /** Adds the stage in which each observation replaces those before it that have its identity. */
  void replaceByIdentity(Pipeline timeline, String identity, String replaceable) {
    Map<String, String> values =
        new HashMap<>(exclude(timeline, Sql.all("lead(true) OVER w", replaceable), "lost"));
    if (storesOnlyChanges()) {
      values.put("_replaces", "lag(true) OVER w IS NOT NULL");
    }
    timeline.stage(
        "identified",
        "Of two that are one observation, the later replaces the earlier.",
        values,
        byKey(timeline, identity)
            + " ORDER BY "
            + Sql.list(db.ledger().order("", " NULLS FIRST"), "_run NULLS FIRST"));
  }

  /** In type 1 a deletion comes after a live row of its time, whose values the key still shows. */
  String deletionLastInTypeOne() {
    return Sql.when(!db.dimension().history() && db.options().deletes(), "_kind = 'deleted'");
  }
}
