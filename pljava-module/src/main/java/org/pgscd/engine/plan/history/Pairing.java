package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Rule 5: pairs each version with the row that has stood for it, in a query that reads the
 * timeline.
 */
record Pairing(DimensionSql db, Versions versions, WorkTable history, boolean marked) {
  /**
   * A row follows its version. But where no two rows may share a start, as when they have no
   * surrogate key, the start decides first.
   */
  Template query() {
    Dimension dimension = db.dimension();
    boolean byStartFirst = dimension.startsAreUnique();
    Columns.Row version = versions.columns().row().from("s", versions.columns());
    KeptValues kept = new KeptValues(db, versions.rules(), history);
    List<String> same = new ArrayList<>();
    for (Attribute attribute : dimension.attributes()) {
      String equal = Alias.S.same(Alias.work("r"), List.of(attribute));
      if (kept.applyTo(attribute)) {
        String spare = kept.keeps(attribute);
        version.set(
            Alias.BARE.value(attribute),
            "CASE WHEN %s THEN %s ELSE %s END"
                .formatted(spare, Alias.work("r").value(attribute), Alias.S.value(attribute)));
        equal = Sql.any(equal, spare);
      }
      same.add(equal);
    }
    return db.sql(
"""
            version AS (
              (${versions})
              ${placeholders}),
            ${claimed}
            -- Of the retired rows with one start, the last to retire is the one that facts point at.
spare AS (
              SELECT DISTINCT ON (${key}, _at) ${key}, _at, ctid AS _row FROM ${history} r
              WHERE _state IN ('version', 'retired')${unclaimed}
              ORDER BY ${key}, _at, _state = 'retired', _age, _address)
            SELECT ${version}, r.ctid AS _row, r._table, r._address, r._state = 'version' AND r._to IS NULL AS _was_open, r._to AS _old_to,
                     r._at <> s._from OR NOT (${same}) AS _revalued,
                     (${old period}) IS DISTINCT FROM (${new period}) AS _moved
              FROM version s
              ${claim}
              LEFT JOIN spare p ON ${p is s} AND p._at = s._from
              LEFT JOIN ${history} r ON r.ctid = ${row}${kept}
            """)
        .with("versions", versions.versions(db.text("PARTITION BY ${key} ORDER BY _stretch")))
        .with("placeholders", marked ? placeholders() : "")
        .with(
            "claimed",
            !dimension.history()
                ? ""
                : versions.rules().redatesVersions() && !byStartFirst
                    ? claimed("held", false) + "\n" + redated()
                    : claimed("claimed", byStartFirst))
        .with("history", history)
        .when(
            "unclaimed",
            dimension.history() && !byStartFirst,
            " AND NOT EXISTS (SELECT FROM claimed c WHERE c._row = r.ctid)")
        .with("version", version)
        .with("same", Sql.all(same))
        .with("old period", period("r"))
        .with("new period", period("s"))
        .with("c is s", db.sameKey("c", "s"))
        .when(
            "claim",
            dimension.history(),
            "LEFT JOIN claimed c ON ${c is s} AND c._stretch = s._stretch")
        .with("p is s", db.sameKey("p", "s"))
        .with("kept", Sql.when(!kept.joins().isEmpty(), "\n" + kept.joins()))
        .with(
            "row",
            !dimension.history()
                ? "p._row"
                : byStartFirst ? "coalesce(p._row, c._row)" : "coalesce(c._row, p._row)");
  }

  private String period(String alias) {
    Dimension dimension = db.dimension();
    return Sql.list(
        alias + "._to",
        Sql.when(dimension.has(Service.STATUS), alias + "._status"),
        Sql.when(dimension.has(Service.VERSION), alias + "._number"));
  }

  /** An inferred member is a placeholder, as stretch 0, whenever its key has no other version. */
  private Template placeholders() {

    return db.sql(
            """
            UNION ALL
            SELECT ${version} FROM ${history} s
            WHERE s._kind IN ('placeholder', 'floor') AND NOT EXISTS (SELECT FROM timeline l WHERE ${l is s} AND l._starts_stretch AND l._kind ${is live})
            """)
        .with(
            "version",
            versions
                .columns()
                .row()
                .from("s", db.columns(db.dimension().carried()))
                .set("_stretch", "0")
                .set("_from", "coalesce(s._version_from, s._at)")
                .set("_stated_at", "coalesce(s._version_from, s._at)")
                .set("_status", "'C'")
                .set("_number", "1"))
        .with("history", history);
  }

  /**
   * Adds to the rows that are held: each that is left goes to the nearest equal version that has
   * none.
   */
  private Template redated() {
    return db.sql(
            """
            claimed AS MATERIALIZED (
              TABLE held
              UNION ALL
              (SELECT DISTINCT ON (${key}, _stretch) ${key}, _stretch, _row
               FROM (SELECT DISTINCT ON (r.ctid) ${s.key}, s._stretch, r.ctid AS _row, r._at,
                            abs(extract(epoch FROM s._from) - extract(epoch FROM r._at)) AS _distance
                     FROM version s JOIN ${history} r ON ${r is s} AND r._state = 'version' AND ${same}
                     WHERE NOT EXISTS (SELECT FROM held l WHERE l._row = r.ctid)
                       AND NOT EXISTS (SELECT FROM held l WHERE ${l is s} AND l._stretch = s._stretch)
                     ORDER BY r.ctid, _distance, s._from) nearest
               ORDER BY ${key}, _stretch, _distance, _at)),
            """)
        .with("history", history)
        .with("r is s", db.sameKey("r", "s"))
        .with("same", Alias.S.same(Alias.work("r"), db.dimension().withRole(Role.TRACK)));
  }

  /**
   * Each row goes to the first stretch that has an observation of its version, and each stretch
   * takes one.
   */
  private Template claimed(String name, boolean byStartFirst) {
    return db.sql(
            """
            ${name} AS MATERIALIZED (
              SELECT DISTINCT ON (${s.key}, s._stretch) ${s.key}, s._stretch, r.ctid AS _row
              FROM (SELECT DISTINCT ON (${key}, _stored_from) * FROM (
                      SELECT ${key}, _stretch, _stored_from, _from <> _stored_from AS _moves FROM timeline WHERE _visible AND _stored_from IS NOT NULL
                      ${unmoved}
                      ${placeholders}) s
                    ORDER BY ${key}, _stored_from, _moves, _stretch) s
              JOIN ${history} r ON ${r is s} AND r._state = 'version' AND r._at = s._stored_from
              ${free}
              ORDER BY ${s.key}, s._stretch, s._moves, s._stored_from),
            """)
        .with("history", history)
        .with("name", name)
        .with("r is s", db.sameKey("r", "s"))
        .with("same", Alias.S.same(Alias.work("r"), db.dimension().borrowedFromRows()))
        // Where observations move, a row first stays with an equal version that has its start.
        .when(
            "unmoved",
            versions.rules().movesObservations(),
            """
            UNION ALL
            SELECT ${s.key}, s._stretch, s._from, false FROM timeline s JOIN ${history} r ON ${r is s} AND r._state = 'version' AND r._at = s._from
            WHERE s._starts_stretch AND s._kind ${is live} AND ${same}
            """)
        .when(
            "placeholders",
            marked,
            """
            UNION ALL
            SELECT ${s.key}, coalesce(l._stretch, 0), min(r._at), false
            FROM ${history} s JOIN ${history} r ON ${r is s} AND r._state = 'version'
            LEFT JOIN timeline l ON ${l is s} AND l._starts_stretch AND l._number = 1 AND l._kind ${is live}
            WHERE s._kind = 'placeholder' OR s._kind = 'floor' AND l._stretch IS NULL GROUP BY ${s.key}, l._stretch
            """)
        .when(
            "free",
            byStartFirst,
            "WHERE NOT EXISTS (SELECT FROM version l WHERE ${l is s} AND l._from = s._stored_from)");
  }
}
