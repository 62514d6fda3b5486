package org.pgscd.extension;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.text.SimpleDateFormat;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import liquibase.parser.core.ParsedNode;
import liquibase.parser.core.ParsedNodeException;
import org.apache.commons.text.CaseUtils;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;

/** Turns the attributes of an scdDimension into arguments of scd.define. */
final class DefineCall {
  /** The type of each parameter of scd.define, by its name in camelCase. */
  private static final Map<String, String> TYPES = readSignature();

  private static final String JSON_NUMBER_OR_BOOLEAN =
      "-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?|(?i:true|false)";

  private DefineCall() {}

  private static Map<String, String> readSignature() {
    try (InputStream file =
        requireNonNull(DefineCall.class.getResourceAsStream("/org/pgscd/sql/api/define.sql"))) {
      SqlWords sql = SqlWords.of(new String(file.readAllBytes(), UTF_8));
      Map<String, String> types = new HashMap<>();
      for (int i = 0; !sql.at(i).equals("returns"); i++) {
        if (sql.at(i).equals("(") || sql.at(i).equals(",")) {
          types.put(
              CaseUtils.toCamelCase(sql.at(i + 1), false, '_'),
              sql.at(i + 2) + (sql.at(i + 3).equals("[") ? "[]" : ""));
        }
      }
      return types;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A change's attributes, as Liquibase has read them. */
  static Map<String, @Nullable Object> attributes(ParsedNode change) {
    Map<String, @Nullable Object> attributes = new LinkedHashMap<>();
    for (ParsedNode child : change.getChildren()) {
      attributes.put(child.getName(), value(child));
    }
    return attributes;
  }

  private static @Nullable Object value(ParsedNode node) {
    if (node.getChildren().isEmpty()) {
      return node.getValue();
    }
    Map<String, @Nullable Object> map = attributes(node);
    // Liquibase runs a list of maps together, and an edit to any of them must change the checksum.
    return node.getName().equals("unknownMember") && map.size() < node.getChildren().size()
        ? node.getChildren().stream()
            .map(child -> Collections.singletonMap(child.getName(), value(child)))
            .toList()
        : map;
  }

  /**
   * What a changeset's checksum is taken from, sorted so that the order does not matter. It must
   * stay the same for every changelog that a release has accepted.
   */
  static Map<String, String> fingerprint(Map<String, @Nullable Object> attributes)
      throws ParsedNodeException {
    Map<String, String> fingerprint = arguments(attributes);
    if (attributes.get("columns") instanceof Map<?, ?> columns) {
      fingerprint.put(
          "columns",
          columns.entrySet().stream()
              .map(
                  role ->
                      Sql.literal(text(role.getKey())) + ", " + Sql.literal(text(role.getValue())))
              .collect(joining(", ", "jsonb_object(ARRAY[", "])")));
    }
    return fingerprint;
  }

  static String of(Map<String, @Nullable Object> attributes) throws ParsedNodeException {
    return arguments(attributes).entrySet().stream()
        .map(
            argument ->
                argument.getKey().replaceAll("([A-Z])", "_$1").toLowerCase(Locale.ROOT)
                    + " => "
                    + argument.getValue())
        .collect(joining(", ", "SELECT scd.define(", ")"));
  }

  private static Map<String, String> arguments(Map<String, @Nullable Object> attributes)
      throws ParsedNodeException {
    Map<String, String> arguments = new TreeMap<>();
    for (Map.Entry<String, @Nullable Object> attribute : attributes.entrySet()) {
      Object value = attribute.getValue();
      String type = TYPES.get(attribute.getKey());
      if (type == null) {
        throw new ParsedNodeException(
            "scdDimension has no attribute \"%s\". %s"
                .formatted(
                    attribute.getKey(),
                    Spelling.suggest(attribute.getKey(), new TreeSet<>(TYPES.keySet()))));
      }
      arguments.put(
          attribute.getKey(),
          switch (type) {
            case "text[]" -> list(value);
            case "int", "numeric", "boolean" ->
                Sql.literal(
                    text(value instanceof WrittenYaml.Scalar typed ? typed.value() : value));
            case "jsonb" ->
                value instanceof Map || value instanceof Collection
                    ? json(value)
                    : Sql.literal(text(value));
            default -> Sql.literal(text(value));
          });
    }
    return arguments;
  }

  static String list(@Nullable Object value) {
    if (value == null || (value instanceof Collection<?> none && none.isEmpty())) {
      return "NULL";
    }
    // Liquibase hands over a list of one as its element, so [a] and a are read alike.
    if (value instanceof Collection<?> list && list.size() == 1) {
      return list(list.iterator().next());
    }
    return Sql.array(
        value instanceof Collection<?> list
            ? list.stream().map(String::valueOf).toList()
            : Stream.of(value.toString().split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList());
  }

  /** A word that is a number or a boolean only to YAML, such as 007 or NO, stays text. */
  private static String json(@Nullable Object value) {
    if (value instanceof Map<?, ?> object) {
      return object.entrySet().stream()
          .map(
              member ->
                  " || jsonb_build_object(%s::text, %s)"
                      .formatted(Sql.literal(text(member.getKey())), json(member.getValue())))
          .collect(joining("", "('{}'::jsonb", ")"));
    }
    if (value instanceof Collection<?> array) {
      return array.stream()
          .map(item -> " || jsonb_build_array(" + json(item) + ")")
          .collect(joining("", "('[]'::jsonb", ")"));
    }
    String text = text(value);
    return text != null && !(value instanceof String) && text.matches(JSON_NUMBER_OR_BOOLEAN)
        ? Sql.literal(text.toLowerCase(Locale.ROOT)) + "::jsonb"
        : Sql.literal(text) + "::text";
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
