package org.pgscd.installer.change;

import java.text.SimpleDateFormat;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import liquibase.parser.core.ParsedNode;
import liquibase.parser.core.ParsedNodeException;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;

/** Turns the attributes of an scdDimension into arguments of scd.define. */
final class DefineCall {
  private static final List<String> LISTS =
      List.of("key", "track", "overwrite", "updateLatest", "ignore", "fixed");
  private static final List<String> SINGLE =
      List.of(
          "dimension",
          "source",
          "type",
          "effectiveAt",
          "loadedAt",
          "deleted",
          "onMissing",
          "maxDeletePercent",
          "onBadRow",
          "pickTies",
          "layout",
          "columns",
          "minValidFrom",
          "maxValidTo",
          "endGap",
          "timeType",
          "timeZone");

  private DefineCall() {}

  /** An attribute's value as SQL. */
  static String argument(ParsedNode attribute) throws ParsedNodeException {
    String name = attribute.getName();
    Object value = attribute.getValue();
    if (LISTS.contains(name)) {
      return value == null ? "NULL" : Sql.array(names(value));
    }
    if (!SINGLE.contains(name)) {
      throw new ParsedNodeException(
          "scdDimension has no attribute \""
              + name
              + "\". "
              + Spelling.suggest(name, Stream.concat(LISTS.stream(), SINGLE.stream()).toList()));
    }
    if (attribute.getChildren().isEmpty()) {
      return Sql.literal(text(value));
    }
    return attribute.getChildren().stream()
        .map(child -> Sql.literal(child.getName()) + ", " + Sql.literal(text(child.getValue())))
        .collect(Collectors.joining(", ", "jsonb_object(ARRAY[", "])"));
  }

  static String of(Map<String, String> arguments) {
    return arguments.entrySet().stream()
        .map(
            argument ->
                argument.getKey().replaceAll("([A-Z])", "_$1").toLowerCase(Locale.ROOT)
                    + " => "
                    + argument.getValue())
        .collect(Collectors.joining(", ", "SELECT scd.define(", ")"));
  }

  private static List<String> names(Object value) {
    if (value instanceof Collection<?> list) {
      return list.stream().map(String::valueOf).toList();
    }
    return Stream.of(value.toString().split(",", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /** YAML reads an unquoted 1900-01-01 as a time in UTC, so it is written back that way. */
  private static @Nullable String text(@Nullable Object value) {
    if (value instanceof Date date) {
      SimpleDateFormat iso = new SimpleDateFormat("yyyy-MM-dd HH:mm:ss.SSS", Locale.ROOT);
      iso.setTimeZone(TimeZone.getTimeZone("UTC"));
      return iso.format(date);
    }
    return value == null ? null : value.toString();
  }
}
