package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.testbed.Client;

/** The dimension of a trial, reached only through the public SQL. */
record Subject(Client client, Setup setup) {
  private static final String EPOCH = "timestamp '2020-01-01'";

  /** A row of the dimension. Retired ones cover no instant. */
  record Stored(String surrogate, int key, boolean retired, String text, String whole) {}

  /** What a run says that it did. */
  record Counts(long run, int inserted, int updated, int deleted, int rejected) {
    List<Integer> written() {
      return List.of(inserted, updated, deleted, rejected);
    }
  }

  void create(Staging staging) throws SQLException {
    client.run(
        """
        SELECT scd.undefine('dim', purge => true) FROM scd.dimension;
        DROP TABLE IF EXISTS dim, stg, fact;
        CREATE TABLE fact (k int, k2 text, at timestamp, sk %s)
        """
            .formatted(setup.layout().startsWith("dbt") ? "text" : "bigint"));
    staging.create();
    define(false);
  }

  void define(boolean withNewColumn) throws SQLException {
    List<String> options =
        new ArrayList<>(
            List.of(
                "type => " + (setup.history() ? 2 : 1),
                "track => '{a,b" + (withNewColumn ? ",x}'" : "}'"),
                "layout => '" + setup.layout() + "'",
                "time_type => '" + setup.timeType() + "'",
                "on_bad_row => 'reject'",
                "max_delete_percent => 100"));
    Map.of("o", "overwrite", "u", "update_latest", "i", "ignore", "f", "fixed")
        .forEach(
            (column, role) -> {
              if (setup.roles().contains(column)) {
                options.add(role + " => '{" + column + "}'");
              }
            });
    // A deletion's values are junk, so beside a live row of its time it is a tie, which it wins.
    options.add("pick_ties => " + (setup.dated() && !setup.sequenced()));
    options.add("effective_at => " + (setup.dated() ? "'at'" : "NULL"));
    options.add(
        setup.sequenced()
            ? "sequence => '{part,loaded}'"
            : "loaded_at => " + (setup.loaded() == Setup.Loaded.NONE ? "NULL" : "'loaded'"));
    options.add("deleted_when => " + (setup.deletes() == Setup.Deletes.CODE ? "'{d,x}'" : "NULL"));
    options.add(
        "unchanged => "
            + (!setup.inherits()
                ? "NULL"
                : setup.scoped() ? "'{\"*\": -1}'" : "'{\"*\": -1, \"b\": \"-1\"}'"));
    options.add("missing_within => " + (setup.scoped() ? "'{b}'" : "NULL"));
    options.add("incremental_by => " + (setup.incremental() ? "'mark'" : "NULL"));
    options.add("deleted => " + (setup.deletes() != Setup.Deletes.NONE ? "'gone'" : "NULL"));
    options.add("on_missing => " + (setup.closes() ? "'close'" : "'keep'"));
    options.add("min_valid_from => " + (setup.hasMin() ? "'2019-12-01'" : "NULL"));
    options.add(
        "columns => '{\"surrogate\": "
            + (setup.surrogate() ? "\"sk\"" : "null")
            + (setup.history()
                ? ", \"valid_from\": \"vf\", \"valid_to\": \"vt\""
                : setup.closes() || setup.deletes() != Setup.Deletes.NONE
                    ? ", \"current\": \"cur\""
                    : "")
            + "}'");
    client.run(
        "SELECT scd.define('dim', 'stg', '"
            + setup.key()
            + "', "
            + String.join(", ", options)
            + ")");
  }

  static String asOf(long micros) {
    return time(micros) + " AT TIME ZONE 'UTC'";
  }

  static String time(long micros) {
    return "(" + EPOCH + " + interval '" + micros + " microseconds')";
  }

  Counts merge(long runTime, boolean dryRun) throws SQLException {
    return counts(
        "scd%s_merge('dim', %s, %s, true)"
            .formatted(setup.history() ? 2 : 1, asOf(runTime), dryRun));
  }

  void erase(int key) throws SQLException {
    client.run(
        "SELECT scd.erase('dim', '{\"k\": %s%s}', '{a%s}')"
            .formatted(
                key,
                setup.key().contains("k2") ? ", \"k2\": \"k\"" : "",
                setup.roles().replaceAll("[a-z]", ",$0")));
  }

  Counts undo(long run, boolean remove) throws SQLException {
    return counts("scd.undo('dim', " + run + ", " + remove + ")");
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
    String values =
        Row.COLUMNS.stream()
            .map(column -> "coalesce(j ->> '" + column + "', 'null')")
            .collect(Collectors.joining(", "));
    String period =
        setup.history()
            ? "%s AS starts, CASE WHEN vt < '9000-01-01' THEN %s END AS ends"
                .formatted(micros("vf"), micros("vt"))
            : "0 AS starts, CASE WHEN to_jsonb(d) ->> 'cur' = 'false' THEN 1 END AS ends";
    List<Stored> rows = new ArrayList<>();
    for (String row :
        client.run(
            """
        SELECT sk, k, %s AND ends IS NOT DISTINCT FROM starts - %s, concat_ws(' ', starts, coalesce(ends::text, 'null'), %s),
               j - '{scd_updated_at,LastUpdated,updatedate,dbt_updated_at}'::text[]
        FROM (SELECT to_jsonb(d) ->> 'sk' AS sk, k, to_jsonb(d) AS j, %s FROM dim d OFFSET 0) d ORDER BY k, starts
        """
                .formatted(setup.history(), setup.gap(), values, period))) {
      String[] cells = row.split(" \\| ", -1);
      rows.add(
          new Stored(
              cells[0], Integer.parseInt(cells[1]), cells[2].equals("t"), cells[3], cells[4]));
    }
    return rows;
  }

  String micros(String column) {
    return "(extract(epoch FROM "
        + column
        + (setup.timeType().equals("timestamptz") ? " AT TIME ZONE 'UTC'" : "::timestamp")
        + " - "
        + EPOCH
        + ") * 1000000)::bigint";
  }

  /** A version as {@link #rows} shows it. */
  String text(Version version) {
    Long end =
        version.end() == null || !setup.history()
            ? version.end()
            : Long.valueOf(Math.max(version.start(), version.end() - setup.gap()));
    return Stream.concat(Stream.of(version.start(), end), version.values().stream())
        .map(String::valueOf)
        .collect(Collectors.joining(" "));
  }
}
