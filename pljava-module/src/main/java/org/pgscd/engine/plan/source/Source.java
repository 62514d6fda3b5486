package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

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

  final DimensionSql db;
  final News news;

  Source(DimensionSql db) {
    this.db = db;
    news = new News(db);
  }

  public static Source of(DimensionSql db) {
    Reading reading = db.options().reading();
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
   *
   * @param joins joins a source row to what is stored
   * @param known whether that shows the row to be a repeat
   * @param competes whether a row that is not known may tie with one that incremental_by skips
   * @param otherKeys a query for more keys whose rows must be taken, or nothing
   */
  record Sieve(String joins, String known, String competes, String otherKeys) {}

  abstract Sieve sieve();

  /** The rows of a batch that are no repeats, as a {@link News#query}. */
  abstract Template observe(Batch batch);

  /** The ways in which its rows can be bad, besides those that any row can. */
  abstract Set<BadRow> badRows();

  /** The steps that fill a copy with observations, if they take more than one row at a time. */
  Optional<List<Step>> prepare(SourceRows rows, String table, WorkTable copy) {
    return Optional.empty();
  }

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
    return "";
  }

  /** Whether row d stands for a key that a run may end. */
  public String standing() {
    return db.term("d.current");
  }

  /** The steps that change the ledger before the news is recorded. */
  public List<Step> beforeRecording() {
    return List.of();
  }

  /** The same before a run is undone, whose keys a query gives. */
  public List<Step> beforeUndo(String keys) {
    return List.of();
  }

  /** Looks very wide rows up one by one, since two of them do not fit in an entry of a hash. */
  String join(Object rows, String alias, String... conditions) {
    return db.sql(
            db.dimension().attributes().size() > MAX_HASHED_COLUMNS
                ? "LEFT JOIN LATERAL (SELECT * FROM ${rows} ${alias} WHERE ${on} ${one key at a time}) ${alias} ON true"
                : "LEFT JOIN ${rows} ${alias} ON ${on}")
        .with("rows", rows)
        .with("alias", alias)
        .with("on", Sql.all(Sql.all(db.sameKey(alias, "source")), Sql.all(conditions)))
        .toString();
  }

  /** The rows d that meet a condition, with their values and their start. */
  Template rows(String condition) {
    return db.sql(
        "(SELECT ${d.carried}, ${d.from} AS _from FROM ${dimension} d WHERE " + condition + ")");
  }

  /** The absences of the keys of a query that a full extract lacks, if they are in its scopes. */
  Template absences(Columns batch, Object keys) {
    return db.sql(
            """
            SELECT ${absence} FROM (${keys}) stored
            WHERE NOT EXISTS (SELECT FROM source WHERE ${source is stored})
            """)
        .with(
            "absence",
            batch
                .row()
                .from("stored", db.columns(db.dimension().key()))
                .set("_kind", "'absent'")
                .set("_at", db.term("run_at")))
        .with("keys", keys);
  }

  /** The keys that a full extract should have. */
  String currentKeys() {
    return db.sql("SELECT ${d.key} FROM ${dimension} d WHERE ${d.current} AND ${in scope}")
        .with("in scope", inScope(Alias.D))
        .toString();
  }

  /** Whether a row is in one of the scopes that this run is an extract of. */
  String inScope(Alias row) {
    return !db.dimension().scoped()
        ? "true"
        : db.scope(row) + db.text(" IN (SELECT jsonb_array_elements(@scopes))");
  }
}
