package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** A row f of the fact table that scd.assign_keys was given, as SQL. */
record FactSql(DimensionSql db) {
  String time() {
    return db.text("@@occurred_at::${time}");
  }

  private String part(Attribute part) {
    String column = db.text("@@key_" + (db.dimension().key().indexOf(part) + 1));
    // An extension's operator takes only its own type.
    return column
        + Sql.when(!Alias.operator(part.column(), "=").equals("="), "::" + part.column().baseType())
        + Sql.collation(part.column());
  }

  /** The variable key_n is the row's alias and a quoted column. */
  List<Step> checkColocated() {
    if (!(db.location() instanceof Shards shards)) {
      return List.of();
    }
    int position = db.dimension().key().indexOf(shards.by()) + 1;
    return List.of(
        shards.checkColocated(
            db.text("@fact"), db.text("(parse_ident(@key_" + position + "))[2]")));
  }

  /** Its key, as a select list. */
  String key() {
    return Sql.list(
        db.dimension().key().stream()
            .map(part -> part(part) + " AS " + Alias.BARE.value(part))
            .toList());
  }

  /** Whether its key has a NULL, or is the unknown member's own. */
  String hasNoKey() {
    List<Attribute> key = db.dimension().key();
    UnknownMember unknown = db.dimension().declaration().unknown();
    List<String> same = new ArrayList<>();
    for (String value : unknown == null ? List.<String>of() : unknown.key()) {
      Attribute part = key.get(same.size());
      same.add(
          "%s %s %s::%s"
              .formatted(
                  part(part),
                  Alias.operator(part.column(), "="),
                  Sql.literal(value),
                  part.column().baseType()));
    }
    return Sql.any(
        "num_nulls(" + Sql.list(key.stream().map(this::part).toList()) + ") > 0",
        Sql.when(!same.isEmpty(), Sql.all(same)));
  }

  String matches(Alias other) {
    return Sql.all(
        db.dimension().key().stream()
            .map(
                part ->
                    other.value(part) + " " + Alias.operator(part.column(), "=") + " " + part(part))
            .toList());
  }
}
