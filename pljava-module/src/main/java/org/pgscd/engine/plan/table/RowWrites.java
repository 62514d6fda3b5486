package org.pgscd.engine.plan.table;

import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The one writer of a dimension's rows, which journals each write. It takes templates of queries
 * that have the {@link #columns}, and needs the variables that {@link #begin} sets.
 */
public record RowWrites(DimensionSql db) {
  /** What a write counts: first the rows that it touches, and then what it reports. */
  public static final String COUNTERS =
      "0 AS @=added, 0 AS @=written, 0 AS @=removed, 0 AS @=inserted, 0 AS @=updated, 0 AS @=deleted, 0 AS @=rejected";

  /** A row to be written. */
  public Columns columns() {
    return new Columns(db.dimension().carried())
        .add("_table", "oid") // with _address, the row that is there, if any
        .add("_address", "tid")
        .add("_from", db.term("time"))
        .add("_to", db.term("time")) // NULL if it is open
        .add("_status", "text")
        .add("_number", "bigint")
        .add("_stated_at", db.term("time")); // when its first observation took effect
  }

  /** Row d as it is, with the {@link #columns}. */
  public Columns.Row row() {
    Columns.Row row = columns().row().set("_table", "d.tableoid").set("_address", "d.ctid");
    List.of("from", "to", "status", "number")
        .forEach(part -> row.set("_" + part, db.term("d." + part)));
    return row.setEach(db.dimension().carried(), Alias.D::value);
  }

  /** For a write that is not a merge. */
  public Step begin() {
    return db.let(
            "Number this write, and note its time.",
            "SELECT nextval('scd._run_id') AS @=run, @=run_time, @=journaled, @=triggers, @=first_run, @=first_at, ${counters} FROM scd._begin_change(${label})")
        .with("counters", db.text(COUNTERS));
  }

  public Step end(String operation) {
    return db.execute(
            "Note that it is in the journal.",
            "SELECT scd._end_change(${label}, @run, '${operation}', @run_time, @@added + @@written > 0)")
        .with("operation", operation);
  }

  /**
   * Adds rows, of which only some columns have values.
   *
   * @param timeType how the time in an md5 surrogate is printed
   * @param intoEmpty a condition under which the dimension has no surrogate that could be repeated
   */
  public Step insert(
      String comment, String rows, List<Attribute> columns, String timeType, String intoEmpty) {
    Map<String, String> values = new RowValues(db).inserted(columns, timeType, intoEmpty);
    ShardSurrogates surrogates = new ShardSurrogates(db);
    if (surrogates.apply()) {
      values.put(db.dimension().column(Service.SURROGATE).name(), surrogates.next());
    }
    Step insert =
        db.run(
                comment,
                "added",
                """
                WITH added AS (
                  ${insert}
                  RETURNING ${d.key}, ${d.row} AS _row)
                ${record}
                """)
            .with("insert", insertion(db.text(rows + " ORDER BY ${key}, _from"), values, ""))
            .with("record", db.journal().inserted("added s"));
    return surrogates.apply() ? surrogates.around(insert) : insert;
  }

  /** The same with no record, for a first load. */
  public Template unjournaled(String rows, String timeType) {
    return insertion(
        db.text(rows), new RowValues(db).inserted(db.dimension().carried(), timeType, "true"), "");
  }

  /**
   * Adds one row, whose given columns are SQL by name, and which may override a generated
   * surrogate.
   */
  Template given(Template row, Map<String, String> given, List<Attribute> columns) {
    Map<String, String> values = new RowValues(db).inserted(columns, db.term("time"), "true");
    values.putAll(given);
    return insertion(row, values, " OVERRIDING SYSTEM VALUE");
  }

  private Template insertion(CharSequence rows, Map<String, String> values, String overriding) {
    return db.sql(
            """
            INSERT INTO ${dimension} AS d (${columns})${overriding}
            SELECT ${values}
            FROM (${rows}) s
            """)
        .with("columns", Sql.list(values.keySet(), Sql::name))
        .with("overriding", overriding)
        .with("values", Sql.list(values.values()))
        .with("rows", rows);
  }

  /** Gives rows their periods, and those of some attributes' values that differ. */
  public Step update(
      String comment, CharSequence rows, List<Attribute> revalued, boolean movesStarts) {
    return db.run(
            comment,
            "written",
            """
            WITH written AS (
              ${rows} ORDER BY _address),
            ${following}
            journaled AS (
              ${record})
            UPDATE ${dimension} d
            SET ${assignments}
            FROM written s WHERE ${d.is addressed}
            """)
        .with("rows", db.sql(rows))
        .with("following", movesStarts ? db.journal().following() : "")
        .with("record", db.journal().updating(new RowValues(db).changing(revalued, movesStarts)))
        .with("assignments", assignments(new RowValues(db).updated(revalued)));
  }

  private static String assignments(Map<String, String> values) {
    return Sql.list(values.keySet(), name -> Sql.name(name) + " = " + values.get(name));
  }

  /** Gives rows their first periods and hashes. That is no run, so it has no record. */
  public Step setPeriods(String comment, Template rows) {
    Dimension dimension = db.dimension();
    Map<String, String> values = new ServiceValues(db).ofPeriod();
    if (dimension.has(Service.RUN_ID)) {
      values.remove(dimension.column(Service.RUN_ID).name());
    }
    new ServiceValues(db).put(values, Service.HASH, new ServiceValues(db).hash(Alias.D::value));
    return db.run(
            comment,
            "UPDATE ${dimension} d SET ${assignments} FROM (${rows}) s WHERE ${d.is addressed}")
        .with("assignments", assignments(values))
        .with("rows", rows);
  }

  /** Whether an update can change anything. A type 1 table may be all key. */
  public boolean canUpdate(List<Attribute> revalued) {
    return !new RowValues(db).updated(revalued).isEmpty();
  }

  public Step delete(String comment, String rows) {
    return db.run(
            comment,
            "removed",
            """
            WITH written AS (
              ${rows}),
            ${parting}
            journaled AS (
              ${record})
            DELETE FROM ${dimension} d USING written s WHERE ${d.is addressed}
            """)
        .with("rows", db.text(rows))
        .with("parting", db.journal().parting())
        .with("record", db.journal().deleting());
  }

  /**
   * Inserts the rows that the run undone deleted, as they were. The variables restored and
   * stored_columns name all of their columns.
   */
  public Step restore() {
    String runId = db.dimension().declaration().service().get(Service.RUN_ID);
    return db.run(
            "Put its rows back, with their surrogate keys.",
            "added",
            """
            WITH added AS (
              INSERT INTO ${dimension} AS d (@@stored_columns) OVERRIDING SYSTEM VALUE
              SELECT @@stored_columns
              FROM (SELECT @@restored FROM (SELECT _old${has run_id? || jsonb_build_object(${run_id}, @run::text)} AS _old FROM ${journal} WHERE _run = @undone AND _action = 'd') j
                    LEFT JOIN ${dimension} d ON false) s
              RETURNING ${d.key}, ${d.row} AS _row)
            ${record}
            """)
        .with("has run_id", runId != null)
        .with("run_id", Sql.literal(runId))
        .with("record", db.journal().inserted("added s"));
  }
}
