package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * Guards a sequence or a loaded_at of a text type. Text sorts as the number or time that it spells
 * only where its values have one form: the same width, and the same separators.
 */
public record TextOrder(DimensionSql db, Batch batch) {

  /**
   * A fraction at the end of a time sorts rightly at any length. Words have no digits to misread.
   */
  private static String form(String value) {
    return """
        CASE WHEN %1$s::text COLLATE "C" !~ '[0-9]' THEN ''
             ELSE regexp_replace(regexp_replace(%1$s::text COLLATE "C", '(?<=:[0-9][0-9])[.][0-9]+$', ''), '[0-9A-Za-z]', '0', 'g') END"""
        .formatted(value);
  }

  public List<Step> refusals() {
    Steps steps = new Steps();
    List<Column> order = batch.rows().table().order();
    for (int i = 0; i < order.size(); i++) {
      if (Capacity.related(order.get(i).baseType(), "text")) {
        steps.then(refusal(order.get(i), batch.rows().orderNames().get(i)));
      }
    }
    return steps;
  }

  /** All that is stored has one form, so one entry stands for it. */
  private Step refusal(Column column, String name) {
    return db.offenders(
        SqlState.BAD_TYPE,
        "column \"%s\" of %s is text, and would sort 10 before 9"
            .formatted(column.name(), db.options().source()),
        "Keys whose values in it differ in width",
        db.sql(
                """
                SELECT DISTINCT ${key} FROM ${batch} source, unnest(ARRAY[${name}::text${stored}]) _value
                WHERE _problem IS NULL AND _value IS NOT NULL
                GROUP BY ${key}${time} HAVING count(DISTINCT ${form}) > 1
                """)
            .with("name", name)
            .with("batch", batch.table())
            .with("form", form("_value"))
            .when("time", !db.timing().sequenced() && !db.options().reading().landed(), ", _at")
            .when("same time", !db.timing().sequenced(), " AND entry._at = source._at")
            .when(
                "stored",
                db.ledger().ordered(),
                ",\n  (SELECT ${name}::text FROM ${ledger} entry WHERE ${entry is source}${same time} AND ${name} IS NOT NULL AND ${stands} LIMIT 1)"),
        "Give the column the type that it stands for, such as numeric, pg_lsn or timestamptz, or cast it in a staging view. On the portable host, then run \"scd apply\".");
  }
}
