package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Template;

/** A chain of named WITH queries, each of which reads the one before. */
final class Stages {
  private final DimensionSql db;
  private final List<String> stages = new ArrayList<>();
  private String previous;
  private String order;

  Stages(DimensionSql db, String first) {
    this.db = db;
    previous = first;
    order = db.ledger().oldestFirst();
  }

  /** A template for the next stage, with the windows that stages share. */
  Template sql(String template) {
    return db.sql(template)
        .with("previous", previous)
        .with("in order", "PARTITION BY " + db.term("key") + " ORDER BY " + order)
        .with("by effect", db.text("PARTITION BY ${key} ORDER BY _effect"));
  }

  /** From here on, "in order" is by the time at which observations take effect. */
  void orderByEffect() {
    order = "_effect, " + db.ledger().oldestFirst();
  }

  void add(String name, Template query) {
    stages.add(
        Template.of("${name} AS (\n  ${query})")
            .with("name", name)
            .with("query", query)
            .toString());
    previous = name;
  }

  /** A select list of the key and the values as they are. */
  Columns.Row carried() {
    return db.columns(db.dimension().carried()).unchanged();
  }

  /** The same, with some values replaced by a pattern of their names. */
  Columns.Row values(List<Attribute> replaced, String pattern) {
    Columns.Row row = carried();
    replaced.stream()
        .map(Alias.BARE::value)
        .forEach(name -> row.set(name, pattern.formatted(name)));
    return row;
  }

  @Override
  public String toString() {
    return String.join(",\n", stages);
  }
}
