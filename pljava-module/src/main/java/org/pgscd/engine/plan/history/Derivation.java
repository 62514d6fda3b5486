package org.pgscd.engine.plan.history;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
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

  /** The WITH queries from "observed" to "placed", which has the _effect of each that counts. */
  public String placement() {
    Stages stages = new Stages(db);
    new Placement(db, stages).place();
    return stages.toString();
  }

  public String stages() {
    Stages stages = new Stages(db);
    new Placement(db, stages).place();
    new Patches(db, stages).apply(facts());
    new Inheritance(db, stages).inherit(facts());
    pickLastOfEachSlot(stages);
    new Inheritance(db, stages).fillNewerColumns(opens(db.dimension().trackedFromTheStart()));
    splitIntoVersions(stages);
    applyRoles(stages);
    return stages.toString();
  }

  private void pickLastOfEachSlot(Stages stages) {
    stages.add(
        "visible",
        """
        -- Of the observations that take effect at one time, the last counts.
        SELECT ${carried}, _kind, _effect, _skipped_so_far AS _skipped${newer columns?, _lacks}
        FROM (SELECT *, lead(_effect) OVER w AS _next_effect, max(_skipped) OVER w AS _skipped_so_far
              FROM ${previous} WINDOW w AS (${in order} ROWS UNBOUNDED PRECEDING)) ranked
        WHERE ${slot of _next_effect} IS DISTINCT FROM ${slot of _effect}
        """);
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

  private String isPinned() {
    return db.text(
        "EXISTS (SELECT FROM ${ledger} pin WHERE ${pin is seen} AND pin._at = ${slot of seen._effect} AND pin._kind = 'pin' AND ${stands} ${one key at a time})");
  }

  private void splitIntoVersions(Stages stages) {
    stages
        .add(
            "compared",
            """
            -- A version starts where the tracked values change, after a gap, and at a pin.
            SELECT *,
              ${opens} AS _opens
            FROM ${previous} seen WINDOW w AS (${by effect})
            """)
        .with("opens", opens(db.dimension().tracked()));
    List<Attribute> latest = db.dimension().withRole(Role.UPDATE_LATEST, Role.OVERWRITE);
    if (!latest.isEmpty()) {
      String last = "CASE WHEN _closes THEN %1$s ELSE lead(%1$s) OVER w END";
      stages
          .add(
              "closed",
              """
              -- Some columns have the value of the version's last observation.
              SELECT ${values}, _kind, _effect, _skipped, _opens
              FROM (SELECT *, lead(_opens) OVER w IS NOT FALSE AS _closes FROM ${previous} WINDOW w AS (${by effect})) seen
              WHERE _opens OR _closes WINDOW w AS (${by effect})
              """)
          .with("values", stages.values(latest, each -> last.formatted(Sql.workName(each))));
    }
    stages.add(
        "period",
        """
        -- It lasts until the next version or gap starts.
        SELECT *, ${slot of lead(_effect) OVER w} AS _end, lead(_kind) OVER w AS _next_kind,
               lead(_kind) OVER w IS DISTINCT FROM 'live' AND lead(_kind, 2) OVER w IS NULL AS _is_last,
               coalesce(_skipped, 0) + count(*) FILTER (WHERE _kind = 'live') OVER w AS _number
        FROM ${previous} WHERE _opens WINDOW w AS (${by effect} ROWS UNBOUNDED PRECEDING)
        """);
  }

  private void applyRoles(Stages stages) {
    List<Attribute> spanning = db.dimension().withRole(Role.OVERWRITE, Role.FIXED);
    stages
        .add(
            "started",
            """
            SELECT ${values}, _effect, _end, _next_kind, _is_last, _number,
              ${start} AS _from
            FROM ${previous} seen WHERE _kind = 'live'
            ${spans?WINDOW w AS (${by effect} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)}
            """)
        .with("values", stages.values(spanning, Derivation::ofWholeKey))
        .with("start", db.dimension().history() ? start() : db.text("'-infinity'::${time}"))
        .with("spans", !spanning.isEmpty());
    stages
        .add(
            "version",
            db.dimension().history()
                ? """
                      SELECT *, ${to} AS _to, CASE WHEN _end IS NULL THEN 'C' WHEN _next_kind = 'live' THEN 'H' ELSE 'D' END AS _status
                      FROM ${previous}
                      """
                : """
                      -- Type 1 shows the last version.
                      SELECT *, CASE WHEN _end IS NOT NULL THEN 'infinity'::${time} END AS _to, 'C'::text AS _status FROM ${previous} WHERE _is_last
                      """)
        .with("to", db.periods().validTo("_from", "_end"));
  }

  private static String ofWholeKey(Attribute attribute) {
    return (attribute.role() == Role.FIXED ? "first" : "last")
        + "_value("
        + Sql.workName(attribute)
        + ") OVER w";
  }

  /** A key's first version starts at min_valid_from, or where its inferred member did. */
  private Template start() {
    return db.sql(
            """
            CASE WHEN _number > 1 OR _skipped IS NOT NULL${has minimum? OR ${pinned}} THEN ${slot of _effect}
                 ELSE least(${first start}, (SELECT min(_at) FROM ${ledger} mark
                                             WHERE ${mark is seen} AND mark._kind IN ('placeholder', 'floor') AND ${stands})) END
            """)
        .with("pinned", isPinned())
        .with("has minimum", db.dimension().periods().minValidFrom() != null)
        .with("first start", db.periods().firstStart("_effect"));
  }
}
