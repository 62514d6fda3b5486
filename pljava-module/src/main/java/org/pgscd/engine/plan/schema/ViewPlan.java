package org.pgscd.engine.plan.schema;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * The views and the functions that show analysts a dimension alike in every layout. They read with
 * their caller's rights, and so need none of their own.
 *
 * @param zone the dimension's time zone, as AT TIME ZONE reads it
 */
public record ViewPlan(DimensionSql db, String zone) {
  /** The types in which a caller may give the time. Text comes first for a bare literal. */
  private static final List<String> TIMES = List.of("timestamptz", "timestamp", "date", "text");

  private static final String HAS_OFFSET = "(?i)^[^0-9]*$|:[0-9.]+ *([+-]|[a-z])";

  public TableName name(String suffix) {
    TableName table = db.options().table();
    return table.beside(table.name() + suffix);
  }

  /** A type 1 dimension has no periods, and so only its current rows. */
  public List<String> suffixes() {
    return db.dimension().history() ? List.of("_current", "_history") : List.of("_current");
  }

  /**
   * Each column's SQL, by its name.
   *
   * @param present the view's columns so far, which keep their places for what is built on them
   */
  public Map<String, String> columns(String suffix, Collection<String> present) {
    Dimension dimension = db.dimension();
    Map<String, String> wanted = new LinkedHashMap<>();
    if (dimension.has(Service.SURROGATE)) {
      wanted.put(dimension.column(Service.SURROGATE).name(), db.column("d.", Service.SURROGATE));
    }
    dimension
        .carried()
        .forEach(attribute -> wanted.put(attribute.name(), "d." + Sql.name(attribute.name())));
    periods(suffix)
        .forEach(
            (name, sql) -> {
              if (wanted.put(name, sql) != null) {
                throw Refusal.badOption(
                    "column \"%s\" of %s clashes with a column of its views"
                        .formatted(name, db.named()),
                    "Give it another name in the staging view and in renamed_columns, or leave views out.");
              }
            });
    Map<String, String> columns = new LinkedHashMap<>();
    for (String name : present) {
      if (wanted.containsKey(name)
          || dimension.everCarried().stream()
              .anyMatch(
                  old ->
                      old.name().equals(name) && dimension.table().columns().containsKey(name))) {
        columns.put(name, "d." + Sql.name(name));
      }
    }
    columns.putAll(wanted);
    return columns;
  }

  private Map<String, String> periods(String suffix) {
    Map<String, String> columns = new LinkedHashMap<>();
    if (db.dimension().history()) {
      columns.put("valid_from", db.column("d.", Service.VALID_FROM));
      columns.put(
          "valid_to", "(" + end() + ")::" + db.dimension().column(Service.VALID_TO).baseType());
    }
    if (suffix.equals("_history")) {
      columns.put("changed", changed().toString());
      columns.put(
          "ended_by",
          sql("CASE WHEN ${d.open} THEN NULL WHEN ${next start} = ${end} THEN 'change' ELSE 'deletion' END")
              .with("end", end())
              .toString());
    }
    return columns;
  }

  /** In it, o is a row as its caller's d is, and d is another row of that key. */
  private Template sql(String template) {
    String others =
        db.text("FROM ${dimension} d WHERE ${d.version} AND ")
            + " "
            + Alias.D.matches(Alias.work("o"), db.dimension().key());
    String outer =
        db.sql("(SELECT ${values}, ${d.from} AS _from) o")
            .with("values", Alias.D.selected(db.dimension().carried()))
            .toString();
    return db.sql(template)
        .with("others", others)
        .with("outer", outer)
        .with(
            "next start",
            "(SELECT (SELECT min(%s) %s AND %1$s > o._from) FROM %s)"
                .formatted(db.term("d.from"), others, outer));
  }

  /** A period that is shorter than the gap ends where the next begins. */
  private String end() {
    Duration gap = db.dimension().periods().endGap();
    return gap.isZero()
        ? db.term("d.to")
        : sql("CASE WHEN ${d.to} = ${d.from} THEN least(${d.to} + ${gap}, ${next start}) ELSE ${d.to} + ${gap} END")
            .with("gap", Sql.interval(gap))
            .toString();
  }

  private Template changed() {
    List<String> names = new ArrayList<>();
    for (Attribute attribute : db.dimension().withRole(Role.TRACK)) {
      names.add(
          "CASE WHEN "
              + Alias.D.differs(Alias.work("o"), attribute)
              + " THEN "
              + Sql.literal(attribute.name())
              + " END");
    }
    return sql("(SELECT (SELECT array_remove(ARRAY[${names}]::text[], NULL) ${others} AND ${d.from} < o._from ORDER BY ${d.from} DESC LIMIT 1) FROM ${outer})")
        .with("names", Sql.list(names));
  }

  /** The clock, and not the transaction's start, so that a merge shows in its own transaction. */
  public String view(String suffix, Map<String, String> columns) {
    String condition =
        !db.dimension().history()
            ? db.term("d.current")
            : suffix.equals("_history")
                ? db.term("d.version")
                : holdsAt("(SELECT " + local("clock_timestamp()", true) + ")");
    return "CREATE OR REPLACE VIEW %1$s WITH (security_invoker) AS %2$s; GRANT SELECT ON %1$s TO PUBLIC;"
        .formatted(Sql.name(name(suffix)), select(columns, condition));
  }

  /** A time with no zone is the dimension's, whatever the reader's TimeZone. */
  public List<String> functions(Map<String, String> columns) {
    List<String> statements = new ArrayList<>();
    for (String type : db.dimension().history() ? TIMES : List.<String>of()) {
      String at =
          type.equals("text")
              ? "CASE WHEN $1 ~ %s THEN %s ELSE %s END"
                  .formatted(
                      Sql.literal(HAS_OFFSET),
                      local("$1::timestamptz", true),
                      local("$1::timestamp", false))
              : type.equals("timestamptz") ? local("$1", true) : local("$1::timestamp", false);
      statements.add(
          """
          CREATE OR REPLACE FUNCTION %1$s(at %2$s) RETURNS SETOF %3$s LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC %4$s; END;
          GRANT EXECUTE ON FUNCTION %1$s(%2$s) TO PUBLIC;"""
              .formatted(
                  Sql.name(name("_as_of")),
                  type,
                  Sql.name(name("_current")),
                  select(columns, holdsAt(at))));
    }
    return statements;
  }

  private String local(String time, boolean zoned) {
    return zoned == (db.dimension().periods().type() == TimeType.TIMESTAMPTZ)
        ? time
        : "(" + time + " AT TIME ZONE " + Sql.literal(zone) + ")";
  }

  private String holdsAt(String time) {
    return Sql.all(
        db.term("d.version"),
        db.term("d.from") + " <= " + time,
        "coalesce(" + end() + " > " + time + ", true)");
  }

  private String select(Map<String, String> columns, String condition) {
    List<String> list = new ArrayList<>();
    columns.forEach((name, sql) -> list.add(sql + " AS " + Sql.name(name)));
    return "SELECT " + Sql.list(list) + " FROM " + db.term("dimension") + " d WHERE " + condition;
  }
}
