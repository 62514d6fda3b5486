package org.pgscd.engine.plan.table;

import java.util.Map;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** The rows that a run inserts and updates, as queries with {@link RowWrites#columns}. */
public record PendingRows(DimensionSql db, String inserts, String updates) {
  /** Refuses unless the table has the rows as they were written, whatever its triggers did. */
  public Step verify() {
    return db.raise(
            SqlState.WRONG_STATE,
            "a trigger on " + db.named() + " changes or skips the rows that a merge writes",
            "SELECT format('Triggers: %s. ', @triggers) || detail AS detail FROM (\n  ${offenders}) o",
            "Every merge would see a change again. Do what the trigger does in the staging view instead.")
        .with("offenders", db.firstKeys("Rows", Sql.unionAll(missing(inserts), missing(updates))));
  }

  private Template missing(String rows) {
    return db.sql(
            """
            SELECT ${s.key} FROM (
              ${rows}) s
            WHERE NOT EXISTS (SELECT FROM ${dimension} d
                              WHERE ${d is s} AND ${d.from} = s._from AND ${d.to} IS NOT DISTINCT FROM s._to AND ${s.attributes = d.attributes})
            """)
        .with("rows", rows);
  }

  /**
   * The rows before and after as JSON, with no write. The variable blank_row has every column as
   * null.
   */
  public Template preview(String timeType) {
    Dimension dimension = db.dimension();
    return db.sql(
            """
            SELECT ${json} AS key, NULL::jsonb AS old, @blank_row::jsonb || to_jsonb(n.*) AS new
            FROM (SELECT ${inserted} FROM (
              ${inserts}) s) n
            UNION ALL
            SELECT ${s.json}, to_jsonb(d.*), to_jsonb(d.*) || (SELECT to_jsonb(n.*) FROM (SELECT ${updated}) n)
            FROM (
              ${updates}) s,
              LATERAL (SELECT * FROM ${dimension} d WHERE ${d.is addressed} ${one key at a time}) d
            """)
        .with("json", db.keyAsJson(Alias.named("n")))
        .with("s.json", db.keyAsJson(Alias.S))
        .with(
            "inserted",
            asStored(new RowValues(db).inserted(dimension.carried(), timeType, "false")))
        .with(
            "inserts",
            db.sql("SELECT * FROM (\n  ${rows}) s ORDER BY ${key}, _from").with("rows", inserts))
        .with("updated", asStored(new RowValues(db).updated(dimension.attributes())))
        .with("updates", updates);
  }

  private String asStored(Map<String, String> values) {
    new ServiceValues(db).put(values, Service.RUN_ID, "NULL");
    Table table = db.dimension().table();
    return Sql.list(
        values.keySet(),
        name ->
            "(%s)::%s AS %s"
                .formatted(values.get(name), table.require(name).baseType(), Sql.name(name)));
  }
}
