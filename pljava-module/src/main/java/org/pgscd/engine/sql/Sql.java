package org.pgscd.engine.sql;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.TableName;

/** Quoting and joining. Every name and value that reaches SQL passes through here. */
public final class Sql {

  private Sql() {}

  public static String name(String name) {
    String quoted = '"' + name.replace("\"", "\"\"") + '"';
    // Templates indent their lines, so a name must not span two.
    return !breaksLine(name)
        ? quoted
        : "U&" + quoted.replace("\\", "\\\\").replace("\n", "\\000A").replace("\r", "\\000D");
  }

  public static String name(TableName table) {
    return name(table.schema()) + "." + name(table.name());
  }

  public static String literal(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    String quoted = "'" + value.replace("'", "''") + "'";
    return !breaksLine(value) && value.indexOf('\\') < 0
        ? quoted
        : "E" + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
  }

  public static String array(Collection<String> values) {
    return values.stream()
        .map(Sql::literal)
        .collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
  }

  public static String interval(Duration length) {
    return "interval " + literal(length.toString());
  }

  /** Joins the parts that are not empty, starting a new line where one grows long. */
  public static String join(String separator, List<String> parts) {
    StringBuilder out = new StringBuilder();
    int lineStart = 0;
    for (String part : parts) {
      if (part.isEmpty()) {
        continue;
      }
      if (out.length() > 0) {
        boolean wraps = out.length() - lineStart + part.length() > 90 || part.indexOf('\n') >= 0;
        out.append(!wraps ? separator : separator.startsWith(",") ? ",\n  " : "\n " + separator);
        lineStart = wraps ? out.length() : lineStart;
      }
      out.append(part);
    }
    return out.toString();
  }

  public static String list(List<String> parts) {
    return join(", ", parts);
  }

  public static String list(String... parts) {
    return list(Arrays.asList(parts));
  }

  /** The conjunction of conditions, which is true if there are none. */
  public static String all(List<String> conditions) {
    List<String> real = new ArrayList<>(conditions);
    real.removeAll(List.of("true", ""));
    return real.isEmpty() ? "true" : join(" AND ", real);
  }

  public static String all(String... conditions) {
    return all(Arrays.asList(conditions));
  }

  /** The text, or nothing if it does not apply. */
  public static String when(boolean applies, String text) {
    return applies ? text : "";
  }

  /** The disjunction of conditions, which is false if there are none. */
  public static String any(List<String> conditions) {
    List<String> real = new ArrayList<>(conditions);
    real.removeAll(List.of("false", ""));
    return real.isEmpty() ? "false" : "(" + join(" OR ", real) + ")";
  }

  public static String any(String... conditions) {
    return any(Arrays.asList(conditions));
  }

  public static String unionAll(List<?> queries) {
    List<String> parts = new ArrayList<>();
    queries.forEach(query -> parts.add(query.toString()));
    parts.removeIf(String::isEmpty);
    return String.join("\nUNION ALL\n", parts);
  }

  private static boolean breaksLine(String text) {
    return text.indexOf('\n') >= 0 || text.indexOf('\r') >= 0;
  }

  public static String collation(Column column) {
    String collation = column.collation();
    return Sql.when(collation != null && !collation.equals("\"default\""), " COLLATE " + collation);
  }

  /** A table as a regclass. A cast could not read the escapes of a name with a line break. */
  public static String oid(TableName table) {
    return "scd._relation(" + Sql.literal(table.schema()) + ", " + Sql.literal(table.name()) + ")";
  }

  /**
   * A condition that the planner takes to hold for half the rows, so that it does not hash them.
   */
  public static String likely(String condition) {
    return "coalesce(" + condition + ", false)";
  }
}
