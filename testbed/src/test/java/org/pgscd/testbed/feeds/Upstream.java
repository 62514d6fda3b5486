package org.pgscd.testbed.feeds;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The table that a loader copies, with every change that it has had. */
final class Upstream {
  static final int KEYS = 30;

  /** A row's values. One with no city is deleted. */
  record State(String city, String tier) {
    static final State DELETED = new State(null, null);

    boolean live() {
      return city != null;
    }
  }

  /** The time is that of the source's own clock. */
  record Change(int key, State state, Instant at, long position) {}

  final Random random;
  final Map<Integer, State> rows = new TreeMap<>();
  final List<Change> log = new ArrayList<>();
  boolean hasTier;
  private Instant now = Instant.parse("2024-01-01T00:00:00Z");
  private long skewSeconds;
  private long position = 1_000_000;

  Upstream(Random random) {
    this.random = random;
    for (int key = 0; key < KEYS; key++) {
      write(key, new State("Oslo", null));
    }
  }

  /** The true time, which moves at each call. */
  Instant tick() {
    now = now.plusSeconds(1);
    return now;
  }

  Instant clock() {
    return tick().plusSeconds(skewSeconds);
  }

  long position() {
    return position;
  }

  /** Few keys change, and among few values, so that states return. */
  void change() {
    now = now.plusSeconds(600);
    for (int n = random.nextInt(12); n > 0; n--) {
      write(
          random.nextInt(8),
          random.nextInt(4) == 0
              ? State.DELETED
              : new State(
                  List.of("Oslo", "Bern", "Riga").get(random.nextInt(3)),
                  hasTier && random.nextBoolean() ? "gold" : null));
    }
  }

  private void write(int key, State state) {
    if (state.live() || rows.containsKey(key)) {
      log.add(new Change(key, state, clock(), ++position));
      rows.compute(key, (same, old) -> state.live() ? state : null);
    }
  }

  /** The new server has another clock, and a log that starts lower. */
  void failOver() {
    skewSeconds += random.nextInt(7200) - 5400;
    position = random.nextInt(1000);
  }

  List<State> historyOf(int key) {
    return log.stream().filter(change -> change.key() == key).map(Change::state).toList();
  }
}
