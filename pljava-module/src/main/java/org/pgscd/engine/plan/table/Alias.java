package org.pgscd.engine.plan.table;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.sql.Sql;

/**
 * A name for a row in a statement. The rows d and n are the dimension's. Outside it, our columns
 * start with one underscore, and a user's column that does so gains a second.
 */
public record Alias(String name, boolean isDimension) {
  /** A row of the dimension. */
  public static final Alias D = named("d");

  /** A row of the source, or of the batch taken from it. */
  public static final Alias S = named("s");

  /** A row of the ledger. */
  public static final Alias L = named("l");

  /** Columns of a work table, unqualified. */
  public static final Alias BARE = named("");

  public static Alias named(String name) {
    return new Alias(name, name.equals("d") || name.equals("n"));
  }

  /** The column's value, in its base type. */
  public String value(Attribute attribute) {
    if (!isDimension) {
      return (name.isEmpty() ? "" : name + ".") + Sql.workName(attribute);
    }
    boolean domain = !attribute.column().declaredType().equals(attribute.type());
    return name + "." + Sql.name(attribute.name()) + Sql.when(domain, "::" + attribute.type());
  }

  public String values(List<Attribute> attributes) {
    return Sql.list(attributes, this::value);
  }

  /** The values as a select list that names them as work tables do. */
  public String selected(List<Attribute> attributes) {
    return Sql.list(
        attributes, each -> value(each) + Sql.when(isDimension, " AS " + Sql.workName(each)));
  }

  /** The value in a form that sorts, and is equal exactly when the values are. */
  public String comparable(Attribute attribute) {
    return comparable(attribute.column(), value(attribute));
  }

  public static String comparable(Column column, String value) {
    String type = column.baseType();
    boolean json = type.equals("json") || type.equals("json[]");
    return column.equality() != null
        ? value
        : value + "::" + (json ? type.replace("json", "jsonb") : "text");
  }

  /** Whether this row and another have equal values, NULL being equal to NULL. */
  public String same(Alias other, List<Attribute> attributes) {
    return Sql.all(attributes, each -> same(other, each));
  }

  public String same(Alias other, Attribute attribute) {
    return notDistinct(attribute.column(), comparable(attribute), other.comparable(attribute));
  }

  public String differs(Alias other, Attribute attribute) {
    return "NOT " + same(other, attribute);
  }

  /**
   * Whether the values, or a list of others, differ from those of the row before in window w, or
   * there is none.
   */
  public String differsFromPrevious(List<Attribute> attributes, String others) {
    // Whole records compare by each type's own equality.
    String row = "ROW(" + Sql.list(others, Sql.list(attributes, this::comparable)) + ")";
    return "lag(" + row + ") OVER w\n  IS DISTINCT FROM " + row;
  }

  /** Whether this row and another have the same key, in a form that indexes and hashes serve. */
  public String matches(Alias other, List<Attribute> key) {
    return Sql.all(key, part -> compare(part.column(), value(part), "=", other.value(part)));
  }

  public static String notDistinct(Column column, String left, String right) {
    return operator(column, "=").equals("=")
        ? "(" + left + " IS NOT DISTINCT FROM " + right + ")"
        : "coalesce(%s, num_nulls(%s, %s) = 2)"
            .formatted(compare(column, left, "=", right), left, right);
  }

  public static String compare(Column column, String left, String symbol, String right) {
    return left + " " + operator(column, symbol) + " " + right;
  }

  /**
   * An extension's operator is named in full: off the search_path, citext would compare as text.
   */
  public static String operator(Column column, String symbol) {
    String schema = column.equality();
    return schema == null || schema.equals("pg_catalog")
        ? symbol
        : "OPERATOR(" + Sql.name(schema) + "." + symbol + ")";
  }
}
