package org.pgscd.engine.plan.history;

import org.pgscd.engine.plan.table.DimensionSql;

/**
 * The first stages of the {@link Derivation}. They give each observation its _effect, the time at
 * which it takes effect. For most that is their own, so a late row simply sorts into its place
 * among its key's. The later stages then split the key into versions anew.
 */
record Placement(DimensionSql db, Stages stages) {
  void place() {
    if (db.reading().fullExtract() && db.dimension().scoped()) {
      dropAbsencesElsewhere();
    }
    if (db.timing().ordersByPosition()) {
      followSequence();
    } else if (db.timing().turns()) {
      placeTurns();
      dropOvertaken("_at");
    } else if (db.timing().timedDeletions()) {
      placeDeletionsBeforeTheirRuns();
      dropOvertaken("_arrival");
    } else {
      stages.add("placed", "SELECT *, _at AS _effect FROM ${previous}");
    }
    stages.orderByEffect();
  }

  /** A window cannot fetch the last value that meets a condition, but it can the greatest array. */
  private void dropAbsencesElsewhere() {
    stages.add(
        "in_scope",
        """
        -- An extract ends only the keys that were last seen in its scope.
        SELECT * FROM (
          SELECT *, (max(ARRAY[_place, jsonb_hash_extended(${scope}, 0)]) FILTER (WHERE _kind = 'live') OVER (PARTITION BY ${key} ORDER BY _place))[2] <> jsonb_hash_extended(${scope}, 0) AS _elsewhere
          FROM (SELECT *, row_number() OVER (${in order}) AS _place FROM ${previous}) seen) seen
        WHERE (_elsewhere AND ${dated?_kind = 'absent'}${not dated?_kind <> 'live'}) IS NOT TRUE
        """);
  }

  private void followSequence() {
    if (db.timing().turns()) {
      stages.add(
          "turned",
          "SELECT *, _renews AND lag(_at) OVER (${in order}) = _at AS _turns FROM ${previous}");
    }
    String turned =
        "CASE WHEN _turns THEN greatest(_seen_at, _at + interval '1 microsecond') ELSE _at END";
    stages
        .add(
            "placed",
            """
            -- A change takes effect at the greatest time so far in the sequence.
            SELECT *, max(${own time}) OVER (${in order} ROWS UNBOUNDED PRECEDING) AS _effect FROM ${previous}
            """)
        .with("own time", db.timing().turns() ? turned : "_at");
  }

  private void placeTurns() {
    // An adopted gap was no row, so a row of its time has moved. But an extract's returns all have
    // that time.
    String recorded =
        db.reading().fullExtract()
            ? "lag(_id) OVER w IS NOT NULL"
            : "lag(_id IS NOT NULL AND (_kind = 'live' OR _run IS NOT NULL)) OVER w";
    stages
        .add(
            "turned",
            """
            -- A row turns if it ends, reopens or renews its key, and has the time of the row before it.
            SELECT *, lag(_at) OVER w = _at AND ${recorded} AND (_renews OR (_kind = 'live') <> (lag(_kind) OVER w = 'live')) AS _turns,
                   max(_at) FILTER (WHERE _kind = 'live' AND _id IS NOT NULL) OVER w + interval '1 microsecond' AS _earliest
            FROM ${previous} WINDOW w AS (${in order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
            """)
        .with("recorded", recorded);
    stages.add(
        "timed",
        """
        -- A turn takes effect when it was seen, and not before what it follows. Any other row joins the one before it.
        SELECT *, max(CASE ${timed deletions?WHEN _ends_at IS NOT NULL THEN greatest(_ends_at, _earliest)}
                           WHEN _turns THEN greatest(_seen_at, _at, _earliest) ELSE _at END) OVER w AS _effect
        FROM ${previous} WINDOW w AS (PARTITION BY ${key}, _at ORDER BY ${oldest first} ROWS UNBOUNDED PRECEDING)
        """);
  }

  private void placeDeletionsBeforeTheirRuns() {
    stages
        .add(
            "timed",
            """
            -- A deletion takes effect at its own time, between the key's last change and its run.
            SELECT *, CASE WHEN _ends_at IS NULL THEN _at
                           ELSE least(_at, greatest(_ends_at, max(_at) FILTER (WHERE _kind = 'live' AND _changes) OVER w + interval '1 microsecond')) END AS _effect
            FROM (SELECT *, row_number() OVER w AS _arrival, ${changes} AS _changes FROM ${previous} WINDOW w AS (${in order})) seen
            WINDOW w AS (${in order} ROWS UNBOUNDED PRECEDING)
            """)
        .with("changes", db.ledger().differsFromPrevious(db.dimension().following()));
  }

  private void dropOvertaken(String time) {
    stages.orderByEffect();
    stages
        .add(
            "placed",
            """
            -- A row does not count if one with a later time takes effect before it. A deletion time always does.
            SELECT * FROM (SELECT *, max(${own time}) OVER (${in order} ROWS UNBOUNDED PRECEDING) AS _latest FROM ${previous}) seen
            WHERE ${own time} = _latest${timed deletions? OR _ends_at IS NOT NULL}
            """)
        .with("own time", time);
  }
}
