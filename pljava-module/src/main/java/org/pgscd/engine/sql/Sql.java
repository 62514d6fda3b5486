package org.pgscd.engine.sql;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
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

  /** An attribute's name outside the dimension. */
  public static String workName(Attribute attribute) {
    return name(attribute.workName());
  }

  /** Joins the parts that are not empty, starting a new line where one grows long. */
  public static String join(String separator, Collection<? extends CharSequence> parts) {
    StringBuilder out = new StringBuilder();
    int lineStart = 0;
    for (String part : without("", parts)) {
      if (out.length() > 0) {
        boolean wraps = out.length() - lineStart + part.length() > 90 || part.indexOf('\n') >= 0;
        out.append(!wraps ? separator : separator.startsWith(",") ? ",\n  " : "\n " + separator);
        lineStart = wraps ? out.length() : lineStart;
      }
      out.append(part);
    }
    return out.toString();
  }

  /** The parts that are neither empty nor a word that would change nothing. */
  private static List<String> without(String neutral, Collection<? extends CharSequence> parts) {
    List<String> texts = map(parts, CharSequence::toString);
    texts.removeAll(List.of("", neutral));
    return texts;
  }

  private static <T> List<String> map(
      Collection<T> items, Function<T, ? extends CharSequence> text) {
    List<String> texts = new ArrayList<>();
    for (T item : items) {
      texts.add(text.apply(item).toString());
    }
    return texts;
  }

  public static String list(Collection<String> parts) {
    return join(", ", parts);
  }

  public static String list(CharSequence... parts) {
    return join(", ", Arrays.asList(parts));
  }

  public static <T> String list(Collection<T> items, Function<T, ? extends CharSequence> part) {
    return list(map(items, part));
  }

  /** The conjunction of conditions, which is true if there are none. */
  public static String all(List<? extends CharSequence> conditions) {
    List<String> real = without("true", conditions);
    return real.isEmpty() ? "true" : join(" AND ", real);
  }

  public static String all(CharSequence... conditions) {
    return all(Arrays.asList(conditions));
  }

  public static <T> String all(List<T> items, Function<T, ? extends CharSequence> condition) {
    return all(map(items, condition));
  }

  /** The disjunction of conditions, which is false if there are none. */
  public static String any(CharSequence... conditions) {
    List<String> real = without("false", Arrays.asList(conditions));
    return real.isEmpty() ? "false" : "(" + join(" OR ", real) + ")";
  }

  public static <T> String any(List<T> items, Function<T, ? extends CharSequence> condition) {
    return any(map(items, condition).toArray(String[]::new));
  }

  /** The text, or nothing if it does not apply. */
  public static String when(boolean applies, CharSequence text) {
    return applies ? text.toString() : "";
  }

  public static String either(CharSequence condition, CharSequence value, CharSequence otherwise) {
    return "CASE WHEN " + condition + " THEN " + value + " ELSE " + otherwise + " END";
  }

  /** The value where a condition holds, and else NULL. */
  public static String onlyIf(CharSequence condition, CharSequence value) {
    return "CASE WHEN " + condition + " THEN " + value + " END";
  }

  /** An array with the names of the attributes for which a condition holds. */
  public static String namesWhere(
      List<Attribute> attributes, Function<Attribute, String> condition) {
    return "array_remove(ARRAY[%s]::text[], NULL)"
        .formatted(list(attributes, each -> onlyIf(condition.apply(each), literal(each.name()))));
  }

  public static String unionAll(CharSequence... queries) {
    return String.join("\nUNION ALL\n", without("", Arrays.asList(queries)));
  }

  /** A JSON object of texts. */
  public static String object(@Nullable String... namesAndValues) {
    return Arrays.stream(namesAndValues)
        .map(Sql::literal)
        .collect(Collectors.joining(", ", "jsonb_object(ARRAY[", "])"));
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
}
