package org.pgscd.engine.plan.history;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Template;

/**
 * A chain of named WITH queries, each of which reads the one before. The first reads "observed".
 */
final class Stages {
  private final DimensionSql db;
  private final Map<String, Template> stages = new LinkedHashMap<>();
  private String previous = "observed";
  private String order = "${oldest first}";

  Stages(DimensionSql db) {
    this.db = db;
  }

  /** Adds a stage, which has the windows that stages share, and may be given more terms. */
  Template add(String name, String template) {
    Template stage =
        db.sql(template)
            .with("previous", previous)
            .with("in order", db.text("PARTITION BY ${key} ORDER BY " + order))
            .with("by effect", db.text("PARTITION BY ${key} ORDER BY _effect"));
    stages.put(name, stage);
    previous = name;
    return stage;
  }

  /** From here on, "in order" is by the time at which observations take effect. */
  void orderByEffect() {
    order = "_effect, ${oldest first}";
  }

  /** A select list of the key and the values, with some replaced. */
  Columns.Row values(List<Attribute> replaced, Function<Attribute, String> value) {
    return new Columns(db.dimension().carried()).unchanged().setEach(replaced, value);
  }

  @Override
  public String toString() {
    StringJoiner chain = new StringJoiner(",\n");
    stages.forEach(
        (name, query) -> chain.add(Template.of(name + " AS (\n  ${query})").with("query", query)));
    return chain.toString();
  }
}
