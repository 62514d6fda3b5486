package org.pgscd.engine.sql;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.TableName;

/** Quoting and templates. Every name and value that reaches SQL passes through here. */
public final class Sql {
  /** Encloses a variable in a step's text. No name or value in PostgreSQL can hold it. */
  private static final char MARK = '\0';

  private Sql() {}

  public static String name(String name) {
    String quoted = '"' + name.replace("\"", "\"\"") + '"';
    // Templates indent their lines, so a name must not span two.
    return name.indexOf('\n') < 0
        ? quoted
        : "U&" + quoted.replace("\\", "\\\\").replace("\n", "\\000A");
  }

  public static String name(TableName table) {
    return name(table.schema()) + "." + name(table.name());
  }

  public static String literal(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    String quoted = "'" + value.replace("'", "''") + "'";
    return value.indexOf('\n') < 0 && value.indexOf('\\') < 0
        ? quoted
        : "E" + quoted.replace("\\", "\\\\").replace("\n", "\\n");
  }

  public static String array(Collection<String> values) {
    return values.stream()
        .map(Sql::literal)
        .collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
  }

  public static String interval(Duration length) {
    return "interval " + literal(length.toString());
  }

  /**
   * Fills a template. {@code ${term}} is replaced now. {@code @name} stands for a variable's value,
   * and {@code @@name} for its text as SQL, when the step runs. What a term brings in is never read
   * as a template, and a line that its terms leave empty is dropped.
   */
  public static String fill(String template, Map<String, String> terms) {
    StringBuilder out = new StringBuilder();
    for (String line : template.split("\n", -1)) {
      String filled = fillLine(line, terms);
      if (!filled.isBlank()) {
        out.append(out.length() == 0 ? "" : "\n").append(filled.stripTrailing());
      }
    }
    return out.toString();
  }

  private static String fillLine(String line, Map<String, String> terms) {
    String newline = "\n" + " ".repeat(line.length() - line.stripLeading().length());
    StringBuilder out = new StringBuilder();
    int at = 0;
    while (true) {
      int term = line.indexOf("${", at);
      int variable = line.indexOf('@', at);
      if (term >= 0 && (variable < 0 || term < variable)) {
        int end = line.indexOf('}', term);
        String name = line.substring(term + 2, end);
        out.append(line, at, term)
            .append(requireNonNull(terms.get(name), name).replace("\n", newline));
        at = end + 1;
      } else if (variable >= 0) {
        boolean raw = line.charAt(variable + 1) == '@';
        int start = variable + (raw ? 2 : 1);
        int end = start;
        while (end < line.length() && Character.isJavaIdentifierPart(line.charAt(end))) {
          end++;
        }
        out.append(line, at, variable)
            .append(MARK)
            .append(raw ? "" : "'")
            .append(line, start, end)
            .append(MARK);
        at = end;
      } else {
        return out.append(line, at, line.length()).toString();
      }
    }
  }

  /** Gives the text that stands for a variable. */
  public interface Binder {
    String bind(String variable, boolean quoted);
  }

  /** A step's text with each variable replaced. */
  public static String bind(String text, Binder binder) {
    StringBuilder out = new StringBuilder();
    int at = 0;
    for (int start = text.indexOf(MARK); start >= 0; start = text.indexOf(MARK, at)) {
      int end = text.indexOf(MARK, start + 1);
      boolean quoted = text.charAt(start + 1) == '\'';
      out.append(text, at, start)
          .append(binder.bind(text.substring(start + (quoted ? 2 : 1), end), quoted));
      at = end + 1;
    }
    return out.append(text, at, text.length()).toString();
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
}
