package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Fills an empty dimension straight from the source. Each attempt checks and writes in one
 * statement, so it judges one reading, and writes nothing unless every row is plain.
 */
record FirstLoad(DimensionSql terms, SourceRows intake, Writer writer) {
  /** From this many rows on, building indexes afterwards is faster than filling them. */
  private static final int MANY_ROWS = 20_000;

  List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    steps.add(
        new Step.Let(
            "Sample the source: is it large, and do its keys repeat?",
            terms.sql(
                """
            SELECT coalesce(sum(n), 0) = ${many} AS many, coalesce(max(n), 0) > 1 AS keys_repeat
            FROM (SELECT count(*) AS n
                  FROM (SELECT ${key} FROM (
                          ${observations}) s
                        LIMIT ${many}) sample
                  GROUP BY ${key}) k
            """,
                "many",
                String.valueOf(MANY_ROWS),
                "observations",
                intake.observations())));
    steps.add(
        new Step.When(
            terms.sql("@many"),
            new Step.Let(
                "Drop the indexes of the empty tables, where that loses nothing.",
                terms.sql(
                    "SELECT scd._suspend_indexes(${table}) || scd._suspend_indexes(${beside}) AS indexes",
                    "table",
                    Sql.literal(terms.term("dimension")),
                    "beside",
                    Sql.literal(terms.term("ledger"))))));
    steps.add(new Step.When(terms.sql("NOT @keys_repeat"), oneRowAKey()));
    Dimension dimension = terms.dimension();
    if (dimension.history()
        && dimension.options().dated()
        && dimension.observed().equals(dimension.withRole(Role.IGNORE))) {
      steps.add(new Step.When(terms.sql("NOT @loaded"), inLittleMemory(wholeHistories())));
    }
    steps.add(
        new Step.When(
            terms.sql("@many"), new Step.Run("Build the indexes.", terms.sql("@@indexes"))));
    return steps;
  }

  private List<Step> inLittleMemory(Step step) {
    return List.of(
        new Step.Let(
            "Wide rows sort faster in runs that fit the processor's cache.",
            """
            SELECT work_mem, set_config('work_mem', least(pg_size_bytes(work_mem) / 1024, 32768)::text, true) AS sort_mem
            FROM current_setting('work_mem') work_mem"""),
        step,
        new Step.Let(
            "Go back to the full work_mem.",
            terms.sql("SELECT set_config('work_mem', @work_mem, true) AS work_mem")));
  }

  private Step oneRowAKey() {
    return attempt(
        "Load one version a key, if each key has one live row.",
        terms.sql(
            """
            observation AS NOT MATERIALIZED (
              SELECT *, true AS _opens, ${start} AS _from FROM (
                ${observations}) s),
            verdict AS MATERIALIZED (
              SELECT n AS rows_read, n AS versions, n = (${keys}) AND flawed = 0 AS plain
              FROM (SELECT count(*) AS n, count(*) FILTER (WHERE _problem IS NOT NULL OR _kind <> 'live') AS flawed
                    FROM observation) o)
            """,
            "start",
            terms.firstStart("_at"),
            "observations",
            intake.observations(),
            "keys",
            terms.sql(
                terms.dimension().key().size() == 1
                    ? "SELECT count(DISTINCT ${key}) FROM observation"
                    : "SELECT count(*) FROM (SELECT DISTINCT ${key} FROM observation) k")),
        terms.sql(
            """
            SELECT *, _at AS _stated_at, NULL::${time} AS _to, 'C' AS _status, 1 AS _number
            FROM observation WHERE (SELECT plain FROM verdict)
            """),
        "SELECT * FROM observation WHERE (SELECT plain FROM verdict)");
  }

  /**
   * The tracked values travel as one record, since sorts and windows pay for each column of a row.
   * A materialized CTE is read in the order it was written, which spares the last window a sort.
   */
  private Step wholeHistories() {
    Dimension dimension = terms.dimension();
    List<String> packed = new ArrayList<>(List.of("true"));
    List<String> unpacked = new ArrayList<>(List.of("*"));
    List<Attribute> loose = new ArrayList<>(dimension.key());
    for (Attribute attribute : dimension.attributes()) {
      if (attribute.role() == Role.TRACK) {
        packed.add(Alias.BARE.comparable(attribute));
      }
      if (attribute.role() == Role.TRACK && attribute.column().equality() != null) {
        unpacked.add("(_tracked).f" + packed.size() + " AS " + Alias.BARE.value(attribute));
      } else {
        loose.add(attribute);
      }
    }
    String opened = "max(_at) FILTER (WHERE _opens) OVER w";
    return attempt(
        "Load whole histories in one sort, if every row is live and has a time of its own.",
        terms.sql(
            """
            observation AS MATERIALIZED (
              SELECT *, count(*) FILTER (WHERE _opens) OVER w AS _number,
                     CASE WHEN count(*) FILTER (WHERE _opens) OVER w = 1 THEN ${first start} ELSE ${start} END AS _from
              FROM (SELECT *, lag(_tracked) OVER w IS DISTINCT FROM _tracked AS _opens, ${previous slot} = ${slot} AS _crowded
                    FROM (SELECT ${loose}, _at, _loaded_at, _problem IS NOT NULL OR _kind <> 'live' AS _flawed,
                                 ROW(${packed}) AS _tracked
                          FROM (
                            ${observations}) s
                          OFFSET 0) s
                    WINDOW w AS (PARTITION BY ${key} ORDER BY _at ROWS CURRENT ROW)) s
              WINDOW w AS (PARTITION BY ${key} ORDER BY _at ROWS UNBOUNDED PRECEDING)),
            verdict AS MATERIALIZED (
              SELECT count(*) AS rows_read, count(*) FILTER (WHERE _opens) AS versions,
                     count(*) FILTER (WHERE _flawed OR _crowded) = 0 AS plain
              FROM observation)
            """,
            "loose",
            Alias.BARE.values(loose),
            "packed",
            Sql.list(packed),
            "slot",
            terms.slot("_at"),
            "previous slot",
            terms.slot("lag(_at) OVER w"),
            "start",
            terms.slot(opened),
            "first start",
            terms.firstStart(opened),
            "observations",
            intake.observations()),
        terms.sql(
            """
            SELECT _at AS _stated_at, ${to} AS _to, CASE WHEN _end IS NULL THEN 'C' ELSE 'H' END AS _status,
                   ${unpacked}
            FROM (SELECT *, CASE WHEN lead(_number) OVER w > 1 THEN lead(_from) OVER w END AS _end
                  FROM observation WHERE _opens AND (SELECT plain FROM verdict)
                  WINDOW w AS (ROWS CURRENT ROW)) s
            """,
            "to",
            terms.validTo("_from", "_end"),
            "unpacked",
            Sql.list(unpacked)),
        "SELECT *, 'live'::text AS _kind FROM observation WHERE (SELECT plain FROM verdict)");
  }

  private Step attempt(String comment, String judged, String versions, String entries) {
    return new Step.Let(
        comment,
        terms.sql(
            """
            WITH ${judged},
            versions AS (
              ${versions}),
            entries AS (
              ${entries})
            SELECT plain AS loaded, rows_read, CASE WHEN plain THEN versions ELSE 0 END AS inserted FROM verdict
            """,
            "judged",
            judged,
            "versions",
            writer.insertVersions(versions, terms.dimension().carried(), intake.timeType(), true),
            "entries",
            writer.insertEntries(entries, intake.keepsLoadedAt())));
  }
}
