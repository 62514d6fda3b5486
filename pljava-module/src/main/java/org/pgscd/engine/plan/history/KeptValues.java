package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.WorkTable;

/**
 * Rows that were adopted, or written under other roles, need not hold the untracked values that
 * their observations would give. Such a row r keeps a value until a new observation changes the one
 * that its role picks.
 */
record KeptValues(DimensionSql db, TimeRules rules, WorkTable history) {
  boolean applyTo(Attribute attribute) {
    return db.dimension().declaration().hasRowsOfOtherRules() && attribute.role() != Role.TRACK;
  }

  /** Whether row r keeps its own value in place of that of version s. */
  String keeps(Attribute attribute) {
    return Sql.all(
        "r._state = 'version'",
        // The current row follows the source.
        Sql.when(attribute.role() == Role.UPDATE_LATEST, "s._to IS NOT NULL"),
        picked(attribute).name() + "._at IS NOT NULL",
        Alias.S.same(picked(attribute), List.of(attribute)));
  }

  /** The joins that {@link #keeps} needs. They come after that of r. */
  String joins() {
    Map<String, List<Attribute>> groups = new TreeMap<>();
    db.dimension().attributes().stream()
        .filter(this::applyTo)
        .forEach(
            attribute ->
                groups
                    .computeIfAbsent(picked(attribute).name(), name -> new ArrayList<>())
                    .add(attribute));
    return String.join("\n", groups.values().stream().map(this::join).toList());
  }

  /** A column that was added later is picked from the first observation that has it. */
  private Alias picked(Attribute attribute) {
    return Alias.work(
        "stored_"
            + attribute.role().word()
            + Sql.when(attribute.carried().addedLater(), "_" + db.ledger().number(attribute)));
  }

  /** Joins what the role of some attributes picked before this write. */
  private String join(List<Attribute> attributes) {
    Attribute first = attributes.get(0);
    Role role = first.role();
    String alias = picked(first).name();
    String candidates =
        role == Role.OVERWRITE
            ? "_state = 'version'"
            : db.dimension().history()
                ? "_row_from IS NOT NULL AND _origin <> 'arrived'"
                : db.text("_kind ${is live} AND _origin <> 'arrived'");
    return db.sql(
            """
            LEFT JOIN (SELECT DISTINCT ON (${key}${of version}) ${key}, _version, _at, ${values}
                       FROM (SELECT *, max(_row_from) OVER w AS _version, row_number() OVER w AS _strength
                             FROM ${history} WHERE ${candidates} WINDOW w AS (PARTITION BY ${key} ORDER BY _at, ${strongest last})) s
                       ORDER BY ${key}${of version}, ${having it}_at${last}, _strength DESC) ${alias} ON ${same key}${same version}
            """)
        .with("values", Alias.BARE.values(attributes))
        .with("history", history)
        .with("candidates", candidates)
        .with("alias", alias)
        .with("same key", db.sameKey(alias, "s"))
        .with(
            "having it",
            Sql.when(first.carried().addedLater(), db.ledger().isIn(first, "_lacks") + ", "))
        .with("strongest last", rules.strongestLast())
        .when("last", !role.takesFirst(), " DESC")
        .when("of version", !role.spansVersions(), ", _version")
        .when("same version", !role.spansVersions(), " AND ${alias}._version = r._at")
        .toString();
  }
}
