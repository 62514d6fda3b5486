package org.pgscd.engine.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Runs a plan in a session. Java decides what runs next, and PostgreSQL moves the rows. */
public final class Runner implements Sql.Binder {
  private final Session session;
  private final Map<String, @Nullable String> variables;
  private final Deque<Step> pending;
  private String result = "";

  public Runner(Session session, List<Step> plan, Document arguments) {
    this.session = session;
    variables = new HashMap<>(arguments.values());
    pending = new ArrayDeque<>(plan);
  }

  public static void run(Session session, List<Step> plan) throws SQLException {
    Runner runner = new Runner(session, plan, new Document(new HashMap<>()));
    while (!runner.isDone()) {
      runner.step();
    }
  }

  public boolean isDone() {
    return pending.isEmpty();
  }

  /** The query that gives the plan's result. */
  public String result() {
    return result;
  }

  /** Runs the next step. If the session throws, it is still the next. */
  public void step() throws SQLException {
    Step step = pending.getFirst();
    List<Step> branch = List.of();
    if (step instanceof Step.Run run) {
      count(run.counter(), session.execute(Sql.bind(run.sql(), this)));
    } else if (step instanceof Step.Let let) {
      variables.putAll(session.evaluate(Sql.bind(let.sql(), this)).values());
    } else if (step instanceof Step.When when) {
      branch = session.holds(Sql.bind(when.condition(), this)) ? when.steps() : branch;
    } else if (step instanceof Step.Raise raise) {
      String detail = session.evaluate(Sql.bind(raise.query(), this)).find("detail");
      if (detail != null) {
        session.raise(raise.state(), raise.message(), detail, raise.hint());
      }
    } else if (step instanceof Step.Return last) {
      result = Sql.bind(last.query(), this);
    }
    pending.removeFirst();
    for (int i = branch.size() - 1; i >= 0; i--) {
      pending.addFirst(branch.get(i));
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
