package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.pgscd.testbed.Client;

/** The source of a trial. A key whose rows are as before keeps them, and so their marks. */
final class Staging {
  private final Client client;
  private final Setup setup;
  private Map<Integer, List<Row>> staged = Map.of();
  private boolean hasNewColumn;

  Staging(Client client, Setup setup) {
    this.client = client;
    this.setup = setup;
  }

  void create() throws SQLException {
    String deleted =
        switch (setup.deletes()) {
          case NONE, FLAG -> "boolean";
          case NUMBER -> "int";
          case CODE -> "text";
          case TIME -> "timestamp";
        };
    client.run(
        "CREATE TABLE stg (mark serial, k int, k2 text, a int, b text, o int, u int, i int, f int, at %s, loaded %s, part int DEFAULT 0, gone %s)"
            .formatted(
                setup.sourceTime(),
                setup.loaded() == Setup.Loaded.TIME ? "timestamp" : "bigint",
                deleted));
  }

  void addColumn() throws SQLException {
    client.run("ALTER TABLE stg ADD x int");
    hasNewColumn = true;
  }

  void stage(List<Row> rows) throws SQLException {
    Map<Integer, List<Row>> now =
        new HashMap<>(rows.stream().collect(Collectors.groupingBy(Row::key)));
    List<Integer> kept =
        now.keySet().stream()
            .filter(
                key ->
                    setup.incremental() && Set.copyOf(now.get(key)).equals(Set.copyOf(rowsOf(key))))
            .filter(key -> now.get(key).stream().noneMatch(this::isLoadedAnewByEachRun))
            .toList();
    kept.forEach(key -> now.put(key, rowsOf(key)));
    staged = now;
    client.run("DELETE FROM stg WHERE k <> ALL (ARRAY" + kept + "::int[])");
    String values =
        rows.stream()
            .filter(row -> !kept.contains(row.key()))
            .map(this::values)
            .collect(Collectors.joining(", "));
    if (!values.isEmpty()) {
      client.run(
          "INSERT INTO stg (k, k2, a, b, o, u, i, f, at, loaded, gone"
              + (hasNewColumn ? ", x" : "")
              + ") VALUES "
              + values);
    }
  }

  /** The key's rows in the source, with as many copies as it has. */
  List<Row> rowsOf(int key) {
    return staged.getOrDefault(key, List.of());
  }

  /**
   * A soft delete with no loaded_at takes the run's time, so reading it again says something new.
   */
  private boolean isLoadedAnewByEachRun(Row row) {
    return setup.softDeletes(Setup.Loaded.TIME) && !row.live() && row.loaded() == null;
  }

  private String values(Row row) {
    // A deletion's values are junk that must go nowhere, but for its scope.
    List<Integer> values =
        row.live()
            ? row.values()
            : Arrays.asList(9, setup.scoped() ? row.scope() : Integer.valueOf(9), 9, 9, 9, 9, 9);
    String deleted =
        switch (setup.deletes()) {
          case NONE, FLAG -> row.live() ? "NULL" : "true";
          case NUMBER -> row.live() ? "0" : "2";
          case CODE -> row.live() ? "'u'" : "'d'";
          case TIME -> row.live() ? "NULL" : Subject.time(row.time());
        };
    long time =
        setup.deletes() == Setup.Deletes.TIME && !row.live() && !setup.sequenced()
            ? row.deletedRowTime()
            : row.time();
    return "(%s, 'k', %s, %s, %s, %s%s)"
        .formatted(
            row.key(),
            values.subList(0, 6).stream().map(String::valueOf).collect(Collectors.joining(", ")),
            Subject.time(time)
                + (setup.sourceTime().equals("timestamptz") ? " AT TIME ZONE 'UTC'" : ""),
            row.loaded() != null && setup.loaded() == Setup.Loaded.TIME
                ? Subject.time(row.loaded())
                : row.loaded(),
            deleted,
            hasNewColumn ? ", " + values.get(6) : "");
  }
}
