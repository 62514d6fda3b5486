package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.schema.ViewPlan;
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
    Catalog catalog = new Catalog(session);
    ViewPlan plan =
        new ViewPlan(
            db,
            session
                .evaluate("SELECT scd._zone(" + Sql.literal(options.timeZone()) + ") AS zone")
                .text("zone"));
    List<String> statements = new ArrayList<>();
    boolean onlyGrows = true;
    for (String suffix : plan.suffixes()) {
      List<String> present =
          catalog
              .table(plan.name(suffix))
              .map(view -> List.copyOf(view.columns().keySet()))
              .orElse(List.of());
      Map<String, String> columns = plan.columns(suffix, present);
      onlyGrows &= columns.keySet().containsAll(present);
      statements.add(plan.view(suffix, columns));
      if (suffix.equals("_current")) {
        statements.addAll(plan.functions(columns));
      }
    }
    if (!onlyGrows) {
      drop();
    }
    session.execute(call("_make_views", ", " + Sql.literal(String.join("\n", statements))));
  }
}
