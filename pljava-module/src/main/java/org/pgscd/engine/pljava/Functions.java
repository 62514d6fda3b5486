package org.pgscd.engine.pljava;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.Engine;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.plan.Operation;
import org.pgscd.engine.run.Runner;
import org.pgscd.engine.sql.Step;

/** The static methods behind the {@code LANGUAGE java} functions. */
public final class Functions {
  private static final int MAX_CACHED_PLANS = 16;

  /** By operation and a digest of the declaration, which covers the shapes of its tables. */
  private static final Map<String, Step> plans = new HashMap<>();

  /** By depth of nesting, so that one cut short by an error is replaced by the next. */
  private static final Map<Integer, Conversation> conversations = new HashMap<>();

  private Functions() {}

  public static @Nullable String[] define(int depth, String request) throws SQLException {
    return begin(
        depth,
        new Conversation() {
          @Override
          String task() throws SQLException {
            return new Engine(this).define(request);
          }
        });
  }

  public static @Nullable String[] run(
      int depth, String dimension, String operation, String arguments) throws SQLException {
    return begin(depth, new Running(dimension, operation, arguments));
  }

  public static @Nullable String[] resume(int depth, @Nullable String[] cells, int rowCount)
      throws SQLException {
    Conversation conversation = requireNonNull(conversations.get(depth));
    conversation.answer(cells, rowCount);
    return conversation.advance();
  }

  private static @Nullable String[] begin(int depth, Conversation conversation)
      throws SQLException {
    conversations.put(depth, conversation);
    return conversation.advance();
  }

  /** Plans an operation, unless this connection has the plan, and runs it. */
  private static final class Running extends Conversation {
    private final String dimension;
    private final Operation operation;
    private final String json;
    private @Nullable Document arguments;
    private @Nullable Runner runner;

    Running(String dimension, String operation, String json) {
      this.dimension = dimension;
      this.operation = Operation.valueOf(operation.toUpperCase(Locale.ROOT));
      this.json = json;
    }

    @Override
    String task() throws SQLException {
      if (arguments == null) {
        arguments = pairs("SELECT key, value FROM jsonb_each_text(?::jsonb)", json);
        forgetAnswers();
      }
      if (runner == null) {
        runner = new Runner(this, plan(arguments), arguments);
        forgetAnswers();
      }
      while (!runner.isDone()) {
        runner.step();
        forgetAnswers();
      }
      return runner.result();
    }

    private Step plan(Document given) throws SQLException {
      if (given.isTrue("reshaped")) {
        return new Engine(this).plan(dimension, operation, true);
      }
      String key = operation + given.text("declaration");
      Step known = plans.get(key);
      if (known == null) {
        known = new Engine(this).plan(dimension, operation, false);
        if (plans.size() == MAX_CACHED_PLANS) {
          plans.clear();
        }
        plans.put(key, known);
      }
      return known;
    }
  }
}
