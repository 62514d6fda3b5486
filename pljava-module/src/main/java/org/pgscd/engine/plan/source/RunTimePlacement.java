package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Adds to the keys' histories the new observations whose time depends on what came before: rule 8's
 * absences and returns, rule 9's resumptions, and soft deletes with no loaded_at.
 */
record RunTimePlacement(DimensionSql db, KeyHistories histories) {
  /** A new observation, at the time that it states. */
  static Columns columns(DimensionSql db) {
    return db.ledger()
        .observation()
        .add("_row_from", db.term("time")) // the start of a row that it is known to belong to
        .add("_run_at", db.term("time")); // the time of its run
  }

  /** A copy of such an observation. */
  static Columns.Row like(DimensionSql db, String alias) {
    return columns(db).row().from(alias, columns(db));
  }

  /** Only a live observation has values, but each has its scope. */
  static Columns.Row blankUnless(String condition, Columns.Row row, String alias, DimensionSql db) {
    for (Attribute attribute : db.dimension().attributes()) {
      if (!db.dimension().scope().contains(attribute)) {
        row.set(
            Alias.BARE.value(attribute),
            "CASE WHEN " + condition + " THEN " + Alias.work(alias).value(attribute) + " END");
      }
    }
    return row.setIfThere(
        "_unstated", "CASE WHEN " + condition + " THEN " + alias + "._unstated END");
  }

  /**
   * Of a query's observations, each key's last in an order.
   *
   * @param among a column that divides a key's observations further, or nothing
   * @param andFirst whether to keep the first too, if a column takes its value
   */
  static Template ends(
      DimensionSql db, Template rows, String order, String among, boolean andFirst) {
    return db.sql(
            """
            SELECT ${columns} FROM (SELECT *, lead(true) OVER w IS NULL${first} AS _needed FROM (
              ${rows}) s WINDOW w AS (PARTITION BY ${group} ORDER BY ${order})) s
            WHERE _needed
            """)
        .with("columns", Sql.list(columns(db).names()))
        .when(
            "first",
            andFirst && !db.dimension().keptInLedger().isEmpty(),
            " OR lag(true) OVER w IS NULL")
        .with("group", Sql.list(db.term("key"), among))
        .with("rows", rows)
        .with("order", order);
  }

  /**
   * The WITH queries "prior", of the observations that count so far, and "last", of each key's
   * last.
   */
  Template prior(String which) {
    Pipeline resolved = histories.resolved();
    return db.sql(
            """
            candidate AS (
              ${stored}),
            ${resolved},
            prior AS (SELECT * FROM ${last stage} WHERE _excluded IS NULL),
            last AS (
              SELECT * FROM (SELECT *, max(_at) FILTER (WHERE _kind = 'live') OVER (PARTITION BY ${key}) AS _live_at FROM prior) s
              WHERE _next_at IS NULL)
            """)
        .with("stored", histories.observations(which))
        .with("resolved", resolved)
        .with("last stage", resolved.last());
  }

  /**
   * Adds a run's observations.
   *
   * @param rows a query for them at the times that they state, which is named "source"
   * @param tables further WITH queries
   * @param placed a query for them at their places
   */
  Step add(Object rows, Object tables, Object placed) {
    return insert(
        "s._withdrawn IS NULL",
        db.sql("source AS (\n  ${rows}),\n${tables}").with("rows", rows).with("tables", tables),
        placed);
  }

  /** Adds observations that follow from the history as it was before an undo. */
  Step addImplied(Object placed) {
    return insert("s._origin <> 'arrived'", "", placed);
  }

  private Step insert(String counting, Object tables, Object placed) {
    return db.run(
        "Place the new observations against those that came before.",
        db.sql(
                """
                WITH ${prior},
                ${tables}
                placed AS (
                  ${placed})
                INSERT INTO ${history} SELECT ${row} FROM placed s
                """)
            .with("prior", prior(counting))
            .with("tables", tables)
            .with("placed", placed)
            .with("history", histories.table())
            .with(
                "row", histories.table().row().from("s", columns(db)).set("_origin", "'arrived'")));
  }

  /**
   * When a run places its observation n: at its own time, or just after an observation that lies
   * ahead. One that a run placed itself is replaced instead, which is how a retry corrects it.
   */
  static Template after(DimensionSql db, String observation) {
    return db.sql(
            """
              CASE WHEN ${o}._at < n._run_at THEN n._run_at
                   WHEN ${o}._kind = 'absent' OR ${o}._at <> ${o}._stated_at THEN ${o}._at
                   ELSE ${slot} + ${step} END
              """)
        .with("o", observation)
        .with("slot", db.periods().slot(observation + "._at"));
  }
}
