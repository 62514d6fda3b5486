package org.pgscd.engine.plan.schema;

import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.upkeep.ValidatePlan;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Takes over the rows of a table that was written by someone else, or while it was not declared.
 */
record AdoptionPlan(DimensionSql db) {
  /**
   * Adopts the table's rows, and dates its last run.
   *
   * @param pinsEveryRow whether no row has been ours before
   */
  Step adopt(boolean pinsEveryRow) {
    Dimension dimension = db.dimension();
    boolean stampsByClock =
        dimension.history()
            && (!db.reading().dated() || db.reading().fullExtract())
            && dimension.periods().type() == TimeType.TIMESTAMP;
    String times =
        db.text(
            """
            SELECT count(*) AS _rows, max(b.at) FILTER (WHERE isfinite(b.at) AND b.at <= clock_timestamp())::timestamptz AS _latest,
                   max(b.at) FILTER (WHERE b.at > clock_timestamp() AND b.at < clock_timestamp() + interval '26 hours')::timestamptz AS _ahead
            FROM ${dimension} d, LATERAL (VALUES (${d.from}), (${d.end})) b (at) WHERE ${d.member}
              -- A placeholder starts at a fact's time, and not at a run's.
              AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._kind = 'placeholder' AND ${stands})
            """);
    Columns columns = new Columns("_rows bigint", "_latest timestamptz", "_ahead timestamptz");
    return Step.of(
        db.execute(
            "Its rows are taken as they stand.",
            "UPDATE scd._progress SET last_write = NULL WHERE dimension = ${label}"),
        // A retired row has no number.
        dimension.has(Service.VERSION)
            ? allowNull(dimension.column(Service.VERSION).name())
            : Step.NONE,
        pinsEveryRow
            ? new Adoption(db).ofKeys(RedeclarationPlan.ALL_KEYS, Origin.TABLE)
            : Step.NONE,
        db.let(
                "Find the latest time in the table.",
                "SELECT sum(_rows) > 0 AS @=filled, concat(max(_latest)) AS @=latest, concat(max(_ahead)::timestamp) AS @=ahead FROM (\n  ${times}) t")
            .with("times", db.location().rows(times, columns)),
        pinsEveryRow && stampsByClock ? checkZone() : Step.NONE,
        db.execute(
            "Take that for the time of its last run.",
            """
            UPDATE scd._progress
            SET filled = @filled, last_run_time = CASE WHEN last_run_time IS NULL${not dated? OR latest > last_run_time} THEN latest ELSE last_run_time END,
                horizon = CASE WHEN last_run_time IS NULL${not dated? OR latest > last_run_time} THEN latest ELSE horizon END
            FROM CAST(nullif(@latest, '') AS timestamptz) latest WHERE dimension = ${label}
            """));
  }

  /**
   * The old loader stamped its rows by the wall clock of its session, and runs must go on by the
   * same.
   */
  private Step checkZone() {
    String hint = "Declare as time_zone the zone that the old loader's sessions had.";
    Step refusal =
        db.raiseIf(
            "@ahead <> ''",
            SqlState.BAD_OPTION,
            "table " + db.options().label() + " has times that lie ahead in its time_zone",
            "format('Hours by which the latest is ahead of the clock in %s: %s.', current_setting('TimeZone'), ceil(extract(epoch FROM CAST(nullif(@ahead, '') AS timestamp) - clock_timestamp()::timestamp) / 3600))",
            hint);
    Step warning =
        db.raise(
                SqlState.WARNING,
                "the times in table " + db.options().label() + " may not be in its time_zone",
                """
                SELECT format('They have no zone, and are read in %s. This server or session is set to %s.', current_setting('TimeZone'), zone) AS detail
                FROM unnest(ARRAY[${callers}, current_setting('log_timezone')]) zone
                WHERE current_setting('TimeZone') = 'UTC' AND now() AT TIME ZONE zone <> now()::timestamp LIMIT 1
                """,
                "If the old loader worked in UTC, all is well. If not: " + hint)
            .with("callers", Sql.literal(db.options().callersZone()));
    // An effective_at may rightly lie ahead.
    return db.reading().dated() ? warning : Step.of(refusal, warning);
  }

  Step allowNull(String column) {
    return new Step.When(
        "EXISTS (SELECT FROM pg_attribute WHERE attrelid = %s AND attname = %s AND attnotnull)"
            .formatted(db.term("dimension oid"), Sql.literal(column)),
        db.execute(
                "Let the column be NULL.",
                "ALTER TABLE ${whole dimension} ALTER ${column} DROP NOT NULL")
            .with("column", Sql.name(column)));
  }

  Step refuseIfUnsound() {
    String problems = new ValidatePlan(db).problems(false);
    String kinds = "SELECT DISTINCT _problem FROM (\n" + problems + ") p";
    return db.raise(
            SqlState.WRONG_STATE,
            "the history in table " + db.options().label() + " is inconsistent",
            """
            SELECT detail || format(' Kinds: %s.', (SELECT string_agg(DISTINCT _problem, ', ') FROM (
              ${kinds}) k)) AS detail
            FROM (
              ${offenders}) o
            """,
            "Repair those rows, or set columns, max_valid_to and end_gap to match the table. The manual's page on adopting a table has queries for both.")
        .with("kinds", db.location().rows(kinds, new Columns("_problem text")))
        .with("offenders", db.firstKeys("Problems", problems));
  }
}
