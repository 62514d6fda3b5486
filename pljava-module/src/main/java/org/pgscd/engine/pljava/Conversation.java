package org.pgscd.engine.pljava;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;

/**
 * A session inside the server that never calls into it. If a backend is terminated while Java is on
 * its stack, PL/Java tears the JVM down under itself, and the whole server restarts. So each query
 * is returned to {@code scd._converse}, which runs it and calls back with the answer. The task then
 * starts over, and gets as far as its next query on the answers so far. It must be deterministic.
 */
abstract class Conversation extends Session {
  private final List<List<List<@Nullable String>>> answers = new ArrayList<>();
  private int replayed;

  /** Unwinds the task at a query that has no answer yet. */
  private static final class Question extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String[] queryAndParameters;

    Question(String[] queryAndParameters) {
      super(null, null, false, false);
      this.queryAndParameters = queryAndParameters;
    }
  }

  /** The work, and its result. */
  abstract String task() throws SQLException;

  /** The next query and its parameters, or null and the result. */
  final @Nullable String[] advance() throws SQLException {
    replayed = 0;
    try {
      return new @Nullable String[] {null, task()};
    } catch (Question question) {
      return question.queryAndParameters;
    }
  }

  final void answer(@Nullable String[] cells, int rowCount) {
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (int row = 0; row < rowCount; row++) {
      int width = cells.length / rowCount;
      rows.add(Arrays.asList(cells).subList(row * width, (row + 1) * width));
    }
    answers.add(rows);
  }

  /** For a task that has kept what it learnt so far, and will not ask for it again. */
  final void forgetAnswers() {
    answers.clear();
    replayed = 0;
  }

  @Override
  protected final List<List<@Nullable String>> rows(String query, String... parameters) {
    if (replayed < answers.size()) {
      return answers.get(replayed++);
    }
    String[] question = new String[parameters.length + 1];
    StringBuilder numbered = new StringBuilder(query);
    for (int i = 1; i <= parameters.length; i++) {
      int mark = numbered.indexOf("?");
      numbered.replace(mark, mark + 1, "$" + i);
      question[i] = parameters[i - 1];
    }
    question[0] = numbered.toString();
    throw new Question(question);
  }
}
