package org.pgscd.engine.sql;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * SQL with gaps. {@code ${term}} is filled when the plan is made. {@code @name} stands for a
 * variable's value, and {@code @@name} for its text as SQL, when the step runs. What a term brings
 * in is never read as a template, and a line that its terms leave empty is dropped.
 */
public final class Template {
  /** Encloses a variable in a step's text. No name or value in PostgreSQL can hold it. */
  private static final char MARK = '\0';

  private final String text;
  private final Function<String, @Nullable String> shared;
  private final Map<String, String> own = new HashMap<>();

  /** Gives the text that stands for a variable. */
  public interface Binder {
    String bind(String variable, boolean quoted);
  }

  public Template(String text, Function<String, @Nullable String> shared) {
    this.text = text;
    this.shared = shared;
  }

  public static Template of(String text) {
    return new Template(text, term -> null);
  }

  /** Gives a term its text, which may be that of another template. */
  public Template with(String term, Object value) {
    own.put(term, value.toString());
    return this;
  }

  /** The same, but the term is empty unless it applies. Its text is a template of this one's. */
  public Template when(String term, boolean applies, String template) {
    own.put(term, !applies ? "" : (template.startsWith("\n") ? "\n" : "") + fill(template));
    return this;
  }

  @Override
  public String toString() {
    return fill(text);
  }

  private String fill(String template) {
    StringBuilder out = new StringBuilder();
    for (String line : template.split("\n", -1)) {
      String filled = fillLine(line);
      if (!filled.isBlank()) {
        out.append(out.length() == 0 ? "" : "\n").append(filled.stripTrailing());
      }
    }
    return out.toString();
  }

  private String fillLine(String line) {
    String newline = "\n" + " ".repeat(line.length() - line.stripLeading().length());
    StringBuilder out = new StringBuilder();
    int at = 0;
    while (true) {
      int term = line.indexOf("${", at);
      int variable = line.indexOf('@', at);
      if (term >= 0 && (variable < 0 || term < variable)) {
        int end = line.indexOf('}', term);
        String name = line.substring(term + 2, end);
        String value =
            requireNonNull(own.containsKey(name) ? own.get(name) : shared.apply(name), name);
        out.append(line, at, term).append(value.replace("\n", newline));
        at = end + 1;
      } else if (variable >= 0) {
        boolean raw = line.charAt(variable + 1) == '@';
        int start = variable + (raw ? 2 : 1);
        int end = start;
        while (end < line.length()
            && (Character.isLetterOrDigit(line.charAt(end)) || line.charAt(end) == '_')) {
          end++;
        }
        out.append(line, at, variable).append(MARK).append(raw ? "" : "'");
        out.append(line, start, end).append(MARK);
        at = end;
      } else {
        return out.append(line, at, line.length()).toString();
      }
    }
  }

  /** What {@code @@name} stands for in a step's text, for a name of any spelling. */
  public static String gap(String name) {
    return MARK + name + MARK;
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

  /** The variable's name, if the text is that variable and no more. */
  public static Optional<String> onlyVariable(String text) {
    boolean only = text.startsWith(MARK + "'") && text.indexOf(MARK, 1) == text.length() - 1;
    return only ? Optional.of(text.substring(2, text.length() - 1)) : Optional.empty();
  }
}
