package org.pgscd.engine.plan.schema;

import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Turns each row of a type 1 table into its key's first version. Such a row has answered for all
 * times, so its version starts before any fact.
 *
 * @param db the dimension with its new service columns, which are still empty
 */
public record FirstVersionsPlan(DimensionSql db, Declaration prior) {
  private Template sql(String template) {
    return db.sql(template).with("start", db.periods().beginning());
  }

  public Step steps() {
    Template periods =
        sql("SELECT _table, _address, ${start} AS _from, ${to} AS _to, CASE WHEN _end IS NULL THEN 'C' ELSE 'D' END AS _status, 1 AS _number FROM ${first_versions}")
            .with("to", db.periods().validTo(db.periods().beginning(), "_end"));
    return Step.of(
        db.fill(
            "Find each key's last observation, and when it ended if it has.",
            WorkTable.FIRST_VERSIONS,
            firstVersions()),
        new RowWrites(db).setPeriods("Give the rows their periods.", periods),
        db.ledger()
            .update(
                "The rows do not show what was observed before that.",
                "_overruled = " + Origin.TABLE.rank(),
                "SELECT * FROM ${first_versions} WHERE _member",
                "_retracted_by IS NULL AND (_overruled IS NOT NULL OR _kind = 'floor' OR _kind ${is observation} AND _at < wanted._live_at)"),
        db.run(
            "Start the placeholders there too.",
            sql("UPDATE ${ledger} SET _at = ${start} WHERE _kind = 'placeholder'")),
        db.run(
            "Keep the start of each version that was observed later.",
            sql(
                "INSERT INTO ${ledger} (${key}, _at, _kind) SELECT ${key}, ${start}, 'floor' FROM ${first_versions} WHERE _member AND _live_at > ${start}")),
        new RedeclarationPlan(db).adoptWhereRowsDiffer(Origin.TABLE));
  }

  private Template firstVersions() {
    String flag = prior.service().get(Service.CURRENT);
    String ended =
        flag == null ? "false" : "d." + Sql.name(flag) + " <> " + Sql.literal(prior.flag().yes());
    return sql("""
            SELECT ${d.key}, d.tableoid AS _table, d.ctid AS _address, ${d.member} AS _member, _live_at,
                   CASE WHEN ${ended} THEN greatest(${end}, ${start} + ${step}) END AS _end
            FROM ${dimension} d,
            LATERAL (SELECT max(_at) AS _live_at FROM ${ledger} l WHERE ${l is d} AND _kind = 'live' AND ${stands}) live,
            LATERAL (SELECT min(coalesce(_ends_at, CASE WHEN _at = _live_at THEN _seen_at END, _at)) AS _deleted_at FROM ${ledger} l
                     WHERE ${l is d} AND _kind ${is deletion} AND ${stands} AND _at >= _live_at AND _at > ${start}) deletion
            """)
        .with("ended", ended)
        .with("end", db.periods().slot(db.text("coalesce(_deleted_at, now()::${time})")));
  }
}
