package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Group;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Rules 1 and 2: picks each time's winner and cuts a key's winners into stretches.
 *
 * <p>Of the observations kept, the _visible ones shape the versions; the others are kept only
 * because a later observation could bring them back. One that _breaks starts a _stretch.
 */
record Timeline(DimensionSql terms, SourceRows intake) {

  Step build() {
    Observations observations = new Observations(terms, intake);
    Dimension dimension = terms.dimension();
    boolean keepsEachLoad = intake.feed().softDelete() == Feed.SoftDelete.AT_LOADED_AT;
    return new Step.Run(
        "Put each key's observations, old and new, in order. Pick the winners and cut them into stretches.",
        terms.sql(
            """
            CREATE TEMP TABLE _scd_timeline AS
            WITH ${stored},
            ${arrived},
            candidate AS (
              SELECT * FROM stored
              UNION ALL
              SELECT * FROM arrived n
              WHERE NOT EXISTS (SELECT FROM stored o
                                WHERE o._key = n._key AND o._stated_at = n._stated_at AND o._kind = n._kind
                                  AND ${identical})),
            winner AS (
              SELECT *, _next_at IS NULL OR ${next slot} > ${slot} AS _stands
              FROM (SELECT *, lead(_at) OVER (PARTITION BY _key ORDER BY _at, ${strongest last}) AS _next_at
                    FROM ${candidates} c) c
              ${winners only}),
            ${stretches}
            """,
            "stored",
            observations.stored(),
            "arrived",
            observations.arrived(),
            "identical",
            Sql.all(
                keepsEachLoad
                    ? "(o._at = n._at OR n._kind IN ('live', 'deleted'))"
                    : "o._at = n._at",
                intake.sameLoadedAt("o", "n"),
                "(n._track IS NULL OR true"
                    + Group.each(Group.of(dimension), " AND o.# IS NOT DISTINCT FROM n.#")
                    + ")"),
            "next slot",
            terms.slot("_next_at"),
            "slot",
            terms.slot("_at"),
            "strongest last",
            Sql.list(
                Sql.when(
                    terms.options().closesMissing() && terms.options().dated(),
                    "CASE WHEN _kind IN ('absent', 'reopened') THEN _new END NULLS FIRST"),
                "_stated_at",
                Sql.when(intake.keepsLoadedAt(), "_loaded_at NULLS FIRST"),
                keepsEachLoad ? "_kind IN ('live', 'deleted')" : "_new",
                "_kind = 'deleted'"),
            "candidates",
            keepsEachLoad
                ? "(\n  " + observations.turns("candidate").replace("\n", "\n  ") + ")"
                : "candidate",
            "winners only",
            "WHERE _next_at IS DISTINCT FROM _at"
                + Sql.when(keepsEachLoad, " OR _kind IN ('live', 'deleted')"),
            "stretches",
            dimension.history() ? stretches() : onlyStretch()));
  }

  /** In a type 1 dimension the key's last live observation stands for its one version. */
  private String onlyStretch() {
    return terms.sql(
        """
        marked AS (SELECT *, _stands AS _visible FROM winner t${blank join})
        SELECT *, _visible AND _track IS NOT NULL
                  AND _at = max(_at) FILTER (WHERE _visible AND _track IS NOT NULL) OVER (PARTITION BY _key) AS _breaks,
               1 AS _stretch
        FROM marked
        """,
        "blank join",
        blankJoin());
  }

  private String stretches() {
    Dimension dimension = terms.dimension();
    List<Group> late = Group.lateTracked(dimension);
    boolean inherited = dimension.declaration().inherited();
    return terms.sql(
        """
        linked AS (
          SELECT t.*, coalesce(CASE WHEN o._track = t._track THEN o._owner END, t._owner) AS _claim,
                 t._new AND t._stands AND o._at = t._at AND (o._track IS DISTINCT FROM t._track${late replaced}) AS _replaces,
                 ${pinned} AS _pinned${blank columns}
          FROM winner t${blank join}
          LEFT JOIN stored o ON o._owner IS NOT NULL AND o._key = t._key AND ${old slot} = ${slot}
          ${pins}),
        shown AS (
          ${shown}
        )${filled}
        SELECT *, count(*) FILTER (WHERE _breaks) OVER (${in order} ROWS UNBOUNDED PRECEDING) AS _stretch
        FROM (SELECT *, _visible AND (${breaks}${late breaks}) AS _breaks
              FROM ${last} WINDOW w AS (${in order})) t
        """,
        "late replaced",
        Group.each(late, " OR o.# IS NOT NULL AND o.# IS DISTINCT FROM t.#"),
        "pinned",
        inherited ? "pin._key IS NOT NULL" : "false",
        "blank columns",
        Group.each(Group.of(dimension).stream().filter(Group::late).toList(), ", blank.#_blank"),
        "blank join",
        blankJoin(),
        "old slot",
        terms.slot("o._at"),
        "slot",
        terms.slot("t._at"),
        "pins",
        Sql.when(
            inherited,
            terms.sql(
                "LEFT JOIN (SELECT DISTINCT _key, _at FROM pg_temp._scd_pool WHERE _kind = 'pin') pin\n  ON pin._key = t._key AND pin._at = ${slot}",
                "slot",
                terms.slot("t._at"))),
        "shown",
        inherited ? withoutForerunners() : "SELECT *, _stands AS _visible FROM linked",
        "filled",
        late.isEmpty() ? "" : filled(late),
        "in order",
        "PARTITION BY _key, _visible ORDER BY _at",
        "breaks",
        BREAKS,
        "late breaks",
        Group.each(late, " OR #_value IS DISTINCT FROM lag(#_value) OVER w"),
        "last",
        late.isEmpty() ? "shown" : "filled");
  }

  private static final String BREAKS =
      "_pinned OR _track IS NULL OR _track IS DISTINCT FROM lag(_track) OVER w";

  /** For each late column, the start of the key's last version that opened without it. */
  private String blankJoin() {
    List<String> blanks =
        Group.of(terms.dimension()).stream()
            .filter(Group::late)
            .map(
                group ->
                    "max(_at) FILTER (WHERE "
                        + Sql.literal(group.attributes().get(0).name())
                        + " = ANY (_columns)) AS "
                        + group.name()
                        + "_blank")
            .toList();
    return Sql.when(
        !blanks.isEmpty(),
        "\nLEFT JOIN (SELECT _key, "
            + Sql.list(blanks)
            + "\n           FROM pg_temp._scd_pool WHERE _kind = 'blank' GROUP BY _key) blank USING (_key)");
  }

  /** Hides the equal observations just before a pinned version, which would else move its start. */
  private String withoutForerunners() {
    return terms.sql(
        """
        SELECT *, _stands AND NOT (bool_or(_foreruns) OVER run AND NOT bool_or(_pinned OR _claim IS NOT NULL) OVER run) AS _visible
        FROM (SELECT *, count(*) FILTER (WHERE _starts) OVER w AS _equals
              FROM (SELECT *, ${breaks} AS _starts,
                           coalesce(lead(_pinned) OVER w AND lead(_track) OVER w = _track${late}, false) AS _foreruns
                    FROM linked WINDOW w AS (${in order})) t
              WINDOW w AS (${in order})) t
        WINDOW run AS (PARTITION BY _key, _stands, _equals)
        """,
        "breaks",
        BREAKS,
        "late",
        Group.each(
            Group.lateTracked(terms.dimension()),
            " AND coalesce(lead(#) OVER w = #, lead(#) OVER w IS NULL)"),
        "in order",
        "PARTITION BY _key, _stands ORDER BY _at");
  }

  /**
   * Gives the leading NULLs of a late column its first value, in versions older than the column.
   */
  private String filled(List<Group> late) {
    return terms.sql(
        """
        ,
        filled AS (
          SELECT *${values}
          FROM (SELECT *, count(*) FILTER (WHERE _differs) OVER w AS _run
                FROM (SELECT *, ${breaks}${changes} AS _differs
                      FROM shown WINDOW w AS (${in order})) t
                WINDOW w AS (${in order})) t
          WINDOW run AS (PARTITION BY _key, _visible, _run))
        """,
        "values",
        Group.each(
            late,
            ",\n  coalesce(#, CASE WHEN "
                + terms.slot("min(_at) OVER run")
                + " <= #_blank THEN max(#) OVER run END) AS #_value"
                + ",\n  CASE WHEN # IS NULL AND "
                + terms.slot("min(_at) OVER run")
                + " <= #_blank\n       THEN coalesce(min(_id) FILTER (WHERE # IS NOT NULL) OVER run, _id) ELSE _id END AS #_holder"),
        "breaks",
        BREAKS,
        "changes",
        Group.each(
            late,
            "\n  OR # IS DISTINCT FROM lag(#) OVER w AND (lag(#) OVER w IS NOT NULL OR #_blank IS NULL)"),
        "in order",
        "PARTITION BY _key, _visible ORDER BY _at");
  }

  Step warnOfReplacements() {
    return new Step.Raise(
        SqlState.WARNING,
        "replaced stored values in the history of dimension " + terms.options().label(),
        terms.offenders(
            "Observations replaced",
            "SELECT p.* FROM pg_temp._scd_timeline t JOIN pg_temp._scd_pool p USING (_id) WHERE t._replaces"),
        "These rows have the key and time of stored ones. If they are changes and not corrections, give them a later time.");
  }
}
