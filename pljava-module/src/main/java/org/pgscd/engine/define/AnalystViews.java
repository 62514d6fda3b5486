package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.schema.ViewPlan;
import org.pgscd.engine.plan.schema.ViewRows;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/** Makes the views beside a dimension agree with its declaration. */
record AnalystViews(Session session, Options options) {
  private String call(String function, String more) {
    TableName table = options.table();
    return "SELECT scd.%s(%s, %s%s)"
        .formatted(function, Sql.literal(table.schema()), Sql.literal(table.name()), more);
  }

  /** PostgreSQL lets no column change its type or go while a view shows it. */
  void drop() throws SQLException {
    session.execute(call("_drop_views", ""));
  }

  /** Comes before the declaration is stored, which would make any such view count as ours. */
  void refuseTakenNames() throws SQLException {
    if (options.views()) {
      if (options.distributeBy() != null) {
        throw new Refusal(
            SqlState.UNSUPPORTED,
            "distributed dimension " + options.label() + " cannot have views",
            "Leave views out, and query the table.");
      }
      session.execute(call("_check_view_names", ""));
    }
  }

  void fit(DimensionSql db) throws SQLException {
    ViewPlan plan = plan(db);
    boolean memberIsOurs =
        new Catalog(session).kind(plan.rows().helper()) != null
            && !plan.currentSoFar().contains("scd_member");
    if (!plan.onlyGrows() || (memberIsOurs && plan.memberColumn().equals("scd_member"))) {
      drop();
    } else if (plan.hasFormerColumns()) {
      session.execute(call("_drop_views", ", only_if_unused => true"));
    }
    session.execute(
        call("_make_views", ", " + Sql.literal(String.join("\n", plan(db).statements()))));
  }

  private ViewPlan plan(DimensionSql db) throws SQLException {
    TableName table = options.table();
    Document facts =
        session.evaluate(
            "SELECT scd._zone(%s) AS zone, scd._beside('_scdview_', relname) AS helper, relrowsecurity FROM pg_class WHERE oid = %s"
                .formatted(Sql.literal(options.timeZone()), Sql.oid(table)));
    return new ViewPlan(
        db,
        new ViewRows(db, table.beside(facts.text("helper")), facts.isTrue("relrowsecurity")),
        facts.text("zone"),
        columnsOf("_current"),
        columnsOf("_history"));
  }

  private List<String> columnsOf(String suffix) throws SQLException {
    return new Catalog(session)
        .table(ViewPlan.name(options.table(), suffix))
        .map(view -> List.copyOf(view.columns().keySet()))
        .orElse(List.of());
  }
}
