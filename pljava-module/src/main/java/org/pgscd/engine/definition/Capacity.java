package org.pgscd.engine.definition;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How much a type can hold, for telling a widening from a narrowing.
 *
 * @param size digits before the point, characters or bits; for times, 1 if it has a time of day
 * @param scale digits after the point
 */
public record Capacity(String family, int size, int scale) {
  private static final int ANY = Integer.MAX_VALUE;
  private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

  /** Reads a type as format_type prints it. */
  public static Capacity of(String type) {
    if (type.endsWith("[]")) {
      Capacity element = of(type.substring(0, type.length() - 2));
      return new Capacity(element.family + "[]", element.size, element.scale);
    }
    Matcher modifier = MODIFIER.matcher(type);
    boolean limited = modifier.find();
    int first = limited ? Integer.parseInt(modifier.group(1)) : ANY;
    int second = limited && modifier.group(2) != null ? Integer.parseInt(modifier.group(2)) : 0;
    String name = modifier.replaceFirst("");
    // Digits are doubled so that an integer type, which holds only some numbers of its longest
    // length, falls between two numeric precisions.
    return switch (name) {
      case "smallint" -> new Capacity("number", 9, 0);
      case "integer" -> new Capacity("number", 19, 0);
      case "bigint" -> new Capacity("number", 37, 0);
      case "numeric" ->
          new Capacity("number", limited ? 2 * (first - second) : ANY, limited ? second : ANY);
      case "real" -> new Capacity("float", 4, 0);
      case "double precision" -> new Capacity("float", 8, 0);
      case "text", "character varying", "character", "bpchar" -> new Capacity("text", first, 0);
      case "name" -> new Capacity("text", 63, 0);
      case "json", "jsonb" -> new Capacity("json", 0, 0);
      case "bit varying" -> new Capacity(name, first, 0);
      case "date" -> new Capacity("timestamp without time zone", 0, 0);
      case "timestamp without time zone",
          "timestamp with time zone",
          "time without time zone",
          "time with time zone",
          "interval" ->
          new Capacity(name, 1, Math.min(first, 6));
      default -> new Capacity(name.endsWith("citext") ? "text" : type, ANY, 0);
    };
  }

  /** Whether every value of one type is also a value of the other. */
  public static boolean fits(String type, String into) {
    if (type.equals(into)) {
      return true;
    }
    Capacity inner = of(type);
    Capacity outer = of(into);
    return inner.family.equals(outer.family)
        && inner.size <= outer.size
        && inner.scale <= outer.scale;
  }

  /** Whether every value of a type has an exact form in a column's, if only as text. */
  public static boolean holds(String column, String type) {
    return fits(type, column)
        || fits("text", column)
        || (column.equals("numeric") && related(type, column))
        || (column.equals("double precision") && fits(type, "integer"))
        || (type.equals("date") && TimeType.of(column).isPresent());
  }

  /**
   * Whether the types hold the same sort of value, so that a cast can be checked by casting back.
   */
  public static boolean related(String one, String other) {
    Set<String> families = new HashSet<>(List.of(of(one).family, of(other).family));
    return families.size() == 1
        || families.equals(Set.of("number", "float"))
        || (TimeType.of(one).isPresent() && TimeType.of(other).isPresent());
  }
}
