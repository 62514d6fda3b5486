package org.pgscd.engine.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.plan.Sql;
import org.pgscd.engine.plan.Step;

/** Runs a plan over a connection. Java decides what runs next, and PostgreSQL moves the rows. */
public final class Runner implements Sql.Binder {
  private final Session session;
  private final Map<String, @Nullable String> variables;
  private String result = "";

  private Runner(Session session, Document arguments) {
    this.session = session;
    variables = new HashMap<>(arguments.values());
  }

  /** Runs the plan, and returns the query that gives its result. */
  public static String run(Session session, List<Step> plan, Document arguments)
      throws SQLException {
    Runner runner = new Runner(session, arguments);
    runner.run(plan);
    return runner.result;
  }

  static void run(Session session, List<Step> plan) throws SQLException {
    run(session, plan, new Document(new HashMap<>()));
  }

  private void run(List<Step> steps) throws SQLException {
    for (Step step : steps) {
      if (step instanceof Step.Run run) {
        count(run.counter(), session.execute(Sql.bind(run.sql(), this)));
      } else if (step instanceof Step.Let let) {
        variables.putAll(session.evaluate(Sql.bind(let.sql(), this)).values());
      } else if (step instanceof Step.When when) {
        if (session.holds(Sql.bind(when.condition(), this))) {
          run(when.steps());
        }
      } else if (step instanceof Step.Raise raise) {
        String detail = session.evaluate(Sql.bind(raise.query(), this)).find("detail");
        if (detail != null) {
          session.raise(raise.state(), raise.message(), detail, raise.hint());
        }
      } else if (step instanceof Step.Return last) {
        result = Sql.bind(last.query(), this);
      }
    }
  }

  private void count(@Nullable String counter, long rows) {
    if (counter != null) {
      variables.put(
          counter,
          String.valueOf(rows + Long.parseLong(requireNonNullElse(variables.get(counter), "0"))));
    }
  }

  @Override
  public String bind(String variable, boolean quoted) {
    String value = variables.get(variable);
    return quoted ? Sql.literal(value) : requireNonNull(value, variable);
  }
}
