package org.pgscd.testbed.bench;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** The hand-written loads of textbook.sql: how long each takes, and the rows that it leaves. */
final class Textbook {
  static final String COLUMN = "baseline";

  enum Load {
    INITIAL,
    DAILY,
    RERUN,
    TRICKLE,
    HISTORY
  }

  private final Lab lab;
  private final Map<Load, Double> seconds = new EnumMap<>(Load.class);
  private final Map<Load, String> digests = new EnumMap<>(Load.class);

  Textbook(Lab lab) {
    this.lab = lab;
  }

  /** Runs these loads, and those that must come before them. */
  void run(Set<Load> loads) throws SQLException {
    boolean daily =
        loads.contains(Load.DAILY) || loads.contains(Load.RERUN) || loads.contains(Load.TRICKLE);
    for (Load load : Load.values()) {
      boolean setUp = daily && (load == Load.INITIAL || load == Load.DAILY);
      if (setUp || loads.contains(load)) {
        time(load);
      }
      if (loads.contains(load) && !digests.containsKey(load)) {
        digests.put(load, lab.digest("TABLE textbook.dim"));
      }
    }
    lab.run("TRUNCATE textbook.dim");
  }

  /** Of the latest run. */
  double seconds(Load load) {
    return requireNonNull(seconds.get(load));
  }

  String digest(Load load) {
    return requireNonNull(digests.get(load));
  }

  private void time(Load load) throws SQLException {
    String call =
        switch (load) {
          case INITIAL -> merge(Staging.DAY1, "2024-01-01", true);
          case DAILY, RERUN -> merge(Staging.DAY2, "2024-01-02", true);
          case TRICKLE -> merge(Staging.TRICKLE, "2024-01-03", false);
          case HISTORY -> history();
        };
    lab.settle("textbook.dim");
    seconds.put(load, lab.time(call));
  }

  private String merge(Staging source, String at, boolean fullExtract) throws SQLException {
    return "SELECT textbook.merge('%s', '%s', %s)".formatted(lab.stage(source), at, fullExtract);
  }

  private String history() throws SQLException {
    lab.stage(Staging.HISTORY);
    lab.run("TRUNCATE textbook.dim");
    return "SELECT textbook.history()";
  }
}
