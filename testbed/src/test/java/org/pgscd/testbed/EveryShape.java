package org.pgscd.testbed;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A dimension of each layout, type 1 and 2, dated and undated. Their late rows and backfills come
 * out right only if their ledgers and the times of their extracts have survived.
 */
public final class EveryShape {
  public static final String SOURCES =
      "CREATE TABLE feed (id int, v text, at timestamp); CREATE TABLE extract (id int, v text)";

  private static final Map<String, String> STARTS =
      Map.of(
          "default", "valid_from",
          "adf", "\"ValidFrom\"",
          "dbt_scd2_plus", "valid_from",
          "databricks", "scd_start_date",
          "dbt_snapshot", "dbt_valid_from");

  private record Shape(String layout, int type, boolean dated) {
    String name() {
      return layout + "_" + type + (dated ? "_dated" : "_undated");
    }

    String declaration() {
      return "SELECT scd.define('%s', %s, layout => '%s', type => %d);"
          .formatted(
              name(),
              dated
                  ? "'feed', '{id}', effective_at => 'at'"
                  : "'extract', '{id}', on_missing => 'close', max_delete_percent => 100",
              layout,
              type);
    }
  }

  private static final List<Shape> ALL = all();

  private EveryShape() {}

  private static List<Shape> all() {
    List<Shape> shapes = new ArrayList<>();
    for (boolean dated : List.of(true, false)) {
      shapes.add(new Shape("default", 1, dated));
      STARTS.keySet().forEach(layout -> shapes.add(new Shape(layout, 2, dated)));
    }
    return shapes;
  }

  public static String changelog() {
    return ALL.stream()
        .map(Shape::declaration)
        .collect(joining("\n", "--liquibase formatted sql\n--changeset test:shapes\n", "\n"));
  }

  /** Key 1 is A on days 1 and 3 and C on day 5. Key 2 is last seen on day 3. */
  public static void fill(Client client) throws SQLException {
    load(client, 1, "(1, 'A'), (2, 'X')");
    load(client, 3, "(1, 'A'), (2, 'X')");
    load(client, 5, "(1, 'C')");
  }

  public static List<String> rows(Client client) throws SQLException {
    return client.run(
        ALL.stream()
            .map(shape -> "SELECT '%1$s', d::text FROM %1$s d".formatted(shape.name()))
            .collect(joining(" UNION ALL ", "", " ORDER BY 1, 2")));
  }

  /** Merges what {@link #fill} left in the sources once more. */
  public static void assertTheSameStagingChangesNothing(Client client) throws SQLException {
    List<String> before = rows(client);
    for (Shape shape : ALL) {
      merge(client, shape, 6);
    }
    assertThat(rows(client)).isEqualTo(before);
  }

  /** A repeat changes nothing, and B on day 2 cuts the first version in three. */
  public static void assertLateRowsAndBackfills(Client client) throws SQLException {
    List<String> before = rows(client);
    load(client, 6, "(1, 'C')");
    assertThat(rows(client)).isEqualTo(before);

    client.run("TRUNCATE feed, extract; INSERT INTO feed VALUES (1, 'B', '2024-01-02')");
    client.run("INSERT INTO extract VALUES (1, 'B'), (2, 'X')");
    for (Shape shape : ALL) {
      if (shape.dated()) {
        merge(client, shape, 7);
      } else if (shape.type() == 2) {
        merge(client, shape, 2);
      }
      if (shape.type() == 1) {
        assertThat(client.one("SELECT v FROM " + shape.name() + " WHERE id = 1")).isEqualTo("C");
      } else {
        assertThat(
                client.run(
                    "SET TimeZone = 'UTC'; SELECT id, v, extract(day FROM %s) FROM %s WHERE id = 1 ORDER BY 3"
                        .formatted(STARTS.get(shape.layout()), shape.name())))
            .as(shape.name())
            .containsExactly("1 | A | 1", "1 | B | 2", "1 | A | 3", "1 | C | 5");
      }
      assertThat(client.run("SELECT * FROM scd.validate('" + shape.name() + "')")).isEmpty();
    }
  }

  private static void load(Client client, int day, String values) throws SQLException {
    client.run(
        "TRUNCATE feed, extract; INSERT INTO extract VALUES %s; INSERT INTO feed SELECT *, '2024-01-0%d' FROM extract"
            .formatted(values, day));
    for (Shape shape : ALL) {
      merge(client, shape, day);
    }
  }

  private static void merge(Client client, Shape shape, int day) throws SQLException {
    client.run(
        "SELECT scd%d_merge('%s', as_of => '2024-01-0%d 00:00+00')"
            .formatted(shape.type(), shape.name(), day));
  }
}
