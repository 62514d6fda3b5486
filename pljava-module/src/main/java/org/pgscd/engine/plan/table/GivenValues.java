package org.pgscd.engine.plan.table;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.sql.Sql;

/** The JSON arguments of a call, as rows with the dimension's types. */
public record GivenValues(DimensionSql db) {
  /** A row of values from a variable. Unlike a cast, this never cuts one to fit. */
  public String row(String variable, List<Attribute> attributes) {
    List<String> columns =
        attributes.stream()
            .map(attribute -> Sql.name(attribute.name()) + " " + attribute.column().baseType())
            .toList();
    List<String> values =
        attributes.stream()
            .map(
                attribute ->
                    Sql.name(attribute.name())
                        + Sql.collation(attribute.column())
                        + " AS "
                        + Alias.BARE.value(attribute))
            .toList();
    return "(SELECT %s FROM jsonb_to_record(%s) given (%s))"
        .formatted(Sql.list(values), db.text(variable), Sql.list(columns));
  }

  /** The argument key as a row s. On a cluster, only the shard that it belongs to has it. */
  public String key() {
    return db.location().own(row("@key", db.dimension().key())) + " s";
  }
}
