package org.pgscd.testbed.model;

import java.util.List;
import java.util.function.Predicate;

/** The rules that say when each of a key's rows takes effect. It keeps everything. */
interface Observed {
  void observe(Load load);

  /** The same, and returns the part of the load that is no repeat. */
  default Load observeNews(Load load, Predicate<Row> sentBefore) {
    Load news = load.with(load.rows().stream().filter(sentBefore.negate()).toList(), true);
    observe(news);
    return news;
  }

  void erase();

  /** Comes after each merge. */
  default void forgetRepeats() {}

  /** Takes over what an undo does not bring back. */
  default void continueFrom(Observed before) {}

  /** The observations that count, in history's order. Of several at one time the last stands. */
  List<Seen> inOrder();

  /** Takes an observation from a table that is adopted. */
  void adopt(Seen seen);

  static Observed of(Setup setup) {
    return setup.sequenced()
        ? new ChangeLog(setup)
        : setup.dated() ? new Events(setup) : new Extracts(setup);
  }
}
