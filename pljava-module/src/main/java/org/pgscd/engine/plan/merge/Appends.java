package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * The common cases of the general rules, written without sorting a key's history: its one row in
 * the batch comes after everything stored, or repeats the last observation with a later loaded_at.
 */
record Appends(DimensionSql terms, SourceRows intake) {

  /** Gives each row of "counted" its route, and the facts about its key's current row. */
  String routed() {
    Dimension dimension = terms.dimension();
    return terms.sql(
        """
        SELECT s.*, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _current_from, ${d.number} AS _current_number,
               l.ctid AS _entry, l._opens AS _entry_opens,
               CASE WHEN NOT s._alone OR s._problem IS NOT NULL${backfill} THEN 'general'
                    WHEN d.ctid IS NULL
                    THEN CASE WHEN s._kind = 'live' AND l.ctid IS NULL
                                   AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} OFFSET 0)
                              THEN 'new' ELSE 'general' END
                    ${reload}
                    ${later}
                    ELSE 'general' END AS _route
        FROM counted s
        LEFT JOIN LATERAL (SELECT tableoid, ctid, * FROM ${dimension} d WHERE s._alone AND ${d is s} AND ${d.current}
                           LIMIT 1) d ON true
        LEFT JOIN LATERAL (SELECT ctid, * FROM ${ledger} l WHERE s._alone AND ${l is s}
                           ORDER BY l._at DESC${standing first} LIMIT 1) l ON true
        """,
        "backfill",
        Sql.when(!terms.options().dated(), terms.sql(" OR @backfill")),
        "reload",
        intake.keepsLoadedAt() ? reload() : "",
        "later",
        dimension.history() ? later() : laterWithoutHistory(),
        "standing first",
        Sql.when(intake.keepsLoadedAt(), ", l._opens IS NULL"));
  }

  private String reload() {
    Dimension dimension = terms.dimension();
    return terms.sql(
        """
        WHEN s._kind = 'live' AND l._kind = 'live' AND l._at = s._at AND l._stated_at IS NULL AND l._opens IS NOT NULL
             AND l._version_from = ${d.from} AND ${later}
             AND ${same}
        THEN 'reload'
        """,
        "later",
        intake.loadedAfter("s", "l"),
        "same",
        Sql.all(
            Alias.S.same(Alias.D, dimension.shared()),
            Alias.S.same(Alias.L, dimension.observed())));
  }

  private String later() {
    Dimension dimension = terms.dimension();
    List<Attribute> spanning = dimension.withRole(Role.OVERWRITE, Role.FIXED);
    List<Attribute> rest = new ArrayList<>();
    for (Attribute attribute : dimension.observed()) {
      if (attribute.role() != Role.IGNORE || attribute.carried().late()) {
        rest.add(attribute);
      }
    }
    return terms.sql(
        """
        WHEN l._at >= ${slot} OR ${d.from} >= ${slot} THEN 'general'
        WHEN s._kind <> 'live' THEN 'end'
        ${changes all versions}
        WHEN NOT (${same tracked}) THEN 'change'
        ${confirm}
        """,
        "slot",
        terms.slot("s._at"),
        "changes all versions",
        Sql.when(
            !spanning.isEmpty(),
            "WHEN NOT (" + Alias.S.same(Alias.D, spanning) + ") THEN 'general'"),
        "same tracked",
        Alias.S.same(Alias.D, dimension.shared()),
        "confirm",
        Sql.when(
            terms.options().dated(), "WHEN " + Alias.S.same(Alias.D, rest) + " THEN 'confirm'"));
  }

  private String laterWithoutHistory() {
    return Sql.when(
        new Writer(terms).keepsNoObservations(), "WHEN l.ctid IS NULL THEN 'overwrite'");
  }

  List<Step> writes() {
    Writer writer = new Writer(terms);
    Dimension dimension = terms.dimension();
    List<Step> steps = new ArrayList<>();
    if (dimension.history()) {
      Map<String, String> closed =
          writer.period(
              terms.term("d.from"),
              terms.validTo("s._current_from", terms.slot("s._at")),
              "CASE s._route WHEN 'end' THEN 'D' ELSE 'H' END",
              "s._current_number");
      steps.add(
          writer.update(
              "Close the versions that changed or ended.",
              closed,
              "pg_temp._scd_batch",
              "s._route IN ('change', 'end')"));
    } else if (writer.keepsNoObservations() && !dimension.attributes().isEmpty()) {
      Map<String, String> values = writer.period("", "", "", "");
      dimension
          .attributes()
          .forEach(attribute -> values.put(Sql.name(attribute.name()), Alias.S.value(attribute)));
      steps.add(
          writer.update(
              "Overwrite the rows that changed.",
              values,
              "pg_temp._scd_batch",
              "s._route = 'overwrite'"));
    }
    String start =
        terms.sql(
            "CASE _route WHEN 'new' THEN ${first} WHEN 'change' THEN ${next} WHEN 'end' THEN NULL ELSE _current_from END",
            "first",
            terms.firstStart("_at"),
            "next",
            terms.slot("_at"));
    steps.add(
        new Step.Run(
            "Open the new versions.",
            writer.insertVersions(
                terms.sql(
                    """
                SELECT *, _at AS _stated_at, NULL::${time} AS _to, 'C' AS _status, coalesce(_current_number, 0) + 1 AS _number,
                       ${start} AS _from
                FROM pg_temp._scd_batch WHERE _route IN ('new', 'change')
                """,
                    "start",
                    start),
                dimension.carried(),
                intake.timeType(),
                false)));
    if (intake.keepsLoadedAt()) {
      // A soft delete that arrives late needs to know each load of the row.
      boolean keepsEach = intake.feed().softDelete() == Feed.SoftDelete.AT_LOADED_AT;
      steps.add(
          new Step.Run(
              "Retire the entries of rows that were loaded again.",
              terms.sql(
                  "${retire}\nWHERE ctid = ANY (ARRAY(SELECT _entry FROM pg_temp._scd_batch WHERE _route = 'reload'))",
                  "retire",
                  terms.sql(
                      keepsEach
                          ? "UPDATE ${ledger} SET _opens = NULL"
                          : "DELETE FROM ${ledger}"))));
    }
    steps.add(
        new Step.Run(
            "Keep in the ledger what those rows cannot give back.",
            writer.insertEntries(
                terms.sql(
                    """
                SELECT *, ${start} AS _from,
                       CASE _route WHEN 'end' THEN NULL WHEN 'confirm' THEN false WHEN 'reload' THEN _entry_opens
                                   ELSE true END AS _opens
                FROM pg_temp._scd_batch WHERE _route <> 'general'
                """,
                    "start",
                    start),
                intake.keepsLoadedAt())));
    return steps;
  }
}
