package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Step;

/**
 * Guards a sequence or a loaded_at of a text type. Text sorts as the number or time that it spells
 * only where its values have one form: the same width, and the same separators.
 */
public record TextOrder(DimensionSql db, SourceRows rows) {
  public Step refusals() {
    return Step.of(
        rows.order().entrySet().stream()
            .filter(each -> Capacity.related(each.getValue().baseType(), "text"))
            .map(each -> refusal(each.getValue(), each.getKey()))
            .toList());
  }

  /**
   * All that is stored has one form, so one entry stands for it. Words have no digits to misread,
   * and a fraction at the end of a time sorts rightly at any length.
   */
  private Step refusal(Column column, String name) {
    return db.offenders(
            SqlState.BAD_TYPE,
            "column \"%s\" of %s is text, and would sort 10 before 9"
                .formatted(column.name(), db.options().source()),
            "Keys whose values in it differ in width",
            """
            SELECT DISTINCT ${key} FROM ${batch} source, unnest(ARRAY[${name}::text${ordered?,
              (SELECT ${name}::text FROM ${ledger} entry WHERE ${entry is source}${not sequenced? AND entry._at = source._at}
                 AND ${name} IS NOT NULL AND ${stands} LIMIT 1)}]) _value
            WHERE _problem IS NULL AND _value IS NOT NULL
            GROUP BY ${key}${not sequenced?${not landed?, _at}}
            HAVING count(DISTINCT CASE WHEN _value::text COLLATE "C" !~ '[0-9]' THEN ''
              ELSE regexp_replace(regexp_replace(_value::text COLLATE "C", '(?<=:[0-9][0-9])[.][0-9]+$', ''), '[0-9A-Za-z]', '0', 'g') END) > 1
            """,
            "Give the column the type that it stands for, such as numeric, pg_lsn or timestamptz, or cast it in a staging view. On the portable host, then run \"scd apply\".")
        .with("name", name);
  }
}
