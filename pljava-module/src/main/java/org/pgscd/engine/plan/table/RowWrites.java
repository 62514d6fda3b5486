package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The one writer of a dimension's rows, which journals each write. It takes queries that have the
 * {@link #columns}, and needs the variables that {@link #begin} sets.
 */
public record RowWrites(DimensionSql db) {
  /** The counters that a write adds to. */
  public static final String COUNTERS = "0 AS added, 0 AS written, 0 AS removed";

  /** A row to be written. */
  public Columns columns() {
    return db.columns(db.dimension().carried())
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
    db.dimension()
        .carried()
        .forEach(attribute -> row.set(Alias.BARE.value(attribute), Alias.D.value(attribute)));
    return row;
  }

  /** For a write that is not a merge. */
  public Step begin() {
    return db.let(
        "Number this write, and note its time.",
        "SELECT nextval('scd._run_id') AS run, run_time, journaled, triggers, first_run, first_at, "
            + COUNTERS
            + " FROM scd._begin_change(${label})");
  }

  public Step end(String operation) {
    return new Step.Run(
        "Note that it is in the journal.",
        db.text(
            "SELECT scd._end_change(${label}, @run, '"
                + operation
                + "', @run_time, @@added + @@written > 0)"));
  }

  /**
   * Adds rows, of which only some columns have values.
   *
   * @param timeType how the time in an md5 surrogate is printed
   * @param intoEmpty a condition under which the dimension has no surrogate that could be repeated
   */
  public Step insert(
      String comment, Object rows, List<Attribute> columns, String timeType, String intoEmpty) {
    Map<String, String> values = new RowValues(db).inserted(columns, timeType, intoEmpty);
    ShardSurrogates surrogates = new ShardSurrogates(db);
    if (surrogates.apply()) {
      values.put(db.dimension().column(Service.SURROGATE).name(), surrogates.next());
    }
    Step insert =
        db.run(
            comment,
            db.sql(
                    """
                    WITH added AS (
                      ${insert}
                      RETURNING ${d.key}, ${row} AS _row)
                    ${journal}
                    """)
                .with("insert", insertion(rows + db.text(" ORDER BY ${key}, _from"), values, ""))
                .with("row", db.journal().row())
                .with("journal", db.journal().inserted("added s")),
            "added");
    return surrogates.apply() ? surrogates.around(insert) : insert;
  }

  /** The same with no record, for a first load. */
  public Template unjournaled(Object rows, List<Attribute> columns, String timeType) {
    return insertion(rows, new RowValues(db).inserted(columns, timeType, "true"), "");
  }

  /**
   * Adds one row, whose given columns are SQL by name, and which may override a generated
   * surrogate.
   */
  public Template given(Object row, Map<String, String> given, List<Attribute> columns) {
    Map<String, String> values = new RowValues(db).inserted(columns, db.term("time"), "true");
    values.putAll(given);
    return insertion(row, values, " OVERRIDING SYSTEM VALUE");
  }

  private Template insertion(Object rows, Map<String, String> values, String overriding) {
    return db.sql(
            """
            INSERT INTO ${dimension} AS d (${columns})${overriding}
            SELECT ${values}
            FROM (${rows}) s
            """)
        .with("columns", Sql.list(values.keySet().stream().map(Sql::name).toList()))
        .with("overriding", overriding)
        .with("values", Sql.list(new ArrayList<>(values.values())))
        .with("rows", rows);
  }

  /** Gives rows their periods, and those of some attributes' values that differ. */
  public Step update(String comment, Object rows, List<Attribute> revalued, boolean movesStarts) {
    List<String> assignments = new ArrayList<>();
    new RowValues(db)
        .updated(revalued)
        .forEach((name, value) -> assignments.add(Sql.name(name) + " = " + value));
    return db.run(
        comment,
        db.sql(
                """
                WITH written AS (
                  ${rows} ORDER BY _address),
                ${following}
                journaled AS (
                  ${journal})
                UPDATE ${dimension} d
                SET ${assignments}
                FROM written s WHERE ${d is addressed}
                """)
            .with("rows", rows)
            .with("following", movesStarts ? db.journal().following() : "")
            .with(
                "journal", db.journal().updating(new RowValues(db).changing(revalued, movesStarts)))
            .with("assignments", Sql.list(assignments)),
        "written");
  }

  /** Gives rows their first periods and hashes. That is no run, so it has no record. */
  public Template setPeriods(Object rows) {
    Dimension dimension = db.dimension();
    Map<String, String> values = new ServiceValues(db).ofPeriod();
    if (dimension.has(Service.RUN_ID)) {
      values.remove(dimension.column(Service.RUN_ID).name());
    }
    if (dimension.has(Service.HASH)) {
      values.put(dimension.column(Service.HASH).name(), new ServiceValues(db).hash(Alias.D::value));
    }
    return db.sql(
            "UPDATE ${dimension} d SET ${assignments} FROM (${rows}) s WHERE ${d is addressed}")
        .with(
            "assignments",
            Sql.list(
                values.entrySet().stream()
                    .map(value -> Sql.name(value.getKey()) + " = " + value.getValue())
                    .toList()))
        .with("rows", rows);
  }

  /** Needs the variable updated, with the number of rows that were to be. */
  public Step refuseIfOvertaken() {
    return db.raiseIf(
        "@@written <> @@updated",
        SqlState.CONCURRENT_WRITE,
        "rows of " + db.named() + " changed during the merge",
        "format('Only %s of %s rows could be updated.', @@written, @@updated)",
        "Merge again. If this repeats, look for another writer, or a trigger that skips updates.");
  }

  /** Whether an update can change anything. A type 1 table may be all key. */
  public boolean canUpdate(List<Attribute> revalued) {
    return !new RowValues(db).updated(revalued).isEmpty();
  }

  public Step delete(String comment, Object rows) {
    return db.run(
        comment,
        db.sql(
                """
                WITH written AS (
                  ${rows}),
                ${parting}
                journaled AS (
                  ${journal})
                DELETE FROM ${dimension} d USING written s WHERE ${d is addressed}
                """)
            .with("rows", rows)
            .with("parting", db.journal().parting())
            .with("journal", db.journal().deleting()),
        "removed");
  }

  /**
   * Inserts the rows that the run undone deleted, as they were. The variables restored and
   * stored_columns name all of their columns.
   */
  public Step restore() {
    Dimension dimension = db.dimension();
    return db.run(
        "Put its rows back, with their surrogate keys.",
        db.sql(
                """
                WITH added AS (
                  INSERT INTO ${dimension} AS d (@@stored_columns) OVERRIDING SYSTEM VALUE
                  SELECT @@stored_columns
                  FROM (SELECT @@restored FROM (SELECT _old${run} AS _old FROM ${journal} WHERE _run = @undone AND _action = 'd') j
                        LEFT JOIN ${dimension} d ON false) s
                  RETURNING ${d.key}, ${row} AS _row)
                ${record}
                """)
            .with(
                "run",
                dimension.has(Service.RUN_ID)
                    ? " || jsonb_build_object("
                        + Sql.literal(dimension.column(Service.RUN_ID).name())
                        + db.text(", @run::text)")
                    : "")
            .with("row", db.journal().row())
            .with("record", db.journal().inserted("added s")),
        "added");
  }
}
