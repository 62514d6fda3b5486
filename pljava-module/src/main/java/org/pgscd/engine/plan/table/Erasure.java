package org.pgscd.engine.plan.table;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.sql.Sql;

/** What a mark l of kind erased does to its key's values. The mark holds their replacements. */
public record Erasure(DimensionSql db) {
  /** Whether the mark covers a column. One with no list covers them all. */
  public String covers(String column) {
    return "coalesce(" + Sql.literal(column) + " = ANY (l._columns), true)";
  }

  public String masked(Attribute attribute, Alias row) {
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(covers(attribute.name()), Alias.L.value(attribute), row.value(attribute));
  }

  /** A set of some attributes, less those that the mark covers. */
  public String without(List<Attribute> attributes, String set) {
    return db.ledger()
        .setOf(
            attributes,
            attribute -> db.ledger().isIn(attribute, set) + " AND NOT " + covers(attribute.name()));
  }

  /** Whether row d has a value in some attributes that the mark should have replaced. */
  public String survivesIn(List<Attribute> attributes) {
    return Sql.any(
        attributes.stream()
            .map(
                attribute ->
                    covers(attribute.name()) + " AND " + Alias.L.differs(Alias.D, attribute))
            .toList());
  }

  /**
   * A source row as JSON, blanked. With no list, that takes the columns that are not carried too.
   */
  public String maskedSourceRow(String json, String columns) {
    return db.sql(
            """
            (SELECT jsonb_object_agg(_name, CASE WHEN _name = ANY (${key names}) OR lower(_name) <> ALL (lower(${columns}::text)::text[]) THEN _value END)
             FROM jsonb_each(${json}) e (_name, _value))
            """)
        .with(
            "key names",
            Sql.array(db.dimension().key().stream().map(part -> part.carried().source()).toList()))
        .with("columns", columns)
        .with("json", json)
        .toString();
  }
}
