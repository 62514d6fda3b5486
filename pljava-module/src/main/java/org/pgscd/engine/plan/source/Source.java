package org.pgscd.engine.plan.source;

import java.util.Set;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * A kind of source: which of its rows are news, and what else a run observes. A new kind is a
 * permitted subclass, and a line in {@link #of} that tests an option of {@link Reading}. It knows
 * no rule of history.
 *
 * <p>In the SQL here, "source" is a source row, "entry" is in the ledger, and d in the dimension.
 */
public abstract sealed class Source permits Snapshots, Events, UndatedChangeLog {
  /** Half of PostgreSQL's 1664 columns in a row of a query, less those that a merge adds. */
  private static final int MAX_HASHED_COLUMNS = 790;

  /** The keys whose current rows need not be what was last observed. */
  static final String MARKED_KEYS =
      "SELECT ${key} FROM ${ledger} WHERE _kind IN ('placeholder', 'patch')";

  final DimensionSql db;
  final News news;
  final Comparisons compare;

  Source(DimensionSql db) {
    this.db = db;
    news = new News(db);
    compare = new Comparisons(db);
  }

  public static Source of(DimensionSql db) {
    Reading reading = db.reading();
    if (reading.wholeHistory()) {
      return new WholeHistory(db);
    } else if (reading.landed()) {
      return new Landings(db);
    } else if (db.timing().sequenced()) {
      return reading.dated() ? new ChangeLog(db) : new UndatedChangeLog(db);
    } else if (reading.dated()) {
      return reading.fullExtract() ? new DatedExtracts(db) : new Events(db);
    }
    return reading.fullExtract() ? new Extracts(db) : new Snapshots(db);
  }

  /**
   * A quick test for the rows that say nothing new. It may miss some, and never errs the other way.
   * Its last two parts are templates.
   *
   * @param joins joins a source row to what is stored
   * @param known whether that shows the row to be a repeat
   * @param competes whether a row that is not known may tie with one that incremental_by skips
   * @param otherKeys a query for more keys whose rows must be taken, or nothing
   */
  record Sieve(String joins, CharSequence known, String competes, String otherKeys) {}

  abstract Sieve sieve();

  /** The rows of a batch that are no repeats, as a {@link News#query}. */
  abstract Template observe(Batch batch);

  /** The ways in which its rows can be bad, besides those that any row can. */
  abstract Set<BadRow> badRows();

  /**
   * Whether rows that are sound, and of which no two compete, are all that an empty ledger gets.
   */
  public boolean observesRowsAsTheyAre() {
    return false;
  }

  boolean isOrderedByText() {
    return db.ledger().order().stream()
        .anyMatch(column -> Capacity.related(column.baseType(), "text"));
  }

  /** The variable with the number of source rows that the run read. */
  public String rowsRead() {
    return "@rows_read";
  }

  /** Rows for the batch that say what the source lacks, or nothing. It may read "source". */
  String missing(Columns batch) {
    return Sql.when(db.reading().fullExtract(), absences(batch, currentKeys()));
  }

  /** Whether row d stands for a key that a run may end. */
  public CharSequence standing() {
    return db.term("d.current");
  }

  /** What changes the ledger before the news is recorded. */
  public Step beforeRecording() {
    return Step.NONE;
  }

  /** The same before a run is undone, whose keys are in the work table touched. */
  public Step beforeUndo() {
    return Step.NONE;
  }

  /** Looks very wide rows up one by one, since two of them do not fit in an entry of a hash. */
  Template join(Template rows, String alias, String condition) {
    return db.sql(
            db.dimension().attributes().size() > MAX_HASHED_COLUMNS
                ? "LEFT JOIN LATERAL (SELECT * FROM ${rows} ${alias} WHERE ${on} ${one key at a time}) ${alias} ON true"
                : "LEFT JOIN ${rows} ${alias} ON ${on}")
        .with("rows", rows)
        .with("alias", alias)
        .with("on", Sql.all(db.sameKey(alias, "source"), db.text(condition)));
  }

  /**
   * Joins the current row as "shown", if it meets two conditions: one on row d, and one of the
   * join.
   */
  String joinCurrentRow(String ofRow, String ofJoin) {
    String rows =
        "(SELECT ${d.carried}, ${d.from} AS _from FROM ${dimension} d WHERE %s)"
            .formatted(Sql.all("${d.current}", ofRow));
    return join(db.sql(rows), "shown", ofJoin).toString();
  }

  /** The absences of the keys of a query that a full extract lacks. */
  Template absences(Columns batch, String keys) {
    Columns.Row absence = batch.row().from("stored", new Columns(db.dimension().key()));
    return db.sql(
            """
            SELECT ${absence} FROM (${keys}) stored
            WHERE NOT EXISTS (SELECT FROM source WHERE ${source is stored})
            """)
        .with("absence", absence.set("_kind", "'absent'").set("_at", db.term("run_at")))
        .with("keys", db.text(keys));
  }

  /** The template of the keys that a full extract should have. */
  String currentKeys() {
    return "SELECT ${d.key} FROM ${dimension} d WHERE ${d.current} AND " + inScope("d");
  }

  /** The template of whether a row is in one of the scopes that this run is an extract of. */
  String inScope(String row) {
    return db.dimension().scoped()
        ? "${" + row + ".scope} IN (SELECT jsonb_array_elements(@scopes))"
        : "true";
  }
}
