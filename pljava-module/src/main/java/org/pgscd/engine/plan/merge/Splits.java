package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * The common late row, handled without sorting its key's history: the key's one row in the batch
 * falls inside a version with other values, and nothing else about the key is out of the ordinary.
 * The version ends there, and resumes at its next observation if it has one.
 */
record Splits(DimensionSql terms, SourceRows intake, Writer writer) {

  /** Whether the declaration is plain enough: every attribute tracked, and times kept whole. */
  boolean apply() {
    Options options = terms.options();
    return options.history()
        && options.dated()
        && !options.closesMissing()
        && !terms.coarse()
        && terms.dimension().observed().isEmpty();
  }

  List<Step> steps() {
    return List.of(
        find(),
        new Step.Let(
            "Count them.",
            terms.sql(
                """
                SELECT @inserted::bigint + count(*) FILTER (WHERE _covers) + count(_resumes) FILTER (WHERE _covers) AS inserted,
                       @updated::bigint + count(*) AS updated, count(*) > 0 AS splits,
                       count(*) FILTER (WHERE _covers) < (SELECT count(*) FROM pg_temp._scd_batch WHERE _route = 'general') AS general
                FROM pg_temp._scd_split
                """)),
        new Step.When(
            terms.sql("@splits AND NOT @dry_run"),
            updateRows(),
            insertVersions(),
            moveEntries(),
            insertEntries()),
        new Step.When(
            terms.sql("@splits AND @general"),
            new Step.Run(
                "Take their keys off the general route.",
                "UPDATE pg_temp._scd_batch SET _route = 'split' WHERE _key IN (SELECT _key FROM pg_temp._scd_split)")),
        new Step.Run("Clean up.", "DROP TABLE pg_temp._scd_split"));
  }

  private Step find() {
    Dimension dimension = terms.dimension();
    return new Step.Run(
        "Find the late rows that simply split a version, and the rows from that version on.",
        terms.sql(
            """
            CREATE TEMP TABLE _scd_split AS
            SELECT *
            FROM (SELECT *, _from < _at AS _covers,
                         CASE WHEN _next_repeat < first_value(coalesce(_end, 'infinity')) OVER w THEN _next_repeat END AS _resumes,
                         bool_and(_is_version) OVER w AND first_value(_from < _at AND NOT _equal) OVER w AS _plain,
                         nth_value(_equal, 2) OVER w AS _equals_next
                  FROM (SELECT s._key, s._at, l._next_repeat, d.*
                        FROM pg_temp._scd_batch s,
                        LATERAL (SELECT min(l._at) FILTER (WHERE l._at > s._at AND NOT l._opens) AS _next_repeat FROM ${ledger} l
                                 WHERE ${l is s}
                                 HAVING bool_or(l._at = s._at OR l._stated_at IS NOT NULL
                                                OR l._opens IS NULL AND l._kind NOT ${is deletion}
                                                OR l._opens AND l._at > s._at AND l._version_from <= s._at) IS NOT TRUE) l,
                        LATERAL (SELECT d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from,
                                        ${end} AS _end,
                                        ${d.status} AS _status, ${d.number} AS _number, ${d.version} AS _is_version,
                                        ${equal} AS _equal,
                                        ${values}
                                 FROM ${dimension} d WHERE ${d is s} OFFSET 0) d
                        WHERE s._route = 'general' AND s._alone AND s._kind = 'live' AND s._problem IS NULL
                          AND (d._end IS NULL OR d._end > s._at OR NOT d._is_version)) r
                  WINDOW w AS (PARTITION BY _key ORDER BY _from ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) r
            WHERE _plain AND (_resumes IS NOT NULL OR _equals_next IS NOT TRUE)${renumbers}
            """,
            "end",
            terms.end(),
            "equal",
            Alias.S.same(Alias.D, dimension.shared()),
            "values",
            Alias.D.selected(dimension.carried()),
            "renumbers",
            Sql.when(!dimension.has(Service.VERSION), " AND _covers")));
  }

  private Step updateRows() {
    String end = "CASE WHEN s._covers THEN s._at ELSE s._end END";
    Map<String, String> values =
        writer.period(
            terms.term("d.from"),
            terms.validTo("s._from", end),
            "CASE WHEN s._covers THEN 'H' ELSE s._status END",
            "s._number + CASE WHEN s._covers THEN 0 WHEN s._resumes IS NULL THEN 1 ELSE 2 END");
    return writer.update(
        "End the versions that are split, and renumber those after them.",
        values,
        "pg_temp._scd_split",
        "true");
  }

  private Step insertVersions() {
    List<Attribute> carried = terms.dimension().carried();
    return new Step.Run(
        "Add the late versions, and those that resume.",
        writer.insertVersions(
            terms.sql(
                """
                SELECT s._at AS _stated_at, s._at AS _from, ${late to} AS _to,
                       CASE WHEN r._resumes IS NULL THEN r._status ELSE 'H' END AS _status, r._number + 1 AS _number,
                       ${s.values}
                FROM pg_temp._scd_split r JOIN pg_temp._scd_batch s USING (_key) WHERE r._covers
                UNION ALL
                SELECT _resumes, _resumes, ${resumed to}, _status, _number + 2,
                       ${s.values}
                FROM pg_temp._scd_split s WHERE _covers AND _resumes IS NOT NULL
                """,
                "late to",
                terms.validTo("s._at", "coalesce(r._resumes, r._end)"),
                "resumed to",
                terms.validTo("_resumes", "_end"),
                "s.values",
                Alias.S.values(carried)),
            carried,
            intake.timeType(),
            false));
  }

  private Step moveEntries() {
    return new Step.Run(
        "Hand the later observations of a split version to the part that resumes.",
        terms.sql(
            """
            WITH entry AS MATERIALIZED (
              SELECT l.*, s._resumes FROM pg_temp._scd_split s,
              LATERAL (SELECT ctid AS _address, l._at = s._resumes${unloaded} AS _implied FROM ${ledger} l
                       WHERE ${l is s} AND l._at >= s._resumes AND l._version_from = s._from OFFSET 0) l
              WHERE s._covers),
            implied AS (DELETE FROM ${ledger} WHERE ctid = ANY (ARRAY(SELECT _address FROM entry WHERE _implied)))
            UPDATE ${ledger} l SET _version_from = e._resumes, _opens = l._at = e._resumes
            FROM entry e WHERE l.ctid = e._address AND l.ctid = ANY (ARRAY(SELECT _address FROM entry WHERE NOT _implied))
            """,
            "unloaded",
            Sql.when(intake.keepsLoadedAt(), " AND l._loaded_at IS NULL")));
  }

  private Step insertEntries() {
    return new Step.Run(
        "Keep in the ledger what the late versions cannot give back.",
        writer.insertEntries(
            "SELECT *, _at AS _from, true AS _opens FROM pg_temp._scd_batch WHERE _key IN (SELECT _key FROM pg_temp._scd_split)",
            intake.keepsLoadedAt()));
  }
}
