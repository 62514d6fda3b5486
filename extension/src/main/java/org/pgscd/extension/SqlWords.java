package org.pgscd.extension;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import liquibase.change.AbstractSQLChange;
import liquibase.change.Change;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Parser;

/**
 * The SQL of a change without its comments, as the driver's scanner cuts it. A word is in lower
 * case, and a string is its value after one quote. The body of a DO block counts as SQL.
 */
public record SqlWords(List<String> words) {

  /** A call of one of our functions, with the strings that it is given, by name or by place. */
  record Call(String function, Map<String, String> strings) {
    @Nullable String argument(String name, int place) {
      return strings.getOrDefault(name, strings.get(String.valueOf(place)));
    }
  }

  public static SqlWords of(Change change) {
    return of(change instanceof AbstractSQLChange sql && sql.getSql() != null ? sql.getSql() : "");
  }

  public static SqlWords of(String sql) {
    SqlWords scanned = new SqlWords(new ArrayList<>());
    scanned.scan(sql);
    return scanned;
  }

  private void scan(String sql) {
    char[] text = sql.toCharArray();
    for (int start = 0, end; start < text.length; start = end) {
      end = Math.min(lastOfWord(text, start) + 1, text.length);
      String word = sql.substring(start, end);
      int quote = word.startsWith("$") ? word.indexOf('$', 1) + 1 : 0;
      if (word.length() > 1 && word.startsWith("'")) {
        words.add("'" + word.substring(1, word.length() - 1).replace("''", "'"));
      } else if (quote > 0 && word.length() >= 2 * quote) {
        String body = word.substring(quote, word.length() - quote);
        int last = words.size() - 1;
        if (at(last).equals("do") || (at(last - 2) + at(last - 1)).equals("dolanguage")) {
          scan(body);
        } else {
          words.add("'" + body);
        }
      } else if (word.length() > 1 && word.startsWith("\"")) {
        words.add(word.substring(1, word.length() - 1));
      } else if (!word.isBlank() && !word.startsWith("--") && !word.startsWith("/*")) {
        words.add(word.toLowerCase(Locale.ROOT));
      }
    }
  }

  private static int lastOfWord(char[] text, int start) {
    return switch (text[start]) {
      case '\'' -> Parser.parseSingleQuotes(text, start, true);
      case '"' -> Parser.parseDoubleQuotes(text, start);
      case '$' -> Parser.parseDollarQuotes(text, start);
      case '-' -> Parser.parseLineComment(text, start);
      case '/' -> Parser.parseBlockComment(text, start);
      default -> {
        int last = start;
        while (last + 1 < text.length
            && Parser.isIdentifierContChar(text[last])
            && Parser.isIdentifierContChar(text[last + 1])) {
          last++;
        }
        yield last;
      }
    };
  }

  /** The word at a place, and nothing outside the text. */
  public String at(int place) {
    return place >= 0 && place < words.size() ? words.get(place) : "";
  }

  List<Call> calls() {
    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      if (at(i).equals("scd") && at(i + 1).equals(".") && at(i + 3).equals("(")) {
        calls.add(new Call(at(i + 2), strings(i + 4)));
      }
    }
    return calls;
  }

  /** Leaves out each argument that is computed. */
  private Map<String, String> strings(int first) {
    Map<String, String> strings = new HashMap<>();
    for (int i = first, start = first, depth = 0, place = 0; i < words.size() && depth >= 0; i++) {
      String word = at(i);
      if (word.equals("(") || word.equals("[")) {
        depth++;
      } else if (word.equals(")") || word.equals("]")) {
        depth--;
      } else if (word.equals(",") && depth == 0) {
        start = i + 1;
        place++;
      } else if (word.startsWith("'") && List.of(",", ")", ":").contains(at(i + 1))) {
        if (i == start) {
          strings.put(String.valueOf(place), word.substring(1));
        } else if (i == start + 3 && List.of("=>", ":=").contains(at(i - 2) + at(i - 1))) {
          strings.put(at(start), word.substring(1));
        }
      }
    }
    return strings;
  }
}
