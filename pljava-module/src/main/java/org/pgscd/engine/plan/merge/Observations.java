package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Group;
import org.pgscd.engine.sql.Sql;

/**
 * The observations of the pool's keys, as common table expressions: "stored", rebuilt from the
 * dimension and the ledger, and "arrived", from this run, each at the time when it takes effect.
 *
 * <p>An observation names the pool rows that hold its values: _track_id for the tracked ones, _id
 * for the rest. Its _track is NULL if it is a deletion. Its _owner is the valid_from of the row
 * that it has supported so far.
 */
record Observations(DimensionSql terms, SourceRows intake) {

  /** The columns of an observation, taken from another one except where given as name, SQL. */
  String columns(String alias, String... changes) {
    Map<String, String> columns = new LinkedHashMap<>();
    for (String name :
        List.of(
            "_key",
            "_id",
            "_track_id",
            "_at",
            "_stated_at",
            "_loaded_at",
            "_kind",
            "_new",
            "_owner")) {
      columns.put(name, alias + "." + name);
    }
    Group.of(terms.dimension())
        .forEach(group -> columns.put(group.name(), alias + "." + group.name()));
    for (int i = 0; i < changes.length; i += 2) {
      columns.put(changes[i], changes[i + 1] + " AS " + changes[i]);
    }
    return Sql.list(new ArrayList<>(columns.values()));
  }

  String stored() {
    String implied =
        terms.sql(
            """
            FROM pg_temp._scd_pool r
            WHERE r._kind = 'version'
              AND NOT EXISTS (SELECT FROM pg_temp._scd_pool l WHERE l._key = r._key AND ${recorded})
            """,
            "recorded",
            terms.dimension().history()
                ? "l._opens AND l._version_from = r._at"
                : terms.sql("l._origin = 'ledger' AND (l._opens OR l._kind ${is observation})"));
    String longAgo = terms.time("4713-01-01 BC");
    return terms.sql(
        """
        stored AS (
          SELECT ${entry}
          FROM pg_temp._scd_pool l
          LEFT JOIN pg_temp._scd_pool r ON r._kind = 'version' AND r._key = l._key AND r._at = l._version_from
          WHERE l._origin = 'ledger' AND l._kind ${is observation} AND (l._version_from IS NULL OR r._id IS NOT NULL)
          UNION ALL
          SELECT ${row}
          ${implied}
          ${ended})
        """,
        "entry",
        columns(
            "l",
            "_track_id",
            "coalesce(r._id, l._id)",
            "_track",
            terms.sql("CASE WHEN l._kind ${is live} THEN coalesce(r._track, l._track) END"),
            "_new",
            "false",
            "_owner",
            "CASE WHEN l._opens IS NOT NULL THEN r._at END"),
        "row",
        columns("r", "_track_id", "r._id", "_kind", "'live'", "_new", "false", "_owner", "r._at"),
        "implied",
        implied,
        // A type 1 row that came to us already ended has no time for that.
        "ended",
        Sql.when(
            !terms.dimension().history(),
            "UNION ALL\nSELECT "
                + columns(
                    "r",
                    "_track_id",
                    "r._id",
                    "_at",
                    longAgo,
                    "_stated_at",
                    longAgo,
                    "_kind",
                    "'absent'",
                    "_new",
                    "false",
                    "_owner",
                    "NULL",
                    "_track",
                    "NULL")
                + "\n"
                + implied
                + " AND r._to IS NOT NULL"));
  }

  String arrived() {
    Options options = terms.options();
    boolean reopens = options.closesMissing() && options.dated();
    boolean chains = intake.feed().softDelete() == Feed.SoftDelete.AT_RUN_TIME;
    List<String> tables = new ArrayList<>();
    tables.add(
        terms.sql(
            """
        source AS (
          SELECT ${columns}
          FROM pg_temp._scd_pool s WHERE s._origin = 'source')
        """,
            "columns",
            columns(
                "s",
                "_track_id",
                "s._id",
                "_track",
                "CASE WHEN s._kind = 'live' THEN s._track END",
                "_new",
                "true",
                "_owner",
                terms.time(null))));
    if (reopens || chains) {
      tables.add(
          terms.sql(
              """
          last AS (
            SELECT DISTINCT ON (_key) *, max(_at) FILTER (WHERE _kind = 'live') OVER (PARTITION BY _key) AS _live_at
            FROM stored ORDER BY _key, _at DESC, _kind <> 'absent', _owner IS NULL, _kind <> 'reopened')
          """));
    }
    List<String> parts = new ArrayList<>();
    if (reopens) {
      tables.add(presence());
      parts.add("SELECT * FROM presence");
    } else if (options.closesMissing()) {
      parts.add(resumptions());
    }
    String rows =
        !reopens
            ? "source"
            : terms.sql(
                """
        (SELECT * FROM source n
         WHERE _kind <> 'absent'${unless stale})
        """,
                // With nothing to order the two, a returning row must not replace what was true
                // before it left.
                "unless stale",
                Sql.when(
                    options.loadedAt() == null,
                    "\n   AND NOT EXISTS (SELECT FROM presence p JOIN last USING (_key)\n                   WHERE p._id = n._id AND p._kind = 'reopened' AND p._stated_at <= last._live_at)"));
    parts.add(0, chains ? softDeletes(rows) : "SELECT * FROM " + rows + " n");
    tables.add(
        terms.sql("arrived AS (\n  ${parts})", "parts", String.join("\nUNION ALL\n", parts)));
    return String.join(",\n", tables);
  }

  /**
   * The run's time, or just after an observation that lies ahead. One that a run placed itself is
   * replaced instead, which is how a retry corrects it.
   */
  private String after(String alias) {
    return terms.sql(
        """
        CASE WHEN ${o}._at < ${run_at} THEN ${run_at}
             WHEN ${o}._kind = 'absent' OR ${o}._at <> ${o}._stated_at THEN ${o}._at
             ELSE ${slot} + ${step} END
        """,
        "o",
        alias,
        "slot",
        terms.slot(alias + "._at"),
        "step",
        Sql.interval(terms.dimension().resolution()));
  }

  /** Rule 8: who exists in a full extract whose rows have times of their own. */
  private String presence() {
    String newest =
        "(SELECT DISTINCT ON (_key) * FROM source ORDER BY _key, _at DESC, _loaded_at DESC NULLS LAST, _kind) n";
    return terms.sql(
        """
        presence AS (
          SELECT ${absent}
          FROM ${newest} JOIN last USING (_key)
          WHERE n._kind = 'absent'
             OR n._kind = 'deleted' AND last._kind = 'reopened' AND n._at <= last._at AND NOT ${older}
          UNION ALL
          SELECT ${reopened}
          FROM ${newest} JOIN last USING (_key)
          WHERE n._kind = 'live' AND n._at <= last._at AND (last._kind = 'absent' OR last._kind = 'reopened' AND NOT ${older}))
        """,
        "newest",
        newest,
        "absent",
        columns(
            "n",
            "_at",
            after("last"),
            "_stated_at",
            after("last"),
            "_loaded_at",
            "NULL::" + intake.loadedType(),
            "_kind",
            "'absent'::text"),
        "reopened",
        columns(
            "n",
            "_at",
            "CASE WHEN last._kind = 'reopened' THEN last._at ELSE\n" + after("last") + " END",
            "_kind",
            "'reopened'"),
        "older",
        "(n._at = last._stated_at AND " + intake.loadedAfter("last", "n") + ")");
  }

  /** Rule 9: after a backfill, the next full extract says again what it said. */
  private String resumptions() {
    String next = terms.sql("@next_extract::${time}");
    return terms.sql(
        """
        SELECT ${resumed}
        FROM (SELECT DISTINCT ON (_key) * FROM stored WHERE _at <= ${next} ORDER BY _key, _at DESC) o
        WHERE o._at < ${next}
        UNION ALL
        SELECT ${absent}
        FROM source n
        WHERE ${next} IS NOT NULL AND NOT EXISTS (SELECT FROM stored o WHERE o._key = n._key AND o._at <= ${next})
        """,
        "next",
        next,
        "resumed",
        columns("o", "_at", next, "_stated_at", next, "_new", "true"),
        "absent",
        columns("n", "_at", next, "_stated_at", next, "_kind", "'absent'", "_track", "NULL"));
  }

  /**
   * With no loaded_at, the stored observations that state one time form a chain of live rows and
   * deletions. A row like the chain's last replaces it; one unlike it follows at the run's time.
   */
  private String softDeletes(String rows) {
    return terms.sql(
        """
        SELECT * FROM (
          SELECT ${columns}
          FROM (SELECT *, count(*) OVER (PARTITION BY _key, _at) > 1 AS _paired FROM ${rows} n) n
          LEFT JOIN last USING (_key)
          LEFT JOIN (SELECT DISTINCT ON (_key, _stated_at) *,
                            max(_at) FILTER (WHERE _kind = 'live') OVER (PARTITION BY _key, _stated_at) AS _live_at
                     FROM stored WHERE _kind IN ('live', 'deleted') ORDER BY _key, _stated_at, _at DESC) chain
            ON chain._key = n._key AND chain._stated_at = n._at) n
        WHERE _at IS NOT NULL
        """,
        "rows",
        rows,
        "columns",
        columns(
            "n",
            "_at",
            terms.sql(
                """
            CASE WHEN chain._key IS NULL AND n._paired AND n._kind = 'deleted' THEN
                   ${after its row}
                 WHEN chain._key IS NULL THEN n._at
                 WHEN n._kind = chain._kind THEN chain._at
                 WHEN n._kind = 'deleted' OR NOT n._paired AND chain._at = last._at THEN
                   ${after chain}
                 ELSE coalesce(chain._live_at, CASE WHEN NOT n._paired THEN n._at END) END
            """,
                "after its row",
                after("n"),
                "after chain",
                after("chain"))));
  }

  /**
   * With a loaded_at that is a time, every load of a row is kept, so its chain is put in order
   * anew: each turn between live and deleted takes effect when it was first loaded.
   */
  String turns(String candidates) {
    return terms.sql(
        """
        SELECT ${columns}
        FROM (SELECT *, count(*) FILTER (WHERE _turns) OVER chain AS _turn
              FROM (SELECT *, _kind <> lag(_kind) OVER chain AS _turns
                    FROM (SELECT DISTINCT ON (_key, _stated_at, _loaded_at, _kind) * FROM ${candidates} WHERE ${chained}
                          ORDER BY _key, _stated_at, _loaded_at, _kind, _new DESC) c
                    WINDOW chain AS (${order})) c
              WINDOW chain AS (${order})) c
        WINDOW turn AS (PARTITION BY _key, _stated_at, _turn)
        UNION ALL
        SELECT * FROM ${candidates} WHERE NOT (${chained})
        """,
        "candidates",
        candidates,
        "chained",
        "_kind IN ('live', 'deleted') AND (_loaded_at IS NOT NULL OR _at = _stated_at)",
        "order",
        "PARTITION BY _key, _stated_at ORDER BY _loaded_at NULLS FIRST, _kind = 'deleted'",
        "columns",
        columns(
            "c",
            "_at",
            terms.sql(
                "CASE WHEN _turn = 0 THEN _stated_at\n     ELSE greatest(min(_loaded_at::${time}) OVER turn, _stated_at + _turn * interval '1 microsecond') END"),
            "_owner",
            "max(_owner) OVER (PARTITION BY _key, _stated_at, _turn, _track)"));
  }
}
