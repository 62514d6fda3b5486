package org.pgscd.engine.definition;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two values of a {@code current} column, as text. */
public record Flag(String yes, String no) {
  public static final Flag BOOLEAN = new Flag("true", "false");

  /** The convention that a column follows, judged by its type and one of its values. */
  public static Flag of(Column column, @Nullable String sample) {
    if (column.baseType().equals("boolean")) {
      return BOOLEAN;
    }
    if (!Capacity.related(column.baseType(), "text")) {
      return new Flag("1", "0");
    }
    return Stream.of(
            "1/0",
            "y/n",
            "T/F",
            "t/f",
            "true/false",
            "True/False",
            "TRUE/FALSE",
            "yes/no",
            "Yes/No",
            "YES/NO")
        .map(pair -> List.of(pair.split("/", -1)))
        .filter(pair -> sample != null && pair.contains(sample))
        .map(pair -> new Flag(pair.get(0), pair.get(1)))
        .findFirst()
        .orElse(new Flag("Y", "N"));
  }
}
