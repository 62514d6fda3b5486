package org.pgscd.engine.plan.schema;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/**
 * The views and the functions that show analysts a dimension alike in every layout. Where there is
 * a history, the others read that.
 *
 * @param zone the dimension's time zone, as AT TIME ZONE reads it
 * @param currentSoFar the columns that this view has, which keep their places for what is built on
 *     it
 * @param historySoFar likewise
 */
public record ViewPlan(
    DimensionSql db,
    ViewRows rows,
    String zone,
    List<String> currentSoFar,
    List<String> historySoFar) {
  /** The types in which a caller may give the time. Text comes first for a bare literal. */
  private static final List<String> TIMES = List.of("timestamptz", "timestamp", "date", "text");

  public static TableName name(TableName dimension, String suffix) {
    return dimension.beside(dimension.name() + suffix);
  }

  private String name(String suffix) {
    return Sql.name(name(db.options().table(), suffix));
  }

  public List<String> statements() {
    List<String> statements = new ArrayList<>(rows.statements());
    String from = rows.from() + rows.joinInferred();
    if (!db.dimension().history()) {
      statements.add(
          view("_current", select(columns(currentSoFar, false), from, db.term("d.current"))));
      return statements;
    }
    String shown = db.text("${d.version} OR NOT (${d.member})");
    statements.add(
        view("_history", select(columns(historySoFar, true), from + joinNeighbours(), shown)));
    // The clock, and not the transaction's start, so that a merge shows in its own transaction.
    statements.add(view("_current", holdingAt(local("clock_timestamp()", true))));
    statements.add(timeOfText());
    TIMES.forEach(type -> statements.add(asOf(type)));
    return statements;
  }

  /** Whether the views have a column that the dimension no longer carries. */
  public boolean hasFormerColumns() {
    return !wanted(false).keySet().containsAll(currentSoFar);
  }

  /** Whether CREATE OR REPLACE can make the views of what they are. */
  public boolean onlyGrows() {
    return columns(currentSoFar, false).keySet().containsAll(currentSoFar);
  }

  /** Ours gives way to a column of the dimension. */
  public String memberColumn() {
    return db.dimension().everCarried().stream().anyMatch(column -> column.name().equals("member"))
        ? "scd_member"
        : "member";
  }

  /**
   * Each column's SQL, by its name. One that is left out would show a stale value, and so is NULL.
   */
  private Map<String, String> columns(Collection<String> soFar, boolean ofHistory) {
    Map<String, String> wanted = wanted(ofHistory);
    Map<String, String> columns = new LinkedHashMap<>();
    for (String name : soFar) {
      Column column = db.dimension().table().columns().get(name);
      if (column != null) {
        columns.put(name, "NULL::" + column.declaredType() + Sql.collation(column));
      } else if (wanted.containsKey(name)) {
        columns.put(name, "");
      }
    }
    columns.putAll(wanted);
    return columns;
  }

  private Map<String, String> wanted(boolean ofHistory) {
    Dimension dimension = db.dimension();
    Map<String, String> wanted = new LinkedHashMap<>();
    if (dimension.has(Service.SURROGATE)) {
      wanted.put(dimension.column(Service.SURROGATE).name(), db.column("d.", Service.SURROGATE));
    }
    dimension
        .carried()
        .forEach(attribute -> wanted.put(attribute.name(), "d." + Sql.name(attribute.name())));
    for (Map.Entry<String, String> own : ownColumns(ofHistory).entrySet()) {
      if (wanted.put(own.getKey(), own.getValue()) != null) {
        throw Refusal.badOption(
            "column \"%s\" of %s clashes with a column of its views"
                .formatted(own.getKey(), db.named()),
            "Give it another name in the staging view and in renamed_columns, or leave views out.");
      }
    }
    return wanted;
  }

  private Map<String, String> ownColumns(boolean ofHistory) {
    Map<String, String> columns = new LinkedHashMap<>();
    if (db.dimension().history()) {
      columns.put("valid_from", db.column("d.", Service.VALID_FROM));
      columns.put(
          "valid_to", "(" + end() + ")::" + db.dimension().column(Service.VALID_TO).baseType());
    }
    if (ofHistory) {
      columns.put("changed", "neighbours._changed");
      columns.put(
          "ended_by",
          db.text("CASE WHEN ${d.open} THEN NULL WHEN neighbours._next = ")
              + " "
              + end()
              + " THEN 'change' ELSE 'deletion' END");
    }
    columns.put(memberColumn(), rows.member());
    return columns;
  }

  /** A period that is shorter than the gap ends where the next begins. */
  private String end() {
    Duration gap = db.dimension().periods().endGap();
    return gap.compareTo(db.dimension().resolution()) <= 0
        ? db.term("d.end")
        : db.sql(
                "CASE WHEN ${d.to} = ${d.from} THEN least(${d.to} + ${gap}, neighbours._next) ELSE ${d.to} + ${gap} END")
            .with("gap", Sql.interval(gap))
            .toString();
  }

  /** With DISTINCT ON, the planner leaves the join out of a query that reads nothing of it. */
  private String joinNeighbours() {
    return "\n"
        + db.sql(
                """
                LEFT JOIN (
                  SELECT DISTINCT ON (${d.key values}, ${d.from}) ${d.key}, ${d.from} AS _from, lead(${d.from}) OVER w AS _next,
                         CASE WHEN row_number() OVER w > 1 THEN ${names} END AS _changed
                  FROM ${rows}
                  WHERE ${d.version}
                  WINDOW w AS (PARTITION BY ${d.key values} ORDER BY ${d.from})
                  ORDER BY ${d.key values}, ${d.from}) neighbours ON ${neighbours is d} AND neighbours._from = ${d.from}
                """)
            .with("names", Sql.namesWhere(db.dimension().tracked(), ViewPlan::changes))
            .with("rows", rows.from());
  }

  private static String changes(Attribute attribute) {
    String value = Alias.D.comparable(attribute);
    return "NOT " + Alias.notDistinct(attribute.column(), value, "lag(" + value + ") OVER w");
  }

  private String holdingAt(String time) {
    Map<String, String> columns = columns(currentSoFar, false);
    columns.replaceAll((name, sql) -> "h." + Sql.name(name));
    return select(
        columns,
        name("_history") + " h",
        "h.%s IS DISTINCT FROM 'unknown' AND h.valid_from <= (SELECT %2$s) AND coalesce(h.valid_to > (SELECT %2$s), true)"
            .formatted(memberColumn(), time));
  }

  /** Reads text under settings of its own, so that it is one instant for every reader. */
  private String timeOfText() {
    return """
        CREATE OR REPLACE FUNCTION %1$s(text) RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
        SET TimeZone = %2$s SET DateStyle = ISO, YMD SET timezone_abbreviations = 'Default' RETURN $1::timestamptz;
        GRANT EXECUTE ON FUNCTION %1$s(text) TO PUBLIC;"""
        .formatted(Sql.name(rows.helper()), Sql.literal(db.options().timeZone()));
  }

  /** A time with no zone is the dimension's, whatever the reader's TimeZone. */
  private String asOf(String type) {
    String at =
        switch (type) {
          case "text" -> local(Sql.name(rows.helper()) + "($1)", true);
          case "timestamptz" -> local("$1", true);
          default -> local("$1::timestamp", false);
        };
    return """
        CREATE OR REPLACE FUNCTION %1$s(at %2$s) RETURNS SETOF %3$s LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC %4$s; END;
        GRANT EXECUTE ON FUNCTION %1$s(%2$s) TO PUBLIC;"""
        .formatted(name("_as_of"), type, name("_current"), holdingAt(at));
  }

  private String local(String time, boolean zoned) {
    return zoned == (db.dimension().periods().type() == TimeType.TIMESTAMPTZ)
        ? time
        : "(" + time + " AT TIME ZONE " + Sql.literal(zone) + ")";
  }

  /** The option is the default. It is spelt out because scd._views knows ours by it. */
  private String view(String suffix, String query) {
    return "CREATE OR REPLACE VIEW %s WITH (security_invoker = false) AS %s;"
        .formatted(name(suffix), query);
  }

  private static String select(Map<String, String> columns, String from, String condition) {
    String list = Sql.list(columns.keySet(), name -> columns.get(name) + " AS " + Sql.name(name));
    return "SELECT " + list + "\nFROM " + from + "\nWHERE " + condition;
  }
}
