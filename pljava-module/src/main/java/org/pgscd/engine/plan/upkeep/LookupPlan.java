package org.pgscd.engine.plan.upkeep;

import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Describes a dimension to scd._key_facts, as pieces of SQL, so that one statement can key a fact f
 * by several dimensions. In them, v is a row of one of the queries. The argument link is the number
 * that ends the names of the fact's columns.
 */
public record LookupPlan(DimensionSql db) {
  public Step steps() {
    if (!db.dimension().has(Service.SURROGATE)) {
      return Step.NONE;
    }
    List<UnknownMember> members = db.dimension().declaration().unknownMembers();
    String versions =
        "SELECT ${d.key}, ${d.from} AS _from, coalesce(${history?${d.end}}${not history?NULL::${time}}, 'infinity') AS _end, ${d.surrogate} AS _surrogate FROM ${dimension} d WHERE ${d.version}";
    String changed =
        "SELECT ${key}, bool_or(_action = 'd') AS _deleted FROM ${journal} WHERE _run > @@seen_run GROUP BY ${key}";
    String pieces =
        Sql.list(
            piece("key", db.term("key")),
            piece("matches", new FactKey(db).matches(Alias.named("v"))),
            piece(
                "rows",
                db.text("SELECT ${d.key}, ${d.surrogate} AS _surrogate FROM ${dimension} d")),
            piece("versions", db.text(versions)),
            piece("changed_keys", db.text(changed)),
            piece(
                "unknown",
                db.options().unknownMembers().isEmpty() ? null : surrogate(members.get(0))),
            piece("members", Sql.list(members, this::surrogate)),
            piece("member_of_key", memberOfKey(members)));
    return new Step.Return("SELECT " + pieces);
  }

  private static String piece(String name, @Nullable String sql) {
    return Sql.literal(sql == null ? null : Shards.withPlainNames(sql)) + "::text AS " + name;
  }

  private String surrogate(UnknownMember member) {
    return Sql.literal(member.surrogate())
        + "::"
        + db.dimension().column(Service.SURROGATE).baseType();
  }

  /** The surrogate key of the unknown member whose own key the fact has. */
  private String memberOfKey(List<UnknownMember> members) {
    StringJoiner cases = new StringJoiner(" WHEN ", "CASE WHEN ", " END").setEmptyValue("NULL");
    members.forEach(
        each -> cases.add(db.hasKeyOf(each, new FactKey(db)::part) + " THEN " + surrogate(each)));
    return cases.toString();
  }
}
