package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** The changes that give a table beside a dimension some columns and types. */
final class Alterations {
  private final Table table;
  private final List<String> changes = new ArrayList<>();

  Alterations(Table table) {
    this.table = table;
  }

  static String type(Column column) {
    return column.baseType() + Sql.collation(column);
  }

  Alterations fit(List<Attribute> attributes) {
    attributes.forEach(each -> fit(each.workName(), type(each.column()), each.type()));
    return this;
  }

  void fit(String name, String type, String castTo) {
    Column kept = table.columns().get(name);
    if (kept == null) {
      add("ADD COLUMN " + Sql.name(name) + " " + type);
    } else if (!type(kept).equals(type)) {
      add("ALTER %1$s TYPE %2$s USING %1$s::%3$s".formatted(Sql.name(name), type, castTo));
    }
  }

  void add(String change) {
    changes.add(change);
  }

  /** It is empty if the table has them. */
  Step step() {
    String statement = "ALTER TABLE " + Sql.name(table.name()) + " " + Sql.list(changes);
    return changes.isEmpty() ? Step.NONE : new Step.Run("Change the columns.", statement);
  }
}
