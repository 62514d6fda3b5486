package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What has happened in a trial, for the message of a failure. */
final class Story {
  /** A failure with its story. */
  static final class Disagreement extends AssertionError {
    private static final long serialVersionUID = 1;

    Disagreement(String message, Throwable cause) {
      super(message, cause);
    }
  }

  private record Step(String what, Map<Integer, ?> byKey, boolean concernsAll) {}

  private final String heading;
  private final List<Step> steps = new ArrayList<>();

  Story(long seed, Subject subject) {
    Setup setup = subject.setup();
    heading =
        "trial %s, %s, %s (times in hours, - is NULL, ? is not stated)%n%s"
            .formatted(
                seed,
                "order " + setup.order(),
                "deleted " + setup.deletes(),
                subject.declaration());
  }

  void add(String what) {
    add(what, Map.of());
  }

  void add(String what, Map<Integer, ?> byKey) {
    steps.add(new Step(what, byKey, true));
  }

  void addFor(int key, String what) {
    steps.add(new Step(what, Map.of(key, ""), false));
  }

  /** Gives the last step the number of its run, which is known only afterwards. */
  void nameLast(long run) {
    Step step = steps.remove(steps.size() - 1);
    steps.add(new Step("run " + run + ": " + step.what(), step.byKey(), step.concernsAll()));
  }

  /** Without a key, it tells every step. */
  Disagreement failure(Integer key, String problem, Throwable cause) {
    StringBuilder text = new StringBuilder(heading);
    String previous = null;
    for (Step step : steps) {
      Object own = key == null ? null : step.byKey().get(key);
      if (own != null || step.concernsAll() || (key == null && !step.what().equals(previous))) {
        previous = step.what();
        text.append("\n  ").append(step.what()).append(own == null ? "" : " " + own);
      }
    }
    return new Disagreement(
        text + "\n" + (key == null ? "" : "key " + key + ": ") + problem, cause);
  }
}
