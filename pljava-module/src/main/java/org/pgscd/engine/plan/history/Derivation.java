package org.pgscd.engine.plan.history;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * The rules of history, as one chain of WITH queries. It reads "observed", each key's standing
 * observations, and ends in "version". The stages that a declaration does not need are left out.
 */
public record Derivation(DimensionSql db) {

  /** What each row of "observed" has, besides its key and its values. */
  Columns facts() {
    return db.ledger()
        .facts()
        .add("_run", "bigint")
        .add("_id", "bigint") // NULL for a row that stands in for what is before the cut
        .add("_skipped", "bigint") // of such a row: how many versions come before it
        .add("_patched", "boolean");
  }

  /** The WITH queries for a ledger that has only the observations of a first load. */
  public Template ofFirstLoad() {
    return db.sql(
            "observed AS (SELECT ${columns}, _run, _id, NULL::bigint AS _skipped, false AS _patched FROM ${ledger}),\n${stages}")
        .with("columns", Sql.list(db.ledger().observation().names()))
        .with("stages", stages());
  }

  /** The WITH queries from "observed" to "placed", which has the _effect of each that counts. */
  public String placement() {
    Stages stages = new Stages(db, "observed");
    new Placement(db).place(stages);
    return stages.toString();
  }

  String stages() {
    Stages stages = new Stages(db, "observed");
    new Placement(db).place(stages);
    new Patches(db).apply(stages, facts());
    new Inheritance(db).inherit(stages);
    pickLastOfEachSlot(stages);
    new Inheritance(db).fillNewerColumns(stages, opens(db.dimension().trackedFromTheStart()));
    splitIntoVersions(stages);
    applyRoles(stages);
    return stages.toString();
  }

  private void pickLastOfEachSlot(Stages stages) {
    stages.add(
        "visible",
        stages
            .sql(
                """
                -- Of the observations that take effect at one time, the last counts.
                SELECT ${carried}, _kind, _effect, _skipped_so_far AS _skipped${lacks}
                FROM (SELECT *, lead(_effect) OVER w AS _next_effect, max(_skipped) OVER w AS _skipped_so_far
                      FROM ${previous} WINDOW w AS (${in order} ROWS UNBOUNDED PRECEDING)) ranked
                WHERE ${next slot} IS DISTINCT FROM ${slot}
                """)
            .when("lacks", !db.dimension().addedLater().isEmpty(), ", _lacks")
            .with("next slot", db.periods().slot("_next_effect"))
            .with("slot", db.periods().slot("_effect")));
  }

  /** Whether an observation starts a version or a gap, in a window w over the visible ones. */
  private Template opens(List<Attribute> tracked) {
    return db.sql(
            """
            CASE WHEN _kind <> 'live' THEN lag(_kind) OVER w = 'live'
                 WHEN ${differs} THEN true
                 ELSE ${pinned} END
            """)
        .with("differs", Alias.BARE.differsFromPrevious(tracked, "_kind"))
        .with("pinned", isPinned());
  }

  private Template isPinned() {
    return db.sql(
            "EXISTS (SELECT FROM ${ledger} pin WHERE ${pin is seen} AND pin._at = ${slot} AND pin._kind = 'pin' AND ${stands} ${one key at a time})")
        .with("slot", db.periods().slot("seen._effect"));
  }

  private void splitIntoVersions(Stages stages) {
    stages.add(
        "compared",
        stages
            .sql(
                """
                -- A version starts where the tracked values change, after a gap, and at a pin.
                SELECT *,
                  ${opens} AS _opens
                FROM ${previous} seen WINDOW w AS (${by effect})
                """)
            .with("opens", opens(db.dimension().withRole(Role.TRACK))));
    List<Attribute> latest = db.dimension().withRole(Role.UPDATE_LATEST, Role.OVERWRITE);
    if (!latest.isEmpty()) {
      stages.add(
          "closed",
          stages
              .sql(
                  """
                  -- Some columns have the value of the version's last observation.
                  SELECT ${values}, _kind, _effect, _skipped, _opens
                  FROM (SELECT *, lead(_opens) OVER w IS NOT FALSE AS _closes FROM ${previous} WINDOW w AS (${by effect})) seen
                  WHERE _opens OR _closes WINDOW w AS (${by effect})
                  """)
              .with(
                  "values",
                  stages.values(latest, "CASE WHEN _closes THEN %1$s ELSE lead(%1$s) OVER w END")));
    }
    stages.add(
        "period",
        stages
            .sql(
                """
                -- It lasts until the next version or gap starts.
                SELECT *, ${end} AS _end, lead(_kind) OVER w AS _next_kind,
                       lead(_kind) OVER w IS DISTINCT FROM 'live' AND lead(_kind, 2) OVER w IS NULL AS _is_last,
                       coalesce(_skipped, 0) + count(*) FILTER (WHERE _kind = 'live') OVER w AS _number
                FROM ${previous} WHERE _opens WINDOW w AS (${by effect} ROWS UNBOUNDED PRECEDING)
                """)
            .with("end", db.periods().slot("lead(_effect) OVER w")));
  }

  private void applyRoles(Stages stages) {
    Dimension dimension = db.dimension();
    List<Attribute> spanning = dimension.withRole(Role.OVERWRITE, Role.FIXED);
    Columns.Row values = stages.carried();
    for (Attribute attribute : spanning) {
      String name = Alias.BARE.value(attribute);
      String end = attribute.role() == Role.FIXED ? "first" : "last";
      values.set(name, "%s_value(%s) OVER w".formatted(end, name));
    }
    stages.add(
        "started",
        stages
            .sql(
                """
                SELECT ${values}, _effect, _end, _next_kind, _is_last, _number,
                  ${start} AS _from
                FROM ${previous} seen WHERE _kind = 'live'
                ${window}
                """)
            .with("values", values)
            .with("start", start())
            .when(
                "window",
                !spanning.isEmpty(),
                "WINDOW w AS (${by effect} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"));
    stages.add(
        "version",
        stages
            .sql(
                dimension.history()
                    ? """
                      SELECT *, ${to} AS _to, CASE WHEN _end IS NULL THEN 'C' WHEN _next_kind = 'live' THEN 'H' ELSE 'D' END AS _status
                      FROM ${previous}
                      """
                    : """
                      -- Type 1 shows the last version.
                      SELECT *, CASE WHEN _end IS NOT NULL THEN 'infinity'::${time} END AS _to, 'C'::text AS _status FROM ${previous} WHERE _is_last
                      """)
            .with("to", db.periods().validTo("_from", "_end")));
  }

  /** A key's first version starts at min_valid_from, or where its inferred member did. */
  private Template start() {
    return db.sql(
            !db.dimension().history()
                ? "'-infinity'::${time}"
                : """
                  CASE WHEN _number > 1 OR _skipped IS NOT NULL${unless pinned} THEN ${slot}
                       ELSE least(${first start}, (SELECT min(_at) FROM ${ledger} mark
                                                   WHERE ${mark is seen} AND mark._kind IN ('placeholder', 'floor') AND ${stands})) END
                  """)
        .with("pinned", isPinned())
        .when("unless pinned", db.dimension().periods().minValidFrom() != null, " OR ${pinned}")
        .with("slot", db.periods().slot("_effect"))
        .with("first start", db.periods().firstStart("_effect"));
  }
}
