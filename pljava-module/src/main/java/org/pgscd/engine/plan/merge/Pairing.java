package org.pgscd.engine.plan.merge;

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

/** Rule 5: pairs each version with the row that has stood for it, as the table "paired". */
record Pairing(DimensionSql db, WorkTable history, boolean marked) {
  /**
   * A row follows its version. But a row with no surrogate key is known by its start, which no two
   * may share, so there the start decides first.
   */
  Template tables() {
    Dimension dimension = db.dimension();
    boolean byStartFirst = !dimension.has(Service.SURROGATE);
    Columns.Row version = new Versions(db).columns().row().from("s", new Versions(db).columns());
    List<String> spared = new ArrayList<>();
    List<String> same = new ArrayList<>();
    for (Attribute attribute : dimension.attributes()) {
      String equal = Alias.S.same(Alias.work("r"), List.of(attribute));
      if (dimension.declaration().inherited()
          && dimension.history()
          && attribute.role().spansVersions()) {
        // Inherited rows may disagree on a value that spans versions. They do until that value
        // changes.
        Alias shown = Alias.work("shown_" + attribute.role().word());
        String spare =
            "r._state = 'version' AND " + Alias.S.same(shown, dimension.withRole(attribute.role()));
        version.set(
            Alias.BARE.value(attribute),
            "CASE WHEN %s THEN %s ELSE %s END"
                .formatted(spare, Alias.work("r").value(attribute), Alias.S.value(attribute)));
        equal = Sql.any(equal, spare);
        String join = shown(shown, attribute.role());
        if (!spared.contains(join)) {
          spared.add(join);
        }
      }
      same.add(equal);
    }
    return db.sql(
            """
            version AS (
              (${versions})
              ${placeholders}),
            ${claimed}
            spare AS (
              SELECT DISTINCT ON (${key}, _at) ${key}, _at, ctid AS _row FROM ${history} r
              WHERE _state IN ('version', 'retired')${unclaimed}
              ORDER BY ${key}, _at, _state = 'retired', _address),
            paired AS MATERIALIZED (
              SELECT ${version}, r.ctid AS _row, r._table, r._address, r._state = 'version' AND r._to IS NULL AS _was_open, r._to AS _old_to,
                     r._at <> s._from OR NOT (${same}) AS _revalued,
                     (${old period}) IS DISTINCT FROM (${new period}) AS _moved
              FROM version s
              ${claim}
              LEFT JOIN spare p ON ${p is s} AND p._at = s._from
              ${spared}
              LEFT JOIN ${history} r ON r.ctid = ${row})
            """)
        .with("versions", new Versions(db).versions())
        .with("placeholders", marked ? placeholders() : "")
        .with("claimed", dimension.history() ? claimed(byStartFirst) : "")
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
        .with("spared", String.join("\n", spared))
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

  /** Joins the row that has shown the key's value of a role: its first, or its last. */
  private String shown(Alias alias, Role role) {
    return db.sql(
            "LEFT JOIN (SELECT DISTINCT ON (${key}) * FROM ${history} WHERE _state = 'version' ORDER BY ${key}, _at${last}) ${alias} ON ${same key}")
        .with("history", history)
        .when("last", !role.takesFirst(), " DESC")
        .with("alias", alias.name())
        .with("same key", db.sameKey(alias.name(), "s"))
        .toString();
  }

  /** A placeholder stays a version, as stretch 0, until its key has a live observation. */
  private Template placeholders() {
    Versions versions = new Versions(db);
    return db.sql(
            """
            UNION ALL
            SELECT ${version} FROM ${history} s
            WHERE s._kind = 'placeholder' AND NOT EXISTS (SELECT FROM timeline l WHERE ${l is s} AND l._breaks AND l._kind ${is live})
            """)
        .with(
            "version",
            versions
                .columns()
                .row()
                .from("s", db.columns(db.dimension().carried()))
                .set("_stretch", "0")
                .set("_from", "s._version_from")
                .set("_stated_at", "s._version_from")
                .set("_status", "'C'")
                .set("_number", "1"))
        .with("history", history);
  }

  /**
   * Each row goes to the first stretch that has an observation of its version, and each stretch
   * takes one.
   */
  private Template claimed(boolean byStartFirst) {
    return db.sql(
            """
            claimed AS MATERIALIZED (
              SELECT DISTINCT ON (${s.key}, s._stretch) ${s.key}, s._stretch, r.ctid AS _row
              FROM (SELECT DISTINCT ON (${key}, _claim) * FROM (
                      SELECT ${key}, _stretch, _claim, _from <> _claim AS _moves FROM timeline WHERE _visible AND _claim IS NOT NULL
                      ${unmoved}
                      ${placeholders}) s
                    ORDER BY ${key}, _claim, _moves, _stretch) s
              JOIN ${history} r ON ${r is s} AND r._state = 'version' AND r._at = s._claim
              ${free}
              ORDER BY ${s.key}, s._stretch, s._moves, s._claim),
            """)
        .with("history", history)
        .with("r is s", db.sameKey("r", "s"))
        .with("same", Alias.S.same(Alias.work("r"), db.dimension().shared()))
        // Where observations move, a row first stays with an equal version that has its start.
        .when(
            "unmoved",
            db.kind().softDeletes() || db.kind().sequenced(),
            """
            UNION ALL
            SELECT ${s.key}, s._stretch, s._from, false FROM timeline s JOIN ${history} r ON ${r is s} AND r._state = 'version' AND r._at = s._from
            WHERE s._breaks AND s._kind ${is live} AND ${same}
            """)
        .when(
            "placeholders",
            marked,
            """
            UNION ALL
            SELECT ${s.key}, coalesce(l._stretch, 0), min(r._at), false
            FROM ${history} s JOIN ${history} r ON ${r is s} AND r._state = 'version'
            LEFT JOIN timeline l ON ${l is s} AND l._breaks AND l._number = 1 AND l._kind ${is live}
            WHERE s._kind = 'placeholder' GROUP BY ${s.key}, l._stretch
            """)
        .when(
            "free",
            byStartFirst,
            "WHERE NOT EXISTS (SELECT FROM version l WHERE ${l is s} AND l._from = s._claim)");
  }
}
