package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Group;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Rule 4: brings the ledger of the general route's keys to just what their rows cannot give back.
 */
record LedgerWrites(DimensionSql terms, SourceRows intake, Writer writer) {

  Step rewrite() {
    Dimension dimension = terms.dimension();
    List<String> values = new ArrayList<>();
    for (Attribute attribute : dimension.attributes()) {
      values.add(
          attribute.carried().sharedWithLedger()
              ? "CASE WHEN e._live AND e._version_from IS NULL THEN "
                  + Alias.work("t").value(attribute)
                  + " END"
              : "CASE WHEN e._live THEN " + Alias.S.value(attribute) + " END");
    }
    List<Group> compared =
        Group.observed(dimension).stream()
            .filter(group -> group.late() || group.role() != Role.IGNORE)
            .toList();
    return new Step.Run(
        "Keep in the ledger what the rows cannot give back. An entry borrows tracked values from an equal version.",
        terms.sql(
            """
            WITH entry AS MATERIALIZED (
              SELECT t._id, t._track_id, t._at, t._stated_at, t._loaded_at, t._kind, t._track IS NOT NULL AS _live,
                     CASE WHEN v._key IS NOT NULL THEN t._breaks END AS _opens, coalesce(v._from, equal._from) AS _version_from
              FROM (SELECT *, ${needed} AS _needed
                    FROM pg_temp._scd_timeline WINDOW w AS (PARTITION BY _key ORDER BY _at)) t
              LEFT JOIN pg_temp._scd_version v ON t._visible AND v._key = t._key AND v._stretch = t._stretch AND v._track = t._track
              LEFT JOIN (SELECT _key, _track, max(_from) AS _from FROM pg_temp._scd_version GROUP BY _key, _track) equal
                ON equal._key = t._key AND equal._track = t._track
              WHERE t._needed${not implied}),
            unchanged AS MATERIALIZED (
              SELECT e._id, e._at FROM entry e JOIN pg_temp._scd_pool l USING (_id, _at)
              WHERE l._origin = 'ledger' AND (l._version_from, l._opens) IS NOT DISTINCT FROM (e._version_from, e._opens)),
            outdated AS (
              DELETE FROM ${ledger}
              WHERE ctid = ANY (ARRAY(SELECT _address FROM pg_temp._scd_pool l
                                      WHERE _origin = 'ledger' AND _kind ${is observation}
                                        AND NOT EXISTS (SELECT FROM unchanged u WHERE u._id = l._id)))),
            taken_over AS (
              UPDATE ${ledger} SET _kind = 'floor', _at = _version_from, _version_from = NULL, _opens = NULL
              WHERE ctid = ANY (ARRAY(SELECT _address FROM pg_temp._scd_pool l
                                      WHERE _kind = 'placeholder'
                                        AND EXISTS (SELECT FROM pg_temp._scd_version v WHERE v._key = l._key))))
            INSERT INTO ${ledger} (${columns})
            SELECT ${values}
            FROM entry e JOIN pg_temp._scd_pool s ON s._id = e._id JOIN pg_temp._scd_pool t ON t._id = e._track_id
            WHERE NOT EXISTS (SELECT FROM unchanged u WHERE u._id = e._id AND u._at = e._at)
            """,
            "needed",
            needed(),
            "not implied",
            Sql.when(
                dimension.history(),
                "\n  AND (t._breaks AND t._kind = 'live' AND t._at = v._from AND t._at = t._stated_at AND t._loaded_at IS NULL"
                    + Group.each(compared, "\n       AND t.# IS NOT DISTINCT FROM v.#")
                    + ") IS NOT TRUE"),
            "columns",
            Sql.list(
                terms.term("key"),
                "_at, _stated_at, _kind, _version_from, _opens",
                Sql.when(intake.keepsLoadedAt(), "_loaded_at"),
                Alias.BARE.values(dimension.attributes())),
            "values",
            Sql.list(
                terms.term("s.key"),
                "e._at, nullif(e._stated_at, e._at), e._kind, e._version_from, e._opens",
                Sql.when(intake.keepsLoadedAt(), "e._loaded_at"),
                Sql.list(values))));
  }

  /** Whether an observation could matter to any later merge. */
  private String needed() {
    Dimension dimension = terms.dimension();
    if (writer.keepsNoObservations()) {
      return "false";
    }
    if (!dimension.history() && !dimension.has(Service.CURRENT)) {
      // Nothing is ever deleted, so only the first and last values can count.
      List<Group> first = Group.observed(dimension);
      return "_breaks"
          + Sql.when(!first.isEmpty(), " OR lag(_at) OVER w IS NULL")
          + Group.each(
              first.stream().filter(Group::late).toList(),
              " OR # IS NOT NULL AND count(#) OVER w = 1");
    }
    if (dimension.options().dated()) {
      return "true";
    }
    // The times of the runs are known, so one that repeats the run before it needs no entry.
    List<Group> following =
        Group.of(dimension).stream()
            .filter(group -> group.late() || !group.role().takesFirst())
            .toList();
    return "CASE WHEN _track IS NULL THEN lag(_track) OVER w IS NOT NULL"
        + Sql.when(!dimension.history(), " OR lag(_at) OVER w IS NULL")
        + "\n     ELSE _breaks"
        + Group.each(following, " OR # IS DISTINCT FROM lag(#) OVER w")
        + " END";
  }
}
