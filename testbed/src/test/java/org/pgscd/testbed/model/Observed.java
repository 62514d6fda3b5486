package org.pgscd.testbed.model;

import java.util.List;

/** The rules that say when each of a key's rows takes effect. It keeps everything. */
interface Observed {
  void observe(Load load);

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
