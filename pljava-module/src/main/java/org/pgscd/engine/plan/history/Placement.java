package org.pgscd.engine.plan.history;

import org.pgscd.engine.definition.TimeRules;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/**
 * The first stages of the {@link Derivation}. They give each observation its _effect, the time at
 * which it takes effect. For most that is their own, so a late row simply sorts into its place
 * among its key's. The later stages then split the key into versions anew.
 */
record Placement(DimensionSql db) {

  void place(Stages stages) {
    TimeRules timing = db.timing();
    if (timing.scoped()) {
      dropAbsencesElsewhere(stages);
    }
    if (timing.ordersByPosition()) {
      followSequence(stages);
    } else if (timing.turns()) {
      placeTurns(stages);
      dropOvertaken(stages, "_at");
    } else if (timing.timedDeletions()) {
      placeDeletionsBeforeTheirRuns(stages);
      dropOvertaken(stages, "_arrival");
    } else {
      stages.add("placed", stages.sql("SELECT *, _at AS _effect FROM ${previous}"));
    }
    stages.orderByEffect();
  }

  /** A window cannot fetch the last value that meets a condition, but it can the greatest array. */
  private void dropAbsencesElsewhere(Stages stages) {
    stages.add(
        "in_scope",
        stages
            .sql(
                """
                -- An extract ends only the keys that were last seen in its scope.
                SELECT * FROM (
                  SELECT *, (max(ARRAY[_place, ${scope}]) FILTER (WHERE _kind = 'live') OVER (PARTITION BY ${key} ORDER BY _place))[2] <> ${scope} AS _elsewhere
                  FROM (SELECT *, row_number() OVER (${in order}) AS _place FROM ${previous}) seen) seen
                WHERE (_elsewhere AND ${missing}) IS NOT TRUE
                """)
            .with("scope", "jsonb_hash_extended(" + db.scope(Alias.BARE) + ", 0)")
            .with("missing", db.timing().dated() ? "_kind = 'absent'" : "_kind <> 'live'"));
  }

  private void followSequence(Stages stages) {
    if (db.timing().turns()) {
      stages.add(
          "turned",
          stages.sql(
              "SELECT *, _renews AND lag(_at) OVER (${in order}) = _at AS _turns FROM ${previous}"));
    }
    stages.add(
        "placed",
        stages
            .sql(
                """
                -- A change takes effect at the greatest time so far in the sequence.
                SELECT *, max(${time}) OVER (${in order} ROWS UNBOUNDED PRECEDING) AS _effect FROM ${previous}
                """)
            .with(
                "time",
                db.timing().turns()
                    ? "CASE WHEN _turns THEN greatest(_seen_at, _at + interval '1 microsecond') ELSE _at END"
                    : "_at"));
  }

  private void placeTurns(Stages stages) {
    stages.add(
        "turned",
        stages
            .sql(
                """
            -- A row turns if it ends, reopens or renews its key, and has the time of the row before it.
            SELECT *, lag(_at) OVER w = _at AND ${recorded} AND (_renews OR (_kind = 'live') <> (lag(_kind) OVER w = 'live')) AS _turns,
                   max(_at) FILTER (WHERE _kind = 'live' AND _id IS NOT NULL) OVER w + interval '1 microsecond' AS _earliest
            FROM ${previous} WINDOW w AS (${in order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
            """)
            // An adopted gap was no row, so a row of its time has moved. But an extract's returns
            // all have that time.
            .with(
                "recorded",
                db.options().reading().fullExtract()
                    ? "lag(_id) OVER w IS NOT NULL"
                    : "lag(_id IS NOT NULL AND (_kind = 'live' OR _run IS NOT NULL)) OVER w"));
    stages.add(
        "timed",
        stages
            .sql(
                """
                -- A turn takes effect when it was seen, and not before what it follows. Any other row joins the one before it.
                SELECT *, max(CASE ${timed}WHEN _turns THEN greatest(_seen_at, _at, _earliest) ELSE _at END) OVER w AS _effect
                FROM ${previous} WINDOW w AS (PARTITION BY ${key}, _at ORDER BY ${order} ROWS UNBOUNDED PRECEDING)
                """)
            .with(
                "timed",
                Sql.when(
                    db.timing().timedDeletions(),
                    "WHEN _ends_at IS NOT NULL THEN greatest(_ends_at, _earliest) "))
            .with("order", db.ledger().oldestFirst()));
  }

  private void placeDeletionsBeforeTheirRuns(Stages stages) {
    stages.add(
        "timed",
        stages
            .sql(
                """
                -- A deletion takes effect at its own time, between the key's last change and its run.
                SELECT *, CASE WHEN _ends_at IS NULL THEN _at
                               ELSE least(_at, greatest(_ends_at, max(_at) FILTER (WHERE _kind = 'live' AND _changes) OVER w + interval '1 microsecond')) END AS _effect
                FROM (SELECT *, row_number() OVER w AS _arrival, ${changes} AS _changes FROM ${previous} WINDOW w AS (${in order})) seen
                WINDOW w AS (${in order} ROWS UNBOUNDED PRECEDING)
                """)
            .with(
                "changes",
                Alias.BARE.differsFromPrevious(
                    db.dimension().following(),
                    "_kind",
                    Sql.when(db.dimension().inherits(), "_unstated"),
                    Sql.when(!db.dimension().addedLater().isEmpty(), "_lacks"))));
  }

  private void dropOvertaken(Stages stages, String time) {
    stages.orderByEffect();
    stages.add(
        "placed",
        stages
            .sql(
                """
                -- A row does not count if one with a later time takes effect before it. A deletion time always does.
                SELECT * FROM (SELECT *, max(${own time}) OVER (${in order} ROWS UNBOUNDED PRECEDING) AS _latest FROM ${previous}) seen
                WHERE ${own time} = _latest${timed}
                """)
            .with("own time", time)
            .when("timed", db.timing().timedDeletions(), " OR _ends_at IS NOT NULL"));
  }
}
