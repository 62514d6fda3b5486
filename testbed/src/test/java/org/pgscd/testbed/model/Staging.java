package org.pgscd.testbed.model;

import java.util.List;
import java.util.stream.Collectors;

/** The statements that fill the source of a trial. */
final class Staging {
  private Staging() {}

  static String create(Setup setup) {
    String deleted =
        switch (setup.deletes()) {
          case NONE, FLAG -> "boolean";
          case NUMBER -> "int";
          case CODE -> "text";
          case TIME -> "timestamp";
        };
    return "CREATE TABLE stg (mark serial, k int, k2 text, a int, b text, o int, u int, i int, f int, at %s, loaded %s, part int DEFAULT 0, gone %s)"
        .formatted(
            setup.sourceTime(),
            setup.order() == Setup.Order.LOAD_TIME ? "timestamp" : "bigint",
            deleted);
  }

  static String fill(Setup setup, List<Row> rows) {
    if (rows.isEmpty()) {
      return "DELETE FROM stg";
    }
    return "DELETE FROM stg; INSERT INTO stg (k, k2, at, loaded, gone, %s) VALUES %s"
        .formatted(
            Subject.names(setup.roles().keySet()),
            rows.stream().map(row -> values(setup, row)).collect(Collectors.joining(", ")));
  }

  private static String values(Setup setup, Row row) {
    String deleted =
        switch (setup.deletes()) {
          case NONE, FLAG -> row.live() ? "NULL" : "true";
          case NUMBER -> row.live() ? "0" : "2";
          case CODE -> row.live() ? "'u'" : "'d'";
          case TIME -> Times.sql(row.ended());
        };
    return "(%s, 'k', %s, %s, %s, %s)"
        .formatted(
            row.key(),
            setup.sourceTime().equals("timestamptz")
                ? Times.zoned(row.time())
                : Times.sql(row.time()),
            setup.order() == Setup.Order.LOAD_TIME ? Times.sql(row.loaded()) : row.loaded(),
            deleted,
            setup.roles().keySet().stream()
                .map(row.values()::get)
                .map(value -> value == Values.NULL ? "NULL" : value.toString())
                .collect(Collectors.joining(", ")));
  }
}
