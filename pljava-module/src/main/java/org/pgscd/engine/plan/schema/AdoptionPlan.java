package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.merge.RunClock;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.plan.upkeep.ValidatePlan;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Takes over the rows of a table that was written by someone else, or while it was not declared.
 */
public final class AdoptionPlan {
  private final DimensionSql terms;
  private final Dimension dimension;

  public AdoptionPlan(Dimension dimension) {
    this.dimension = dimension;
    terms = new DimensionSql(dimension);
  }

  /**
   * Records the table's gaps as deletions, refuses if it is unsound, and dates its last run.
   *
   * @param pinsEveryRow whether no row has been ours before
   */
  public List<Step> adopt(boolean pinsEveryRow) {
    List<Step> steps = new ArrayList<>();
    if (dimension.history()) {
      steps.add(recordDeletions());
    }
    steps.add(refuseIfUnsound());
    if (dimension.has(Service.VERSION)) {
      // A retired row has no number.
      steps.add(allowNull(dimension.column(Service.VERSION).name()));
    }
    if (!dimension.history() && pinsEveryRow) {
      dimension.attributes().stream()
          .filter(
              attribute ->
                  attribute.carried().source().equalsIgnoreCase(dimension.options().effectiveAt()))
          .forEach(time -> steps.add(dateRows(time)));
    }
    if (dimension.history() && pinsEveryRow) {
      steps.add(
          new Step.Run(
              "Pin each row, so that it stays a version of its own.",
              terms.sql(
                  "INSERT INTO ${ledger} (${key}, _at, _kind)\nSELECT ${d.key}, ${d.from}, 'pin' FROM ${dimension} d WHERE ${d.version}")));
    }
    steps.add(
        new Step.Run(
            "Take the latest time in the table for that of its last run.",
            terms.sql(
                """
            UPDATE scd._progress
            SET filled = true,
                last_run_time = CASE WHEN ${outdated} THEN latest ELSE last_run_time END,
                horizon = CASE WHEN ${outdated} THEN latest ELSE horizon END
            FROM (SELECT max(boundary.at)::timestamptz AS latest
                  FROM ${dimension} d, LATERAL (VALUES (${d.from}), (${end})) boundary (at)
                  WHERE isfinite(boundary.at) AND boundary.at <= clock_timestamp()) t
            WHERE dimension = ${label}
            """,
                "outdated",
                "last_run_time IS NULL"
                    + Sql.when(!dimension.options().dated(), " OR latest > last_run_time"),
                "end",
                dimension.history() ? terms.end() : "NULL")));
    return steps;
  }

  /** A type 1 row that shows its effective_at must not be overwritten by an older one. */
  private Step dateRows(Attribute time) {
    return new Step.Run(
        "Date each current row by its own effective_at.",
        new Writer(terms)
            .insertEntries(
                terms.sql(
                    """
                SELECT ${values}, ${at}::${time} AS _at, 'live' AS _kind, ${d.from} AS _from, true AS _opens
                FROM ${dimension} d WHERE ${d.current} AND isfinite(${at})
                """,
                    "values",
                    Alias.D.selected(dimension.carried()),
                    "at",
                    Alias.D.value(time)),
                false));
  }

  Step allowNull(String column) {
    return new Step.When(
        terms.sql(
            """
            EXISTS (SELECT FROM pg_attribute WHERE attrelid = ${table}::regclass AND attname = ${column} AND attnotnull)
            """,
            "table",
            Sql.literal(terms.term("dimension")),
            "column",
            Sql.literal(column)),
        new Step.Run(
            "Let the column be NULL.",
            terms.sql(
                "ALTER TABLE ${dimension} ALTER ${column} DROP NOT NULL",
                "column",
                Sql.name(column))));
  }

  private Step recordDeletions() {
    return new Step.Run(
        "Count gaps and tombstones as deletions.",
        terms.sql(
            """
            INSERT INTO ${ledger} (${key}, _at, _kind)
            SELECT DISTINCT ${key}, _at, 'absent'
            FROM (SELECT *, CASE WHEN _tombstone THEN _from ELSE _end END AS _at
                  FROM (
                    ${periods}) s
                  WHERE NOT _retired AND (_tombstone OR NOT _followed)) s
            WHERE num_nulls(${key}, _at) = 0
              AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind ${is deletion} AND ${slot} = s._at)
            """,
            "periods",
            ValidatePlan.periods(terms),
            "slot",
            terms.slot("l._at")));
  }

  public Step refuseIfUnsound() {
    return new Step.Raise(
        SqlState.WRONG_STATE,
        "the history in table " + dimension.options().label() + " is unsound",
        terms.sql(
            """
            WITH problem AS MATERIALIZED (
              ${problems})
            SELECT detail || format(' Kinds: %s.', (SELECT string_agg(DISTINCT problem, ', ') FROM problem)) AS detail
            FROM (
              ${offenders}) o
            """,
            "problems",
            ValidatePlan.problems(terms),
            "offenders",
            terms.offenders("Problems", "SELECT * FROM problem")),
        "Mend those rows, or set columns, max_valid_to and end_gap to match the table. The manual's page on adopting a table has queries for both.");
  }

  /** The index that finds a key's rows and refuses a second current one. */
  public Step index(String name) {
    return new Step.Run(
        "Index the key.",
        terms.sql(
            "CREATE UNIQUE INDEX ${name} ON ${dimension} (${columns})",
            "name",
            Sql.name(name),
            "columns",
            Sql.list(
                Sql.list(dimension.key().stream().map(part -> Sql.name(part.name())).toList()),
                Sql.when(dimension.history(), "(" + terms.indexedCurrent("") + ")"))));
  }

  /** For surrogate keys that a merge makes itself, and so must look up. */
  public List<Step> surrogateIndex() {
    if (!dimension.has(Service.SURROGATE) || dimension.column(Service.SURROGATE).hasDefault()) {
      return List.of();
    }
    return List.of(
        new Step.When(
            terms.sql(
                """
            NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
                        WHERE indrelid = ${table}::regclass AND attname = ${column} AND indpred IS NULL)
            """,
                "table",
                Sql.literal(terms.term("dimension")),
                "column",
                Sql.literal(dimension.column(Service.SURROGATE).name())),
            new Step.Run(
                "Index the surrogate key.",
                terms.sql(
                    "CREATE INDEX ON ${dimension} (${column})",
                    "column",
                    terms.column("", Service.SURROGATE)))));
  }

  public Step forgetRuns() {
    return new RunClock(terms).forgetRuns();
  }
}
