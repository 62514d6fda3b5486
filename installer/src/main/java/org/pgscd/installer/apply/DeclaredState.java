package org.pgscd.installer.apply;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Jdbc;

/** Every dimension's options and columns at one moment, to compare with those at another. */
public record DeclaredState(Map<Property, String> values) {

  /**
   * What can differ: its part is "dimension", "name" (a former one), "option", "column" or, of a
   * fact table, "link".
   */
  public record Property(String dimension, String part, String name) {}

  /** A property with its values before and after, which are null where it is absent. */
  public record Difference(
      String dimension,
      String part,
      String name,
      @Nullable String before,
      @Nullable String after) {}

  private static final String PROPERTIES =
      """
      SELECT * FROM (
        SELECT dimension, 1, 'dimension', dimension, CASE WHEN (settled ->> 'created')::boolean THEN 'created' ELSE 'adopted' END FROM scd._registry WHERE declared
        UNION ALL
        SELECT dimension, 1, 'name', unnest(former_names), dimension FROM scd._progress JOIN scd.dimension USING (dimension)
        UNION ALL
        SELECT dimension, 2, 'option', o.key, o.value FROM scd.dimension d, jsonb_each_text(to_jsonb(d) - '{dimension,ledger,journal}'::text[]) o
        UNION ALL
        SELECT dimension, 2 + attnum, 'column', attname::text, format_type(atttypid, atttypmod)
        FROM scd._registry JOIN pg_attribute ON attrelid = scd._relation(schema_name, table_name) WHERE declared AND attnum > 0 AND NOT attisdropped
      ) p (dimension, position, part, name, value)
      WHERE value IS NOT NULL
      UNION ALL
      SELECT fact, 0, 'link', surrogate,
             concat(dimension, ' by (', array_to_string(key, ', '), ')', ' at ' || occurred_at, CASE WHEN infer THEN ', infer' END, CASE WHEN append_only THEN ', append_only' END)
      FROM scd.fact
      ORDER BY 1, position, name
      """;

  static DeclaredState read(Jdbc jdbc) throws SQLException {
    Map<Property, String> values = new LinkedHashMap<>();
    for (Map<String, @Nullable Object> row : jdbc.rows(PROPERTIES)) {
      values.put(
          new Property(
              String.valueOf(row.get("dimension")),
              String.valueOf(row.get("part")),
              String.valueOf(row.get("name"))),
          String.valueOf(row.get("value")));
    }
    return new DeclaredState(values);
  }

  /**
   * The same under the names that a later state has for its dimensions, so that a rename is one
   * difference.
   */
  private DeclaredState renamedAs(DeclaredState later) {
    Map<String, String> names = new HashMap<>();
    later.values.forEach(
        (property, value) -> {
          if (property.part.equals("name") && !values.containsKey(property)) {
            names.put(property.name, property.dimension);
          }
        });
    Map<Property, String> renamed = new LinkedHashMap<>();
    values.forEach(
        (property, value) -> {
          String name = names.getOrDefault(property.dimension, property.dimension);
          renamed.put(
              new Property(
                  name, property.part, property.part.equals("dimension") ? name : property.name),
              value);
        });
    return new DeclaredState(renamed);
  }

  /** An undefined dimension is one difference, since its table and columns stay. */
  List<Difference> since(DeclaredState then) {
    DeclaredState earlier = then.renamedAs(this);
    Set<Property> properties = new LinkedHashSet<>(values.keySet());
    properties.addAll(earlier.values.keySet());
    List<Difference> differences = new ArrayList<>();
    for (Property property : properties) {
      String before = earlier.values.get(property);
      String after = values.get(property);
      Property whole = new Property(property.dimension, "dimension", property.dimension);
      if (!Objects.equals(before, after)
          && (property.equals(whole)
              || values.containsKey(whole)
              || property.part.equals("link"))) {
        differences.add(
            new Difference(property.dimension, property.part, property.name, before, after));
      }
    }
    return differences;
  }
}
