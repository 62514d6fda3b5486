package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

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

  public List<Step> steps() {
    WorkTable rows = db.workTable("first_version", new Columns());
    // Where rows are dated by their runs, no later row can tell when the values came.
    boolean keepsTimes =
        (prior.options().reading().dated() || prior.options().reading().ordered())
            && !db.options().reading().wholeHistory();
    Function<String, Template> sql = template -> sql(template).with("rows", rows);
    List<String> borrowed = new ArrayList<>(List.of("_shares = true, _nulls = NULL"));
    db.dimension()
        .attributes()
        .forEach(attribute -> borrowed.add(Alias.BARE.value(attribute) + " = NULL"));
    Steps steps =
        new Steps()
            .then(
                db.fill(
                    "Find each key's last observation, and when it ended if it has.",
                    rows,
                    firstVersions(keepsTimes)))
            .then(
                db.run(
                    "Forget what the rows do not show.",
                    sql.apply(
                        """
                        DELETE FROM ${ledger} l USING ${rows} s
                        WHERE ${l is s} AND (l._kind ${is observation} OR l._kind IN ('retired', 'floor'))
                          AND l.ctid IS DISTINCT FROM s._opening AND l.ctid IS DISTINCT FROM s._ending
                        """)))
            .then(
                db.run(
                    "Let the entries borrow from their versions.",
                    sql("UPDATE ${ledger} SET _version_from = ${start}, ${borrowed} WHERE _version_from IS NOT NULL")
                        .with("borrowed", Sql.list(borrowed))))
            .then(
                db.run("Give the rows their periods.", new RowWrites(db).setPeriods(periods(rows))))
            .then(new AdoptionPlan(db).recordDeletions());
    return db.dimension().periods().minValidFrom() != null
        ? steps
        : steps.then(
            db.run(
                "Keep the start of each version that was observed later.",
                sql.apply(
                    "INSERT INTO ${ledger} (${key}, _at, _kind) SELECT ${key}, ${start}, 'floor' FROM ${rows} WHERE _opening IS NOT NULL")));
  }

  private Template firstVersions(boolean keepsTimes) {
    String flag = prior.service().get(Service.CURRENT);
    return sql("""
            SELECT ${key}, _table, _address, _end,
                   CASE WHEN ${keeps times} AND _live_at >= ${start} AND coalesce(_live_at < _end, true) THEN _live END AS _opening,
                   CASE WHEN _deleted_at >= _end THEN _deletion END AS _ending
            FROM (SELECT ${d.key}, d.tableoid AS _table, d.ctid AS _address, o.*, e.*,
                         CASE WHEN ${ended} THEN greatest(${end}, ${start} + ${step}) END AS _end
                  FROM ${dimension} d
                  LEFT JOIN LATERAL (SELECT ctid AS _live, _at AS _live_at FROM ${ledger} l
                                     WHERE ${l is d} AND _opens AND _kind ${is live} LIMIT 1) o ON true
                  LEFT JOIN LATERAL (SELECT ctid AS _deletion, _at AS _deleted_at FROM ${ledger} l
                                     WHERE ${l is d} AND _kind ${is deletion} AND (_at < _live_at) IS NOT TRUE ORDER BY _at LIMIT 1) e ON true) s
            """)
        .with("keeps times", keepsTimes)
        .with(
            "ended",
            flag == null
                ? "false"
                : "d." + Sql.name(flag) + " <> " + Sql.literal(prior.flag().yes()))
        .with("end", db.periods().slot(db.text("coalesce(e._deleted_at, now()::${time})")));
  }

  private Template periods(WorkTable rows) {
    return sql("SELECT _table, _address, ${start} AS _from, ${to} AS _to, CASE WHEN _end IS NULL THEN 'C' ELSE 'D' END AS _status, 1 AS _number FROM ${rows}")
        .with("to", db.periods().validTo(db.periods().beginning(), "_end"))
        .with("rows", rows);
  }
}
