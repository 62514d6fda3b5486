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
 * Gives scd.refresh the SQL that finds a fact's version, so that it can key a fact by several
 * dimensions in one statement. Its arguments are seen_run and, as plain names, version, occurred_at
 * and key_1 onwards.
 */
public record LookupPlan(DimensionSql db) {
  public List<Step> steps() {
    Dimension dimension = db.dimension();
    // scd._check_link refuses both.
    if (!dimension.has(Service.SURROGATE) || db.location() instanceof Shards) {
      return List.of();
    }
    FactSql facts = new FactSql(db);
    UnknownMember unknown = dimension.declaration().unknown();
    String matches = facts.matches(Alias.work(db.text("@@version")));
    Map<String, @Nullable String> pieces = new LinkedHashMap<>();
    pieces.put(
        "versions",
        db.sql(
                "SELECT ${d.key}, ${d.from} AS _from, ${d.end} AS _end, ${surrogate} AS _surrogate FROM ${dimension} d WHERE ${d.version}")
            .with("surrogate", db.column("d.", Service.SURROGATE))
            .toString());
    pieces.put("matches", matches);
    pieces.put(
        "covers",
        Sql.all(
            matches,
            Sql.when(
                dimension.history(),
                db.text(
                    "@@occurred_at >= @@version._from AND @@occurred_at < coalesce(@@version._end, 'infinity')"))));
    pieces.put("no_key", facts.hasNoKey());
    pieces.put(
        "unknown",
        unknown == null
            ? null
            : Sql.literal(unknown.surrogate())
                + "::"
                + dimension.column(Service.SURROGATE).baseType());
    pieces.put(
        "changed_keys",
        db.text(
            "SELECT DISTINCT ${key} FROM ${journal} WHERE _run > @@seen_run AND _action <> 'l'"));
    List<String> columns = new ArrayList<>();
    pieces.forEach((name, sql) -> columns.add(Sql.literal(sql) + "::text AS " + name));
    return List.of(new Step.Return("SELECT " + Sql.list(columns)));
  }
}
