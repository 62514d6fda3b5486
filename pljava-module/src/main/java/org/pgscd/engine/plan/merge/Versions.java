package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.stream.Collectors;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Group;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Rules 3, 5 and 6: gives each stretch its period and values, pairs it with the row that has stood
 * for it, and says what to _write. A group's _id column names the pool row with its new values, and
 * is NULL where the row has them already.
 */
record Versions(DimensionSql terms) {

  Step build() {
    Dimension dimension = terms.dimension();
    List<Group> groups = Group.of(dimension);
    return new Step.Run(
        "Turn stretches into versions, and pair each with its row. A row left over is retired.",
        terms.sql(
            """
            CREATE TEMP TABLE _scd_version AS
            WITH floor AS (
              SELECT _key, _kind = 'placeholder' AS _waiting, coalesce(_version_from, _at) AS _from
              FROM pg_temp._scd_pool WHERE _kind IN ('placeholder', 'floor')),
            old AS (
              SELECT _key, _id, _kind, _table, _address, _at, _to, _status, _number${old groups}
              FROM pg_temp._scd_pool WHERE _kind IN ('version', 'retired')),
            wanted AS (
              ${wanted}),
            claimed AS (
              SELECT w.*, r._id AS _row
              FROM wanted w LEFT JOIN old r ON r._kind = 'version' AND r._key = w._key AND r._at = w._claims),
            spare AS (
              SELECT DISTINCT ON (_key, _at) * FROM old r WHERE NOT EXISTS (SELECT FROM claimed w WHERE w._row = r._id)
              ORDER BY _key, _at, _kind = 'retired', _address),
            paired AS (
              SELECT w.*, coalesce(w._row, r._id) AS _paired
              FROM claimed w LEFT JOIN spare r ON w._row IS NULL AND r._key = w._key AND r._at = w._from)
            SELECT CASE WHEN _address IS NULL THEN 'insert' WHEN _moved OR num_nonnulls(${ids}) > 0 THEN 'update' END AS _write, *
            FROM (
              SELECT w._key, w._stretch, w._stated_at, w._from, w._to, w._status, w._number, r._table, r._address,
                     r._kind = 'version' AND r._to IS NULL AS _was_open, r._to AS _old_to,
                     (${old period}) IS DISTINCT FROM (${new period}) AS _moved${values}
              FROM paired w LEFT JOIN old r ON r._id = w._paired
              UNION ALL
              SELECT r._key, NULL, NULL, r._at, ${retired to}, 'H', NULL, r._table, r._address,
                     r._to IS NULL, r._to, true${no values}
              FROM old r
              WHERE r._kind = 'version' AND NOT EXISTS (SELECT FROM paired w WHERE w._paired = r._id)
                AND NOT EXISTS (SELECT FROM floor f WHERE f._waiting AND f._key = r._key)${still open}) v
            """,
            "old groups",
            groups.stream().map(this::oldValue).collect(Collectors.joining()),
            "wanted",
            dimension.history() ? versions() : onlyVersion(),
            "ids",
            Group.each(groups, ", #_id").substring(2),
            "old period",
            period("r._at", "r"),
            "new period",
            period("w._from", "w"),
            "values",
            groups.stream().map(this::newValue).collect(Collectors.joining()),
            "retired to",
            dimension.history() ? terms.lessGap("r._at") : terms.time("infinity"),
            "no values",
            Group.each(groups, ", NULL, NULL"),
            "still open",
            Sql.when(!dimension.history(), " AND r._to IS NULL")));
  }

  private String period(String from, String alias) {
    Dimension dimension = terms.dimension();
    return Sql.list(
        from,
        alias + "._to",
        Sql.when(dimension.has(Service.STATUS), alias + "._status"),
        Sql.when(dimension.has(Service.VERSION), alias + "._number"));
  }

  /**
   * Inherited rows may disagree on a value that spans versions. They do until that value changes.
   */
  private boolean spares(Group group) {
    return terms.dimension().declaration().inherited()
        && terms.dimension().history()
        && group.role().spansVersions();
  }

  private String oldValue(Group group) {
    String keyValue =
        ",\n       first_value(#) OVER (PARTITION BY _key ORDER BY _kind DESC, _at"
            + Sql.when(!group.role().takesFirst(), " DESC")
            + ") AS #_before";
    return Group.each(List.of(group), ", #" + Sql.when(spares(group), keyValue));
  }

  private String newValue(Group group) {
    String kept =
        "r._id IS NOT NULL AND (r.# IS NOT DISTINCT FROM w.#_pick"
            + Sql.when(
                spares(group),
                " OR r._kind = 'version' AND r.#_before IS NOT DISTINCT FROM w.#_pick")
            + ")";
    return Group.each(
        List.of(group),
        ",\nCASE WHEN "
            + kept
            + " THEN r.# ELSE w.#_pick END AS #,\nCASE WHEN NOT ("
            + kept
            + ") THEN w.#_source END AS #_id");
  }

  /** Rule 3: the observation that each group's values come from. */
  private String picks() {
    StringBuilder picks = new StringBuilder();
    for (Group group : Group.of(terms.dimension())) {
      String template;
      if (group.role() == Role.TRACK) {
        template =
            group.late()
                ? ", #_value AS #_pick, #_holder AS #_source"
                : ", # AS #_pick, #_id AS #_source";
      } else {
        boolean wholeKey = group.role().spansVersions();
        String older = wholeKey ? "#_blank IS NOT NULL" : terms.slot("_stretch_at") + " <= #_blank";
        String window =
            "(PARTITION BY _key, "
                + (wholeKey ? "_track IS NULL" : "_stretch")
                + " ORDER BY "
                + Sql.when(group.late(), "(# IS NULL AND " + older + ") IS TRUE, ")
                + "_at"
                + Sql.when(!group.role().takesFirst(), " DESC")
                + ")";
        template =
            ",\nfirst_value(#) OVER "
                + window
                + " AS #_pick,\nfirst_value(_id) OVER "
                + window
                + " AS #_source";
      }
      picks.append(Group.each(List.of(group), template));
    }
    return picks.toString();
  }

  private String versions() {
    return terms.sql(
        """
        SELECT _key, _stretch, _stated_at, _from, ${to} AS _to, _number${picked},
               CASE WHEN _end IS NULL THEN 'C' WHEN _ends_in_deletion THEN 'D' ELSE 'H' END AS _status,
               CASE WHEN _number = 1 AND _placeholder IS NOT NULL THEN _placeholder
                    WHEN row_number() OVER (PARTITION BY _key, _first_claim ORDER BY _from <> _first_claim, _at) = 1
                    THEN _first_claim END AS _claims
        FROM (SELECT v.*, CASE WHEN _number = 1 AND NOT _pinned THEN least(f._from, ${first start}) ELSE ${start} END AS _from,
                     CASE WHEN f._waiting THEN f._from END AS _placeholder
              FROM (SELECT *, ${end} AS _end, lead(_track) OVER w IS NULL AS _ends_in_deletion, count(_track) OVER w AS _number
                    FROM (SELECT *${picks}
                          FROM (SELECT *, (min(ARRAY[_at, _claim]) FILTER (WHERE _claim IS NOT NULL) OVER stretch)[2] AS _first_claim,
                                       min(_at) OVER stretch AS _stretch_at
                                FROM pg_temp._scd_timeline WHERE _visible
                                WINDOW stretch AS (PARTITION BY _key, _stretch)) t) t
                    WHERE _breaks WINDOW w AS (PARTITION BY _key ORDER BY _stretch)) v
              LEFT JOIN floor f USING (_key)
              WHERE _track IS NOT NULL) v
        """,
        "to",
        terms.validTo("_from", "_end"),
        "picked",
        Group.each(Group.of(terms.dimension()), ", #_pick, #_source"),
        "first start",
        terms.firstStart("_at"),
        "start",
        terms.slot("_at"),
        "end",
        terms.slot("lead(_at) OVER w"),
        "picks",
        picks());
  }

  private String onlyVersion() {
    return terms.sql(
        """
        SELECT _key, _stretch, _stated_at, ${from} AS _from, CASE WHEN _last_at > _at THEN ${ended} END AS _to,
               1 AS _number, 'C'::text AS _status, ${from} AS _claims${picked}
        FROM (SELECT *, max(_at) OVER (PARTITION BY _key) AS _last_at${picks}
              FROM pg_temp._scd_timeline WHERE _visible) t
        WHERE _breaks
        """,
        "from",
        terms.time("-infinity"),
        "ended",
        terms.time("infinity"),
        "picked",
        Group.each(Group.of(terms.dimension()), ", #_pick, #_source"),
        "picks",
        picks());
  }

  Step count() {
    return new Step.Let(
        "Count what will be written, and the keys that end.",
        terms.sql(
            """
            SELECT @inserted::bigint + coalesce(sum(inserted), 0) AS inserted,
                   @updated::bigint + coalesce(sum(updated), 0) AS updated,
                   @deleted::bigint + count(*) FILTER (WHERE ends) AS deleted
            FROM (SELECT count(*) FILTER (WHERE _write = 'insert') AS inserted, count(*) FILTER (WHERE _write = 'update') AS updated,
                         bool_and(_to IS NOT NULL)
                         AND (bool_or(_was_open)
                              OR max(_from) FILTER (WHERE _write = 'insert') >= coalesce(max(_old_to), '-infinity')) AS ends
                  FROM pg_temp._scd_version GROUP BY _key) k
            """));
  }
}
