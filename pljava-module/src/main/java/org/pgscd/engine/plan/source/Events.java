package org.pgscd.engine.plan.source;

import java.util.EnumSet;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * A source with effective_at: each row observes its key at that time, in whatever order rows come.
 */
sealed class Events extends Source permits DatedExtracts, ChangeLog, WholeHistory, Landings {
  static final String FOLLOWS = "source._at > last._at";

  Events(DimensionSql db) {
    super(db);
  }

  @Override
  Set<BadRow> badRows() {
    return badRows(BadRow.NULL_TIME, BadRow.TIE, BadRow.DELETION_TIE);
  }

  /** Some kinds, and those of any row that has a time. */
  final Set<BadRow> badRows(BadRow... own) {
    Set<BadRow> kinds = EnumSet.of(BadRow.FUTURE, own);
    if (db.options().onSameTime() == OnSameTime.ERROR) {
      kinds.add(BadRow.SAME_TIME);
    }
    return kinds;
  }

  @Override
  public boolean observesRowsAsTheyAre() {
    return !db.reading().findsMissing() && !db.reading().landed() && !isOrderedByText();
  }

  /** A row meets each entry of its identity, and is known only if it equals them all. */
  @Override
  Sieve sieve() {
    if (db.reading().ordered()) {
      return new Sieve(joinEntries(), compare.equal("entry"), "entry._kind IS NOT NULL", "");
    }
    String unrecorded = "NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is d})";
    return new Sieve(
        joinEntries() + "\n" + joinCurrentRow(unrecorded, "shown._from = source._at"),
        equalsEntryOrRow("true"),
        "entry._kind IS NOT NULL OR shown._from IS NOT NULL",
        "");
  }

  String joinEntries() {
    return join(
            db.ledger().allObservations(),
            "entry",
            "entry._at = source._at${ordered? AND ${same order}}")
        .toString();
  }

  /** The row "shown" counts if its key is unrecorded, and so has no other observation. */
  String equalsEntryOrRow(String unrecorded) {
    String row =
        db.text(
            "source._kind = 'live' AND shown._from = source._at${inherits? AND source._unstated IS NULL} AND ${source.attributes = shown.attributes}");
    boolean comparable = db.dimension().addedLater().isEmpty();
    return Sql.either(
        "entry._kind IS NULL",
        comparable ? Sql.all(unrecorded, row) : "false",
        compare.equal("entry"));
  }

  /**
   * Joins "last", and "known", which is the last observation of the row's identity. That may be one
   * that an adoption has overruled, so that the source's old row does not revert an edit by hand.
   */
  String lookups() {
    String stored = "(source._at > last._at) IS NOT TRUE";
    return String.join(
        "\n",
        news.last(),
        news.lastSent("known", stored, "_at = source._at AND ${same order}"),
        Sql.when(db.reading().ordered(), news.lastSent("replaced", stored, "_at = source._at")));
  }

  /** Whether a row follows its key's last observation, and has its time. */
  String hasLastTime() {
    return db.text("source._at = last._at${ordered? AND NOT ${last after source}}");
  }

  /** A live row cannot reopen a key that a deletion of the same run ends. */
  String repeatsKnown(Batch batch) {
    return Sql.any(
        compare.equal("known"),
        Sql.when(batch.pairsDeletions(), "source._paired AND known._kind <> 'live'"));
  }

  /** Applies on_same_time to the rows that meet a condition, and counts the other corrections. */
  void judge(Columns.Row row, CharSequence conflicts, String correctsEarlier) {
    OnSameTime rule = db.options().onSameTime();
    if (rule == OnSameTime.ERROR) {
      row.set(
          "_problem",
          "coalesce(source._problem, " + Sql.onlyIf(conflicts, BadRow.SAME_TIME.literal()) + ")");
    } else if (rule == OnSameTime.NEW_VERSION) {
      row.set("_renews", Sql.onlyIf(conflicts, "true"));
    }
    row.set("_corrects", Sql.any(correctsEarlier, Sql.when(rule == OnSameTime.CORRECT, conflicts)));
  }

  /** Whether a row replaces the tracked values of an observation that is not its key's last. */
  String correctsEarlier() {
    return Sql.all(
        db.text("source._at < last._at${ordered? AND NOT ${replaced after source}}"),
        compare.contradicts(db.reading().ordered() ? "replaced" : "known"));
  }

  @Override
  Template observe(Batch batch) {
    boolean ordered = db.reading().ordered();
    boolean renewsWithinRun = ordered && db.options().onSameTime() == OnSameTime.NEW_VERSION;
    String conflicts = Sql.all(hasLastTime(), compare.contradictsLast());
    // A deletion with a later time of its own is a change like any other.
    Template ends =
        db.sql(
            "source._kind <> 'live' AND shown._from IS NOT NULL AND (${has last time}${timed deletions? OR last._at BETWEEN source._at AND source._ends_at})");
    Columns.Row row = news.row(batch).set("_ends", ends.with("has last time", hasLastTime()));
    judge(row, renewsWithinRun ? renewsAmongLoads(conflicts) : conflicts, correctsEarlier());
    return ordered
        ? news.query(row, FOLLOWS, loads(), lookups(), Sql.any(repeatsKnown(batch), reloads()))
        : news.query(row, FOLLOWS, News.SORTED, lookups(), repeatsKnown(batch));
  }

  private Template loads() {
    return db.sql(
            """
            SELECT *, lag(_kind) OVER w IS NULL AS _first_load, ${differs} AS _differs FROM ${batch} WHERE _kind IS NOT NULL
            WINDOW w AS (PARTITION BY ${key}, _at, _problem ORDER BY _loaded_at NULLS FIRST, _kind DESC)
            """)
        .with("differs", Alias.BARE.differsFromPrevious(db.dimension().attributes(), "_kind"));
  }

  /**
   * An old row that is loaded again does not revert an edit, unless its run has changed it first.
   */
  private Template reloads() {
    return db.sql(
            "replaced._overruled IS NOT NULL AND source._kind = 'live' AND ${source after replaced} AND ${equal} AND (source._first_load OR NOT source._differs)")
        .with("equal", compare.equal("replaced"));
  }

  /** Of a run's loads of one time, each is set against the one before, as if it had come alone. */
  private Template renewsAmongLoads(String contradictsStored) {
    String loads =
        db.text(
            "(PARTITION BY ${source.key}, source._at, source._problem ORDER BY source._loaded_at NULLS FIRST, source._kind DESC)");
    return db.sql(
            """
            source._problem IS NULL AND ${follows} AND source._at = max(source._at) FILTER (WHERE source._problem IS NULL) OVER (PARTITION BY ${source.key} ORDER BY source._loaded_at NULLS FIRST, source._at)
            AND CASE WHEN lag(${follows}) OVER ${loads} THEN source._kind = 'live' AND lag(source._kind) OVER ${loads} = 'live' AND ${differs}
                     ELSE ${stored} END
            """)
        .with("follows", Sql.any("last._kind IS NULL OR source._at > last._at", hasLastTime()))
        .with("loads", loads)
        .with("differs", Sql.any(db.dimension().declaredAsTracked(), each -> changes(each, loads)))
        .with("stored", contradictsStored);
  }

  private String changes(Attribute attribute, String window) {
    String value = Comparisons.SOURCE.comparable(attribute);
    String unstated =
        db.ledger().isIn(attribute, "source._unstated || lag(source._unstated) OVER " + window);
    return Sql.all(
        "NOT " + Alias.notDistinct(attribute.column(), value, "lag(" + value + ") OVER " + window),
        Sql.when(db.dimension().inherits(), "NOT " + unstated));
  }
}
