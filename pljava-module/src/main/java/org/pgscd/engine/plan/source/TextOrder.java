package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Guards a sequence or a loaded_at of a text type. Text sorts as the number or time that it spells
 * only where its values have one form: the same width, and the same separators.
 */
public record TextOrder(DimensionSql db, SourceRows source) {
  public boolean applies() {
    return !columns().isEmpty();
  }

  /** The source's name for each such column, by our own. */
  private Map<String, String> columns() {
    Map<String, String> columns = new TreeMap<>();
    List<Column> order = source.table().order();
    for (int i = 0; i < order.size(); i++) {
      if (Capacity.related(order.get(i).baseType(), "text")) {
        columns.put(source.orderNames().get(i), order.get(i).name());
      }
    }
    return columns;
  }

  /**
   * A fraction at the end of a time sorts rightly at any length. Words have no digits to misread.
   */
  private static String form(String value) {
    return """
        CASE WHEN %1$s::text COLLATE "C" !~ '[0-9]' THEN ''
             ELSE regexp_replace(regexp_replace(%1$s::text COLLATE "C", '(?<=:[0-9][0-9])[.][0-9]+$', ''), '[0-9A-Za-z]', '0', 'g') END"""
        .formatted(value);
  }

  /** A query for the keys whose rows in a query cannot safely be compared with each other. */
  public String keysOfMixedForms(String rows) {
    return !applies()
        ? ""
        : db.sql("SELECT ${key} FROM (${rows}) s GROUP BY ${key} HAVING ${mixed}")
            .with("rows", rows)
            .with(
                "mixed",
                Sql.any(
                    columns().keySet().stream()
                        .map(name -> "min(%1$s) <> max(%1$s)".formatted(form(name)))
                        .toList()))
            .toString();
  }

  /** Whether a row s cannot safely be compared with an entry l. */
  public String differsFromEntry() {
    return !db.ledger().ordered()
        ? "false"
        : Sql.any(
            columns().keySet().stream()
                .map(name -> form("s." + name) + " <> " + form("l." + name))
                .toList());
  }

  public List<Step> refusals(WorkTable batch, WorkTable history) {
    Steps steps = new Steps();
    boolean acrossTimes = db.kind().sequenced() || db.kind().undeletes();
    columns()
        .forEach(
            (name, sourceName) ->
                steps.then(
                    db.offenders(
                        SqlState.BAD_TYPE,
                        "column \"%s\" of %s is text, and would sort 10 before 9"
                            .formatted(sourceName, db.options().source()),
                        "Keys whose values in it differ in width",
                        db.sql(
                                """
                                SELECT DISTINCT ${key}
                                FROM (SELECT ${key}, _at, ${name}, true AS _new FROM ${batch} WHERE _route = 'general' AND _problem IS NULL
                                      ${stored}) s
                                WHERE ${name} IS NOT NULL
                                GROUP BY ${key}${time} HAVING bool_or(_new) AND count(DISTINCT ${form}) > 1
                                """)
                            .with("name", name)
                            .with("batch", batch)
                            .with("history", history)
                            .with("form", form(name))
                            .when("time", !acrossTimes, ", _at")
                            .when(
                                "stored",
                                db.ledger().ordered(),
                                "UNION ALL SELECT ${key}, _stated_at, ${name}, false FROM ${history}"),
                        "Give the column the type that it stands for, such as numeric, pg_lsn or timestamptz, or cast it in a staging view. On the portable host, then run \"scd apply\".")));
    return steps;
  }
}
