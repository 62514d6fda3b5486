package org.pgscd.engine.plan.table;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** What a mark l of kind erased does to its key's values. The mark holds their replacements. */
public record Erasure(DimensionSql db) {
  /** Whether the mark covers a column. One with no list covers them all. */
  public static String covers(Attribute attribute) {
    return "coalesce(" + Sql.literal(attribute.name()) + " = ANY (l._columns), true)";
  }

  public static String masked(Attribute attribute, Alias row) {
    return Sql.either(covers(attribute), Alias.L.value(attribute), row.value(attribute));
  }

  /** A set of some attributes, less those that the mark covers. */
  public String without(List<Attribute> attributes, String set) {
    return db.ledger()
        .setOf(attributes, each -> db.ledger().isIn(each, set) + " AND NOT " + covers(each));
  }

  /** Whether row d has a value that the mark should have replaced. */
  public String survives() {
    return Sql.any(
        db.dimension().attributes(),
        each -> covers(each) + " AND " + Alias.L.differs(Alias.D, each));
  }

  /**
   * A source row as JSON, blanked. With no list, that takes the columns that are not carried too.
   */
  public Template maskedSourceRow(String json, String columns) {
    return db.sql(
            """
            (SELECT jsonb_object_agg(_name, CASE WHEN _name = ANY (${key names}) OR lower(_name) <> ALL (lower(${columns}::text)::text[]) THEN _value END)
             FROM jsonb_each(${json}) e (_name, _value))
            """)
        .with("key names", Sql.array(db.dimension().key().stream().map(Attribute::source).toList()))
        .with("columns", columns)
        .with("json", json);
  }
}
