package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.definition.Reading;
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
    Set<BadRow> kinds =
        EnumSet.of(BadRow.NULL_TIME, BadRow.FUTURE, BadRow.TIE, BadRow.DELETION_TIE);
    if (db.options().onSameTime() == OnSameTime.ERROR) {
      kinds.add(BadRow.SAME_TIME);
    }
    return kinds;
  }

  @Override
  public boolean observesRowsAsTheyAre() {
    return db.options().reading().onMissing() == Reading.OnMissing.KEEP && !isOrderedByText();
  }

  /** A row meets each entry of its identity, and is known only if it equals them all. */
  @Override
  Sieve sieve() {
    String entries = joinEntries();
    if (db.ledger().ordered()) {
      return new Sieve(
          entries, news.equal("entry", db.dimension().attributes()), "entry._kind IS NOT NULL", "");
    }
    Template unrecorded =
        rows("${d.current} AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is d})");
    return new Sieve(
        entries + "\n" + join(unrecorded, "shown", "shown._from = source._at"),
        equalsEntryOrRow("true"),
        "entry._kind IS NOT NULL OR shown._from IS NOT NULL",
        "");
  }

  String joinEntries() {
    return join(
        db.ledger().allObservations(),
        "entry",
        "entry._at = source._at",
        db.ledger().sameOrder("entry", "source"));
  }

  /** The row "shown" counts if its key is unrecorded, and so has no other observation. */
  String equalsEntryOrRow(String unrecorded) {
    Dimension dimension = db.dimension();
    return db.sql("CASE WHEN entry._kind IS NULL THEN ${row}\n     ELSE ${entry} END")
        .with(
            "row",
            !dimension.addedLater().isEmpty()
                ? "false"
                : Sql.all(
                    unrecorded,
                    "source._kind = 'live' AND shown._from = source._at",
                    Sql.when(dimension.inherits(), "source._unstated IS NULL"),
                    News.SOURCE.same(News.SHOWN, dimension.attributes())))
        .with("entry", news.equal("entry", dimension.attributes()))
        .toString();
  }

  /**
   * Joins "last", and "known", which is the last observation of the row's identity. That may be one
   * that an adoption has overruled, so that the source's old row does not revert an edit by hand.
   */
  String lookups() {
    String stored = "(source._at > last._at) IS NOT TRUE";
    return String.join(
        "\n",
        news.newest("last", "_overruled IS NULL"),
        news.lastSent("known", stored, Sql.all("_at = source._at", "${same order}")),
        Sql.when(db.ledger().ordered(), news.lastSent("replaced", stored, "_at = source._at")));
  }

  /** Whether a row follows its key's last observation, and has its time. */
  String hasLastTime() {
    return Sql.all(
        "source._at = last._at",
        Sql.when(db.ledger().ordered(), "NOT " + db.ledger().after("last", "source")));
  }

  /** A live row cannot reopen a key that a deletion of the same run ends. */
  String repeatsKnown(Batch batch) {
    return Sql.any(
        news.equal("known", db.dimension().attributes()),
        Sql.when(batch.pairsDeletions(), "source._paired AND known._kind <> 'live'"));
  }

  /** Applies on_same_time to the rows that meet a condition, and counts the other corrections. */
  Columns.Row judge(Columns.Row row, String conflicts, String correctsEarlier) {
    OnSameTime rule = db.options().onSameTime();
    if (rule == OnSameTime.ERROR) {
      row.set(
          "_problem",
          "coalesce(source._problem, CASE WHEN %s THEN %s END)"
              .formatted(conflicts, BadRow.SAME_TIME.literal()));
    } else if (rule == OnSameTime.NEW_VERSION) {
      row.set("_renews", "CASE WHEN " + conflicts + " THEN true END");
    }
    return row.set(
        "_corrects", Sql.any(correctsEarlier, Sql.when(rule == OnSameTime.CORRECT, conflicts)));
  }

  /** Whether a row replaces the tracked values of an observation that is not its key's last. */
  String correctsEarlier() {
    String replaced = db.ledger().ordered() ? "replaced" : "known";
    return Sql.all(
        "source._at < last._at",
        Sql.when(db.ledger().ordered(), "NOT " + db.ledger().after(replaced, "source")),
        news.contradicts(replaced));
  }

  /** A deletion with a later time of its own is a change like any other. */
  String endsKey() {
    return Sql.all(
        "source._kind <> 'live' AND shown._from IS NOT NULL",
        Sql.any(
            hasLastTime(),
            Sql.when(
                db.timing().timedDeletions(), "last._at BETWEEN source._at AND source._ends_at")));
  }

  @Override
  Template observe(Batch batch) {
    boolean renewsWithinRun =
        db.options().onSameTime() == OnSameTime.NEW_VERSION && db.ledger().ordered();
    String conflicts = Sql.all(hasLastTime(), news.contradictsLast());
    Columns.Row row = news.row(batch).set("_ends", endsKey());
    judge(row, renewsWithinRun ? renewsAmongLoads(conflicts) : conflicts, correctsEarlier());
    if (!db.ledger().ordered()) {
      return news.query(row, FOLLOWS, news.sorted(batch, ""), lookups(), repeatsKnown(batch));
    }
    // An old row that is loaded again does not revert an edit, unless its run has changed it first.
    String reloads =
        Sql.all(
            "replaced._overruled IS NOT NULL AND source._kind = 'live'",
            db.ledger().after("source", "replaced"),
            news.equal("replaced", db.dimension().attributes()),
            "(source._first_load OR NOT source._differs)");
    Template loads =
        db.sql(
                """
                SELECT *, lag(_kind) OVER w IS NULL AS _first_load, ${differs} AS _differs FROM ${batch} WHERE _kind IS NOT NULL
                WINDOW w AS (PARTITION BY ${key}, _at, _problem ORDER BY _loaded_at NULLS FIRST, _kind DESC)
                """)
            .with("differs", Alias.BARE.differsFromPrevious(db.dimension().attributes(), "_kind"))
            .with("batch", batch.table());
    return news.query(row, FOLLOWS, loads, lookups(), Sql.any(repeatsKnown(batch), reloads));
  }

  /** Of a run's loads of one time, each is set against the one before, as if it had come alone. */
  private String renewsAmongLoads(String contradictsStored) {
    String loads =
        db.text(
            "(PARTITION BY ${source.key}, source._at, source._problem ORDER BY source._loaded_at NULLS FIRST, source._kind DESC)");
    List<String> differences = new ArrayList<>();
    for (Attribute attribute : db.dimension().declaredAsTracked()) {
      String value = News.SOURCE.comparable(attribute);
      String differs =
          "NOT " + Alias.notDistinct(attribute.column(), value, "lag(" + value + ") OVER " + loads);
      String unstated = "source._unstated || lag(source._unstated) OVER " + loads;
      differences.add(
          Sql.all(
              differs,
              Sql.when(db.dimension().inherits(), "NOT " + db.ledger().isIn(attribute, unstated))));
    }
    String follows = Sql.any("last._kind IS NULL OR source._at > last._at", hasLastTime());
    return db.sql(
            """
            source._problem IS NULL AND ${follows} AND source._at = max(source._at) FILTER (WHERE source._problem IS NULL) OVER (PARTITION BY ${source.key} ORDER BY source._loaded_at NULLS FIRST, source._at)
            AND CASE WHEN lag(${follows}) OVER ${loads} THEN source._kind = 'live' AND lag(source._kind) OVER ${loads} = 'live' AND ${differs}
                     ELSE ${stored} END
            """)
        .with("follows", follows)
        .with("loads", loads)
        .with("differs", Sql.any(differences))
        .with("stored", contradictsStored)
        .toString();
  }
}
