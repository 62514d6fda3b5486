package org.pgscd.installer.apply;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Jdbc;

/**
 * Every dimension's options and columns at one moment, as JSON, to compare with those at another.
 */
public record DeclaredState(String json) {
  /**
   * A value before and after, which is null where it is absent.
   *
   * @param part "dimension", "name" (a former one), "option", "column" or, of a fact table, "link"
   */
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

  /** A rename is one difference. So is an undefined dimension, since its table and columns stay. */
  private static final String DIFFERENCES =
      """
      WITH later AS (%s),
      stored AS (SELECT * FROM jsonb_to_recordset(?::text::jsonb) p (dimension text, position int, part text, name text, value text)),
      renamed AS (SELECT name, dimension FROM later WHERE part = 'name' EXCEPT SELECT name, dimension FROM stored WHERE part = 'name'),
      earlier AS (
        SELECT coalesce(r.dimension, s.dimension) AS dimension, position, part, value,
               coalesce(CASE WHEN part = 'dimension' THEN r.dimension END, s.name) AS name
        FROM stored s LEFT JOIN renamed r ON r.name = s.dimension)
      SELECT dimension, part, name, earlier.value AS before, later.value AS after
      FROM later FULL JOIN earlier USING (dimension, part, name)
      WHERE earlier.value IS DISTINCT FROM later.value
        AND (part IN ('dimension', 'link') OR dimension IN (SELECT dimension FROM later WHERE part = 'dimension'))
      ORDER BY later.position IS NULL, dimension, coalesce(later.position, earlier.position), name
      """
          .formatted(PROPERTIES);

  static DeclaredState read(Jdbc jdbc) throws SQLException {
    return new DeclaredState(
        jdbc.text("SELECT jsonb_agg(p) FROM (" + PROPERTIES + ") p").orElse("[]"));
  }

  List<Difference> changes(Jdbc jdbc) throws SQLException {
    return jdbc.rows(DIFFERENCES, json).stream()
        .map(
            row ->
                new Difference(
                    String.valueOf(row.get("dimension")),
                    String.valueOf(row.get("part")),
                    String.valueOf(row.get("name")),
                    (String) row.get("before"),
                    (String) row.get("after")))
        .toList();
  }
}
