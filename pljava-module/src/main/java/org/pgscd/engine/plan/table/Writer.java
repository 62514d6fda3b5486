package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Flag;
import org.pgscd.engine.definition.Layout;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * The statements that add rows to a dimension and its ledger, and the values of service columns.
 */
public record Writer(DimensionSql terms) {

  /**
   * Adds versions. The rows have the work columns and _stated_at, _from, _to, _status and _number.
   *
   * @param timeType how the time in an md5 surrogate is printed
   * @param intoEmpty whether the dimension has no surrogate that a new one could repeat
   */
  public String insertVersions(
      String rows, List<Attribute> columns, String timeType, boolean intoEmpty) {
    Dimension dimension = terms.dimension();
    Map<String, String> values = new LinkedHashMap<>();
    for (Attribute attribute : columns) {
      values.put(Sql.name(attribute.name()), Alias.S.value(attribute));
    }
    values.putAll(period("s._from", "s._to", "s._status", "s._number"));
    put(values, Service.INSERTED_AT, runTime());
    put(values, Service.TOMBSTONE, "'False'");
    if (dimension.has(Service.HASH)) {
      put(
          values,
          Service.HASH,
          hash(attribute -> columns.contains(attribute) ? Alias.S.value(attribute) : "NULL"));
    }
    if (dimension.has(Service.SURROGATE) && !dimension.column(Service.SURROGATE).hasDefault()) {
      put(values, Service.SURROGATE, surrogate(timeType, intoEmpty));
    }
    return terms.sql(
        """
        INSERT INTO ${dimension} (${columns})
        SELECT ${values}
        FROM (
          ${rows}) s
        """,
        "columns",
        Sql.list(new ArrayList<>(values.keySet())),
        "values",
        Sql.list(new ArrayList<>(values.values())),
        "rows",
        rows);
  }

  /**
   * Keeps observations. The rows have the work columns and _at, _loaded_at, _kind, _from and
   * _opens. One that opens a version at its own time, and says no more than the row does, is left
   * out.
   */
  public String insertEntries(String rows, boolean withLoadedAt) {
    Dimension dimension = terms.dimension();
    List<String> values = new ArrayList<>();
    for (Attribute attribute : dimension.observed()) {
      values.add("CASE WHEN s._kind = 'live' THEN " + Alias.S.value(attribute) + " END");
    }
    return terms.sql(
        """
        INSERT INTO ${ledger} (${columns})
        SELECT ${values}
        FROM (
          ${rows}) s
        WHERE ${needed}
        """,
        "columns",
        Sql.list(
            terms.term("key"),
            "_at, _kind, _version_from, _opens",
            Sql.when(withLoadedAt, "_loaded_at"),
            Alias.BARE.values(dimension.observed())),
        "values",
        Sql.list(
            terms.term("s.key"),
            "s._at, s._kind, s._from, s._opens",
            Sql.when(withLoadedAt, "s._loaded_at"),
            Sql.list(values)),
        "rows",
        rows,
        "needed",
        keepsNoObservations()
            ? "false"
            : "s._opens IS NOT TRUE OR s._at <> s._from"
                + Sql.when(withLoadedAt, " OR s._loaded_at IS NOT NULL"));
  }

  /** Whether each run simply overwrites, so that no earlier observation can matter again. */
  public boolean keepsNoObservations() {
    Dimension dimension = terms.dimension();
    return !dimension.history()
        && !dimension.options().dated()
        && !dimension.has(Service.CURRENT)
        && dimension.observed().isEmpty();
  }

  /** The service columns that follow from a period, where a NULL end is an open one. */
  public Map<String, String> period(String from, String to, String status, String number) {
    Dimension dimension = terms.dimension();
    Map<String, String> values = new LinkedHashMap<>();
    String openEnd = dimension.periods().openEnd();
    put(values, Service.VALID_FROM, from);
    put(
        values,
        Service.VALID_TO,
        openEnd == null ? to : "coalesce(" + to + ", " + terms.time(openEnd) + ")");
    if (dimension.has(Service.CURRENT)) {
      Flag flag = dimension.declaration().flag();
      String type = dimension.column(Service.CURRENT).baseType();
      put(
          values,
          Service.CURRENT,
          type.equals("boolean")
              ? to + " IS NULL"
              : "(CASE WHEN "
                  + to
                  + " IS NULL THEN "
                  + Sql.literal(flag.yes())
                  + " ELSE "
                  + Sql.literal(flag.no())
                  + " END)::"
                  + type);
    }
    if (dimension.has(Service.STATUS)) {
      put(
          values,
          Service.STATUS,
          "(" + status + ")::" + dimension.column(Service.STATUS).baseType());
    }
    put(values, Service.VERSION, number);
    put(values, Service.UPDATED_AT, runTime());
    return values;
  }

  /** Updates the dimension rows whose addresses are in the rows s of a work table. */
  public Step update(String comment, Map<String, String> values, String work, String filter) {
    return new Step.Run(
        comment,
        terms.sql(
            """
            UPDATE ${dimension} d
            SET ${values}
            FROM ${work} s
            WHERE ${addressed}
            """,
            "values",
            assignments(values),
            "work",
            work,
            "addressed",
            addressed(work, "s", filter)),
        "written");
  }

  public static String assignments(Map<String, String> values) {
    List<String> assignments = new ArrayList<>();
    for (Map.Entry<String, String> value : values.entrySet()) {
      assignments.add(value.getKey() + " = " + value.getValue());
    }
    return Sql.list(assignments);
  }

  /** Joins dimension row d to the work rows that hold its address, reading its pages in order. */
  public String addressed(String work, String alias, String filter) {
    return terms.sql(
        """
        ${filter} AND d.ctid = ${w}._address AND d.tableoid = ${w}._table
          AND d.ctid = ANY (ARRAY(SELECT _address FROM ${work} ${w} WHERE ${filter}))
        """,
        "work",
        work,
        "w",
        alias,
        "filter",
        filter);
  }

  public String hash(Function<Attribute, String> value) {
    Dimension dimension = terms.dimension();
    boolean sha1 = dimension.options().layout().has(Layout.Habit.SHA1_HASH);
    List<String> order =
        dimension.options().roles().getOrDefault(Role.TRACK, List.of()).stream()
            .map(name -> name.toLowerCase(Locale.ROOT))
            .toList();
    Stream<Attribute> tracked =
        dimension.withRole(Role.TRACK).stream()
            .sorted(
                Comparator.comparingInt(
                    attribute ->
                        order.indexOf(attribute.carried().source().toLowerCase(Locale.ROOT))));
    String texts =
        texts(
            Stream.concat(sha1 ? dimension.key().stream() : Stream.empty(), tracked)
                .map(value)
                .toList());
    String digest =
        sha1
            ? "encode("
                + Sql.name(requireNonNullElse(dimension.cryptoSchema(), "public"))
                + ".digest(array_to_string("
                + texts
                + ", ':', '') || ':', 'sha1'::text), 'hex')"
            : "md5(array_to_string(" + texts + ", '|', ''))";
    return digest + Sql.when(dimension.column(Service.HASH).baseType().equals("uuid"), "::uuid");
  }

  private String surrogate(String timeType, boolean intoEmpty) {
    Dimension dimension = terms.dimension();
    String type = dimension.column(Service.SURROGATE).baseType();
    String column = terms.column("d.", Service.SURROGATE);
    if (Capacity.fits("smallint", type)) {
      return terms.sql(
          "(SELECT coalesce(max(${column}), 0) FROM ${dimension} d) + row_number() OVER ()",
          "column",
          column);
    }
    List<String> parts = new ArrayList<>();
    dimension.key().forEach(part -> parts.add(Alias.S.value(part)));
    parts.add("s._stated_at::" + timeType);
    String cast = Sql.when(type.equals("uuid"), "::uuid");
    String md5 = "md5(array_to_string(" + texts(parts) + ", '|', ''))" + cast;
    return terms.sql(
        """
        CASE WHEN row_number() OVER (PARTITION BY ${md5} ORDER BY ${s.key}, s._from) = 1
              ${unused}
             THEN ${md5}
             ELSE md5(gen_random_uuid()::text)${cast} END
        """,
        "md5",
        md5,
        "cast",
        cast,
        "unused",
        Sql.when(
            !intoEmpty,
            terms.sql(
                "AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${column} = ${md5})",
                "column",
                column,
                "md5",
                md5)));
  }

  private static String texts(List<String> values) {
    return "ARRAY["
        + Sql.list(values.stream().map(value -> value + "::text").toList())
        + "]::text[]";
  }

  private String runTime() {
    return terms.sql("@run_time::timestamptz");
  }

  private void put(Map<String, String> values, Service role, String value) {
    if (terms.dimension().has(role)) {
      values.put(terms.column("", role), value);
    }
  }
}
