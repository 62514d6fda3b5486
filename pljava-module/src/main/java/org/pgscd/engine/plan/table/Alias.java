package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;

/**
 * A name for a row in a statement. Outside the dimension, our columns start with one underscore,
 * and a user's column that does so gains a second.
 */
public record Alias(String name, boolean isDimension) {
  /** A row of the dimension. */
  public static final Alias D = new Alias("d", true);

  /** A row of the source, or of the batch taken from it. */
  public static final Alias S = work("s");

  /** A row of the ledger. */
  public static final Alias L = work("l");

  /** Columns of a work table, unqualified. */
  public static final Alias BARE = work("");

  static Alias named(String name) {
    return name.equals(D.name()) ? D : work(name);
  }

  public static Alias work(String name) {
    return new Alias(name, false);
  }

  public static String workName(String column) {
    return Spelling.beside(column);
  }

  /** The column's value, in its base type. */
  public String value(Attribute attribute) {
    Column column = attribute.column();
    String prefix = name.isEmpty() ? "" : name + ".";
    if (!isDimension) {
      return prefix + Sql.name(workName(column.name()));
    }
    boolean domain = !column.declaredType().equals(column.baseType());
    return prefix + Sql.name(column.name()) + Sql.when(domain, "::" + column.baseType());
  }

  public String values(List<Attribute> attributes) {
    List<String> values = new ArrayList<>();
    for (Attribute attribute : attributes) {
      values.add(value(attribute));
    }
    return Sql.list(values);
  }

  /** The values as a select list that names them as work tables do. */
  public String selected(List<Attribute> attributes) {
    List<String> values = new ArrayList<>();
    for (Attribute attribute : attributes) {
      values.add(value(attribute) + Sql.when(isDimension, " AS " + BARE.value(attribute)));
    }
    return Sql.list(values);
  }

  /** The value in a form that sorts, and is equal exactly when the values are. */
  public String comparable(Attribute attribute) {
    return comparable(attribute.column(), value(attribute));
  }

  public static String comparable(Column column, String value) {
    if (column.equality() != null) {
      return value;
    }
    String type = column.baseType();
    return value
        + "::"
        + (type.equals("json") || type.equals("json[]") ? type.replace("json", "jsonb") : "text");
  }

  /** Whether this row and another have equal values, NULL being equal to NULL. */
  public String same(Alias other, List<Attribute> attributes) {
    List<String> tests = new ArrayList<>();
    for (Attribute attribute : attributes) {
      tests.add(
          notDistinct(attribute.column(), comparable(attribute), other.comparable(attribute)));
    }
    return Sql.all(tests);
  }

  /**
   * Whether the values, or some others, differ from those of the row before in window w, or there
   * is none.
   */
  public String differsFromPrevious(List<Attribute> attributes, String... others) {
    List<String> values = new ArrayList<>(others.length == 0 ? List.of("true") : List.of(others));
    for (Attribute attribute : attributes) {
      values.add(comparable(attribute));
    }
    // Whole records compare by each type's own equality.
    String row = "ROW(" + Sql.list(values) + ")";
    return "lag(" + row + ") OVER w\n  IS DISTINCT FROM " + row;
  }

  /** Whether this row's value differs from another's. */
  public String differs(Alias other, Attribute attribute) {
    return "NOT " + same(other, List.of(attribute));
  }

  /** Whether this row and another have the same key, in a form that indexes and hashes serve. */
  public String matches(Alias other, List<Attribute> key) {
    List<String> tests = new ArrayList<>();
    for (Attribute part : key) {
      tests.add(value(part) + " " + operator(part.column(), "=") + " " + other.value(part));
    }
    return Sql.all(tests);
  }

  public static String notDistinct(Column column, String left, String right) {
    String equals = operator(column, "=");
    return equals.equals("=")
        ? "(" + left + " IS NOT DISTINCT FROM " + right + ")"
        : "coalesce("
            + left
            + " "
            + equals
            + " "
            + right
            + ", num_nulls("
            + left
            + ", "
            + right
            + ") = 2)";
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
