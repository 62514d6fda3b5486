package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Group;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Gathers, for the keys on the general route, their dimension rows, ledger entries and source rows.
 */
record KeyHistories(DimensionSql terms, SourceRows intake) {

  Step gather() {
    Dimension dimension = terms.dimension();
    Feed.SoftDelete soft = intake.feed().softDelete();
    List<String> numbers =
        Group.of(dimension).stream().map(group -> group.number() + " AS " + group.name()).toList();
    String loaded = "NULL::" + intake.loadedType();
    return new Step.Run(
        "Gather what is stored for the other keys, and each time's winning row. Number the distinct values.",
        terms.sql(
            """
            CREATE TEMP TABLE _scd_pool AS
            WITH arrived AS MATERIALIZED (
              SELECT DISTINCT ON (${identity}) * FROM pg_temp._scd_batch WHERE _route = 'general' AND _problem IS NULL
              ORDER BY ${identity}, ${winner first}),
            keys AS (SELECT DISTINCT ON (_key) _key, ${key} FROM arrived)
            SELECT row_number() OVER () AS _id, *,
                   ${numbers}
            FROM (
              SELECT s._key, 'row' AS _origin, d.*
              FROM keys s, LATERAL (
                SELECT CASE WHEN ${d.retired} THEN 'retired' WHEN ${d.tombstone} THEN 'tombstone' ELSE 'version' END AS _kind,
                       d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _at, ${d.from} AS _stated_at,
                       ${no loaded} AS _loaded_at, NULL::${time} AS _version_from, NULL::boolean AS _opens,
                       NULL::text[] AS _columns, CASE WHEN ${d.open} THEN NULL ELSE ${to} END AS _to,
                       ${d.status} AS _status, ${d.number} AS _number,
                       ${d.values}
                FROM ${dimension} d WHERE ${d is s} OFFSET 0) d
              UNION ALL
              SELECT s._key, 'ledger', l.*
              FROM keys s, LATERAL (
                SELECT l._kind, l.tableoid, l.ctid, l._at, coalesce(l._stated_at, l._at), ${l.loaded}, l._version_from,
                       l._opens, l._columns, NULL::${time}, NULL::text, NULL::bigint,
                       ${l.values}
                FROM ${ledger} l WHERE ${l is s} OFFSET 0) l
              UNION ALL
              SELECT _key, 'source', _kind, NULL, NULL, _at, _at, ${s.loaded}, NULL, NULL, NULL, NULL, NULL, NULL,
                     ${s.values}
              FROM arrived s) gathered
            """,
            "identity",
            "_key, _at"
                + Sql.when(soft != Feed.SoftDelete.NEVER, ", _kind")
                + Sql.when(soft == Feed.SoftDelete.AT_LOADED_AT, ", _loaded_at"),
            "winner first",
            intake.winnerFirst(),
            "numbers",
            String.join(",\n", numbers),
            "no loaded",
            loaded,
            "to",
            dimension.history() ? terms.timeOf(Service.VALID_TO) : terms.time("infinity"),
            "d.values",
            Alias.D.selected(dimension.carried()),
            "l.loaded",
            intake.keepsLoadedAt() ? "l._loaded_at" : loaded,
            "l.values",
            Alias.L.values(dimension.carried()),
            "s.loaded",
            intake.keepsLoadedAt() ? "_loaded_at" : loaded,
            "s.values",
            Alias.S.values(dimension.carried())));
  }
}
