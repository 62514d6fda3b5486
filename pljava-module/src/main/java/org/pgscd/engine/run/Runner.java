package org.pgscd.engine.run;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.Variables;

/** Runs a plan in a session. Java decides what runs next, and PostgreSQL moves the rows. */
public final class Runner implements Template.Binder {
  private final Session session;
  private final Map<String, @Nullable String> variables;
  private final Deque<Step> pending = new ArrayDeque<>();
  private String result = "";

  public Runner(Session session, Step plan, Document arguments) {
    this.session = session;
    variables = new HashMap<>(arguments.values());
    pending.add(plan);
  }

  /** Runs steps that take no arguments. */
  public static void run(Session session, Step... steps) throws SQLException {
    Runner runner =
        new Runner(session, Variables.checked(Step.of(steps), List.of()), new Document(Map.of()));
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
    List<? extends Step> next = List.of();
    if (step instanceof Step.Sequence sequence) {
      next = sequence.steps();
    } else if (step instanceof Step.When when) {
      next = holds(when.condition()) ? List.of(when.then()) : next;
    } else if (step instanceof Step.Aside aside) {
      next = List.of(aside.branch());
    } else if (step instanceof Step.Single single) {
      send(single, Template.bind(single.sql(), this));
    }
    pending.pollFirst();
    for (int i = next.size() - 1; i >= 0; i--) {
      pending.addFirst(next.get(i));
    }
  }

  private void send(Step.Single step, String sql) throws SQLException {
    if (step instanceof Step.Run run) {
      count(run.counter(), session.execute(sql));
    } else if (step instanceof Step.Fill fill) {
      session.fill(fill.table(), sql);
    } else if (step instanceof Step.Let) {
      variables.putAll(session.evaluate(sql).values());
    } else if (step instanceof Step.Raise raise) {
      String detail = session.evaluate(sql).find("detail");
      if (detail != null) {
        session.raise(raise.state(), raise.message(), detail, raise.hint());
      }
    } else if (step instanceof Step.Return) {
      result = sql;
      pending.clear();
    }
  }

  private boolean holds(String condition) throws SQLException {
    Optional<String> variable = Template.onlyVariable(condition);
    return variable.isPresent()
        ? value(variable.get()).equals("true")
        : condition.equals("true") || session.holds(Template.bind(condition, this));
  }

  private void count(@Nullable String counter, long rows) {
    if (counter != null) {
      variables.put(counter, String.valueOf(rows + Long.parseLong(value(counter))));
    }
  }

  private String value(String variable) {
    return requireNonNull(variables.get(variable), "variable " + variable + " is NULL");
  }

  @Override
  public String bind(String variable, boolean quoted) {
    return quoted ? Sql.literal(value(variable)) : value(variable);
  }
}
