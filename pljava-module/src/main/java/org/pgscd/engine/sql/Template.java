package org.pgscd.engine.sql;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * SQL with gaps. Two kinds are filled when the plan is made: {@code ${term}}, and {@code ${term?
 * text}} or {@code ${not term? text}}, which give their text only if the term is true, or false.
 * What a term brings in is never read as a template, and a line that is left empty is dropped.
 *
 * <p>When the step runs, {@code @name} stands for a variable's value, and {@code @@name} for its
 * text as SQL. {@code @=name} is the name of a column that later steps may read as a variable. An
 * operator with that sign must come in as a term.
 */
public final class Template implements CharSequence {
  /** Encloses a variable in a step's text. No name or value in PostgreSQL can hold it. */
  private static final String MARK = "\0";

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

  private String term(String name) {
    return requireNonNull(own.containsKey(name) ? own.get(name) : shared.apply(name), name);
  }

  @Override
  public String toString() {
    StringJoiner lines = new StringJoiner("\n");
    for (String line : chosen(text).split("\n", -1)) {
      String filled = fillLine(line);
      if (!filled.isBlank()) {
        lines.add(filled.stripTrailing());
      }
    }
    return lines.toString();
  }

  /** Keeps the optional parts whose terms are true. They may be nested. */
  private String chosen(String template) {
    for (int at = template.indexOf("${"); at >= 0; at = template.indexOf("${", at + 1)) {
      int question = template.indexOf('?', at);
      if (question >= 0 && question < template.indexOf('}', at)) {
        int end = question;
        for (int depth = 1; depth > 0; ) {
          char next = template.charAt(++end);
          depth += next == '{' ? 1 : next == '}' ? -1 : 0;
        }
        String kept =
            Sql.when(
                holds(template.substring(at + 2, question)), template.substring(question + 1, end));
        return template.substring(0, at) + chosen(kept + template.substring(end + 1));
      }
    }
    return template;
  }

  private boolean holds(String name) {
    return name.startsWith("not ") ? !holds(name.substring(4)) : term(name).equals("true");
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
        out.append(line, at, term)
            .append(term(line.substring(term + 2, end)).replace("\n", newline));
        at = end + 1;
      } else if (variable >= 0) {
        int end = variable + 2;
        while (end < line.length()
            && Character.isJavaIdentifierPart(line.charAt(end))
            && line.charAt(end) != '$') {
          end++;
        }
        out.append(line, at, variable).append(MARK).append(line, variable + 1, end).append(MARK);
        at = end;
      } else {
        return out.append(line, at, line.length()).toString();
      }
    }
  }

  @Override
  public int length() {
    return toString().length();
  }

  @Override
  public char charAt(int index) {
    return toString().charAt(index);
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return toString().subSequence(start, end);
  }

  /** What {@code @@name} stands for in a step's text, for a name of any spelling. */
  public static String gap(String name) {
    return MARK + "@" + name + MARK;
  }

  /** A step's text with each variable replaced. Every second part between marks is one. */
  public static String bind(String text, Binder binder) {
    String[] parts = text.split(MARK, -1);
    for (int i = 1; i < parts.length; i += 2) {
      parts[i] =
          switch (parts[i].charAt(0)) {
            case '=' -> parts[i].substring(1);
            case '@' -> binder.bind(parts[i].substring(1), false);
            default -> binder.bind(parts[i], true);
          };
    }
    return String.join("", parts);
  }

  /** A step's text as a pattern for format(), whose arguments are some variables. */
  public static String pattern(String text, List<String> variables) {
    Binder place =
        (name, quoted) ->
            "%" + (variables.indexOf(name.replace("%%", "%")) + 1) + (quoted ? "$L" : "$s");
    return bind(text.replace("%", "%%"), place);
  }

  /** Each once, in the order of a step's text. */
  public static List<String> variablesRead(String text) {
    Set<String> read = new LinkedHashSet<>();
    bind(text, (variable, quoted) -> String.valueOf(read.add(variable)));
    return List.copyOf(read);
  }

  public static List<String> variablesSet(String text) {
    return variablesRead(text.replace(MARK + "=", MARK + "@=")).stream()
        .filter(name -> name.startsWith("="))
        .map(name -> name.substring(1))
        .toList();
  }

  /** The variable's name, if the text is that variable and no more. */
  public static Optional<String> onlyVariable(String text) {
    return variablesRead(text).stream().filter(name -> text.equals(MARK + name + MARK)).findAny();
  }
}
