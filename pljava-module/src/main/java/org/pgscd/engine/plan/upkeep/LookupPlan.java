package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Describes a dimension to scd._key_facts, as pieces of SQL, so that one statement can key a fact f
 * by several dimensions. In them, v is a row of one of the queries. Its arguments are link, the
 * number that ends the names of the fact's columns, and seen_run.
 */
public record LookupPlan(DimensionSql db) {
  public List<Step> steps() {
    Dimension dimension = db.dimension();
    if (!dimension.has(Service.SURROGATE)) {
      return List.of();
    }
    String surrogate = db.column("d.", Service.SURROGATE);
    List<UnknownMember> declared = dimension.declaration().declaredMembers();
    Map<String, @Nullable String> pieces = new LinkedHashMap<>();
    pieces.put("key", db.term("key"));
    pieces.put("matches", new FactKey(db).matches(Alias.work("v")));
    pieces.put(
        "rows",
        db.sql("SELECT ${d.key}, ${surrogate} AS _surrogate FROM ${dimension} d")
            .with("surrogate", surrogate)
            .toString());
    pieces.put(
        "versions",
        db.sql(
                "SELECT ${d.key}, ${d.from} AS _from, coalesce(${end}, 'infinity') AS _end, ${surrogate} AS _surrogate FROM ${dimension} d WHERE ${d.version}")
            .with("end", dimension.history() ? db.term("d.end") : db.periods().time(null))
            .with("surrogate", surrogate)
            .toString());
    pieces.put(
        "changed_keys",
        db.text(
            "SELECT ${key}, bool_or(_action = 'd') AS _deleted FROM ${journal} WHERE _run > @@seen_run GROUP BY ${key}"));
    pieces.put("unknown", declared.isEmpty() ? null : surrogate(declared.get(0)));
    pieces.put(
        "members",
        Sql.list(dimension.declaration().unknownMembers().stream().map(this::surrogate).toList()));
    pieces.put("member_of_key", memberOfKey());
    List<String> columns = new ArrayList<>();
    pieces.forEach(
        (name, sql) ->
            columns.add(
                Sql.literal(sql == null ? null : Shards.withPlainNames(sql))
                    + "::text AS "
                    + name));
    return List.of(new Step.Return("SELECT " + Sql.list(columns)));
  }

  private String surrogate(UnknownMember member) {
    return Sql.literal(member.surrogate())
        + "::"
        + db.dimension().column(Service.SURROGATE).baseType();
  }

  /** The surrogate key of the unknown member whose own key the fact has. */
  private String memberOfKey() {
    StringBuilder cases = new StringBuilder();
    for (UnknownMember member : db.dimension().declaration().unknownMembers()) {
      cases.append(
          " WHEN %s THEN %s"
              .formatted(db.hasKeyOf(member, new FactKey(db)::part), surrogate(member)));
    }
    return cases.isEmpty() ? "NULL" : "CASE" + cases + " END";
  }
}
