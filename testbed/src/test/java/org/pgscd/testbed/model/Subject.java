package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.testbed.Client;

/** The dimension of a trial, reached only through the public SQL. */
record Subject(Client client, Setup setup) {
  /** A row of the dimension. Retired ones cover no instant. */
  record Stored(String surrogate, int key, boolean retired, Version version, String whole) {}

  /** What a run says that it did. */
  record Counts(long run, int inserted, int updated, int deleted, int rejected) {
    List<Integer> written() {
      return List.of(inserted, updated, deleted, rejected);
    }
  }

  void create() throws SQLException {
    client.run(
        """
        SELECT scd.undefine('dim', purge => true) FROM scd.dimension;
        DROP TABLE IF EXISTS dim, stg, fact;
        CREATE TABLE fact (k int, k2 text, at timestamp, sk %s);
        %s
        """
            .formatted(
                setup.layout().startsWith("dbt") ? "text" : "bigint", Staging.create(setup)));
    define();
  }

  void define() throws SQLException {
    client.run(declaration());
  }

  String declaration() {
    List<String> options = new ArrayList<>();
    options.add("type => " + (setup.history() ? 2 : 1));
    for (Role role : Role.values()) {
      add(
          options,
          !setup.columns(role).isEmpty(),
          lower(role),
          "{" + names(setup.columns(role)) + "}");
    }
    add(options, setup.dated(), "effective_at", "at");
    add(options, setup.closes(), "on_missing", "close");
    add(options, setup.scoped(), "missing_within", "{b}");
    add(options, setup.sequenced(), "sequence", "{part,loaded}");
    add(options, !setup.sequenced() && setup.order() != Setup.Order.NONE, "loaded_at", "loaded");
    add(options, setup.deletes() != Setup.Deletes.NONE, "deleted", "gone");
    add(options, setup.deletes() == Setup.Deletes.CODE, "deleted_when", "{d,x}");
    add(
        options,
        setup.inherits(),
        "unchanged",
        setup.scoped() ? "{\"*\": -1}" : "{\"*\": -1, \"b\": \"-1\"}");
    add(
        options,
        setup.declaredSameTime() != Setup.SameTime.DEFAULT,
        "on_same_time",
        lower(setup.declaredSameTime()));
    add(options, setup.incremental(), "incremental_by", "mark");
    add(options, setup.hasMinimum(), "min_valid_from", "2019-12-01");
    add(options, true, "time_type", setup.timeType());
    add(options, true, "layout", setup.layout());
    String period =
        setup.history()
            ? ", \"valid_from\": \"vf\", \"valid_to\": \"vt\""
            : setup.closes() || setup.deletes() != Setup.Deletes.NONE
                ? ", \"current\": \"cur\""
                : "";
    add(
        options,
        true,
        "columns",
        "{\"surrogate\": " + (setup.surrogate() ? "\"sk\"" : "null") + period + "}");
    return "SELECT scd.define('dim', 'stg', '%s', %s, on_bad_row => 'reject', max_delete_percent => 100)"
        .formatted(setup.key(), String.join(", ", options));
  }

  private static void add(List<String> options, boolean wanted, String name, String value) {
    if (wanted) {
      options.add(name + " => '" + value + "'");
    }
  }

  private static String lower(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  static String names(Collection<Column> columns) {
    return columns.stream().map(Column::sql).collect(Collectors.joining(","));
  }

  Counts merge(long runTime, boolean dryRun) throws SQLException {
    return counts(
        "scd%s_merge('dim', %s, %s, true)"
            .formatted(setup.history() ? 2 : 1, Times.zoned(runTime), dryRun));
  }

  Counts undo(long run, boolean remove) throws SQLException {
    return counts("scd.undo('dim', " + run + ", " + remove + ")");
  }

  Counts correct(int key, long time, Column column, int value) throws SQLException {
    return counts(
        "scd.correct('dim', %s, %s, '{\"%s\": %s}')"
            .formatted(
                json(key),
                setup.history()
                    ? "'" + LocalDateTime.of(2020, 1, 1, 0, 0).plusNanos(time * 1000) + "Z'"
                    : "NULL",
                column.sql(),
                value));
  }

  Counts remove(int key) throws SQLException {
    return counts("scd.remove_key('dim', " + json(key) + ")");
  }

  void erase(List<Integer> keys, List<Column> columns) throws SQLException {
    client.run(
        keys.stream()
            .map(key -> "scd.erase('dim', %s, '{%s}')".formatted(json(key), names(columns)))
            .collect(Collectors.joining(", ", "SELECT ", "")));
  }

  void edit(List<Integer> keys, Column column, int value) throws SQLException {
    client.run(
        "UPDATE dim SET %s = %s WHERE k = ANY (ARRAY%s::int[])%s"
            .formatted(
                column.sql(),
                value,
                keys,
                setup.history() ? " AND (vt IS NULL OR vt > '9000-01-01')" : ""));
  }

  /** The keys that validate reports, with their problems. */
  Map<Integer, String> problems() throws SQLException {
    Map<Integer, String> problems = new TreeMap<>();
    for (String row :
        client.run(
            "SELECT coalesce(substring(key::text FROM '[^k0-9]([0-9]+)'), '0'), problem, detail FROM scd.validate('dim')")) {
      problems.put(Integer.valueOf(row.substring(0, row.indexOf(' '))), row);
    }
    return problems;
  }

  private String json(int key) {
    return "'{\"k\": " + key + (setup.key().contains("k2") ? ", \"k2\": \"k\"}'" : "}'");
  }

  private Counts counts(String call) throws SQLException {
    List<Integer> counts =
        Stream.of(
                client
                    .one(
                        "SELECT coalesce(run_id, 0), inserted, updated, deleted, rejected FROM "
                            + call)
                    .split(" \\| ", -1))
            .map(Integer::valueOf)
            .toList();
    client.takeNotices();
    return new Counts(counts.get(0), counts.get(1), counts.get(2), counts.get(3), counts.get(4));
  }

  List<Stored> rows() throws SQLException {
    String period =
        setup.history()
            ? "%s, CASE WHEN vt < '9000-01-01' THEN %s END".formatted(micros("vf"), micros("vt"))
            : "0, CASE WHEN to_jsonb(d) ->> 'cur' = 'false' THEN 1 END";
    List<Stored> rows = new ArrayList<>();
    for (String row :
        client.run(
            "SELECT %s, k, %s, to_jsonb(d) - '{scd_updated_at,LastUpdated,updatedate,dbt_updated_at}'::text[], %s FROM dim d ORDER BY 2, 3"
                .formatted(
                    setup.surrogate() ? "sk" : "0", period, names(setup.roles().keySet())))) {
      String[] cells = row.split(" \\| ", -1);
      Values values = Values.NONE;
      int cell = 5;
      for (Column column : setup.roles().keySet()) {
        String value = cells[cell++];
        values = values.with(column, value.equals("NULL") ? Values.NULL : Integer.parseInt(value));
      }
      long start = Long.parseLong(cells[2]);
      Long end =
          cells[3].equals("NULL") ? null : Long.valueOf(Long.parseLong(cells[3]) + setup.gap());
      rows.add(
          new Stored(
              cells[0],
              Integer.parseInt(cells[1]),
              end != null && end == start,
              new Version(start, end, values),
              cells[4]));
    }
    return rows;
  }

  String micros(String column) {
    return "(extract(epoch FROM %s%s - %s) * 1000000)::bigint"
        .formatted(
            column,
            setup.timeType().equals("timestamptz") ? " AT TIME ZONE 'UTC'" : "::timestamp",
            Times.EPOCH);
  }

  /** A version as {@link #rows} shows it: no shorter than the end gap. */
  Version shown(Version version) {
    return version.open()
        ? version
        : new Version(
            version.start(),
            Math.max(version.end(), version.start() + setup.gap()),
            version.values());
  }
}
