package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.feeds.Upstream.State;

/** One property for every feed: whatever happens to a loader, the history is the source's. */
class FeedPropertiesTest {
  private static final Map<String, Function<Upstream, Loader>> LOADERS =
      new TreeMap<>(
          Map.of(
              "debezium", Loader.Debezium::new,
              "airbyte", Loader.Airbyte::new,
              "fivetran", Loader.Fivetran::new,
              "meltano", Loader.Meltano::new,
              "dlt", Loader.Dlt::new));

  private final List<Map<Integer, State>> seen = new ArrayList<>();
  private Warehouse w;
  private Upstream source;

  static Stream<Arguments> feeds() throws SQLException {
    Host host = Warehouse.oneHost().findFirst().orElseThrow();
    long first = Long.getLong("scd.seed", 0);
    return LOADERS.keySet().stream()
        .filter(feed -> feed.contains(System.getProperty("scd.feed", "")))
        .flatMap(
            feed ->
                LongStream.range(first, first + Long.getLong("scd.feedTries", 1))
                    .mapToObj(seed -> Arguments.of(feed, host, seed)));
  }

  @ParameterizedTest(name = "{0} on {1}, seed {2}")
  @MethodSource("feeds")
  void theHistoryIsTheSources(String feed, Host host, long seed) throws Exception {
    source = new Upstream(new Random(new Random(seed).nextLong()));
    Loader loader = LOADERS.get(feed).apply(source);
    try (Warehouse warehouse = Warehouse.on(host)) {
      w = warehouse;
      w.run(loader.create());
      w.run(
          "SELECT scd.define('dim', 'landing', '{id}', time_zone => 'UTC', "
              + loader.options()
              + ")");
      for (int round = 0; round < 12; round++) {
        land(loader.sync());
        switch (source.random.nextInt(6)) {
          case 0, 1 -> land(loader.mishap());
          case 2 -> loader.failOver();
          case 3 -> {
            land(loader.resync());
            String entries = w.one("SELECT count(*) FROM _scd_dim");
            w.run(String.join("; ", loader.resync()));
            land(List.of());
            assertThat(w.one("SELECT count(*) FROM _scd_dim"))
                .as("entries after an idle sync")
                .isEqualTo(entries);
          }
          default -> addTierOnce();
        }
        source.change();
      }
      assertThat(w.run("SELECT * FROM scd.validate('dim')")).isEmpty();
    }
  }

  private void addTierOnce() throws SQLException {
    if (!source.hasTier) {
      source.hasTier = true;
      w.run("ALTER TABLE landing ADD tier text");
      w.scd("apply").orThrow();
    }
  }

  /** Merges at random moments of a sync, and once it is done. */
  private void land(List<String> statements) throws SQLException {
    for (String statement : statements) {
      w.run(statement);
      if (source.random.nextInt(10) == 0) {
        try {
          w.run("SELECT scd2_merge('dim', '" + source.tick() + "')");
        } catch (SQLException refusal) {
          assertThat(refusal.getMessage()).contains("percent of the keys");
        }
      }
    }
    w.run("SELECT scd2_merge('dim', '" + source.tick() + "')");
    seen.add(Map.copyOf(source.rows));
    Map<Integer, List<State>> histories = histories();
    for (int key = 0; key < Upstream.KEYS; key++) {
      check(key, histories.get(key));
    }
  }

  private void check(int key, List<State> history) throws SQLException {
    List<State> merged = seen.stream().map(rows -> rows.getOrDefault(key, State.DELETED)).toList();
    boolean current =
        history.get(history.size() - 1).equals(source.rows.getOrDefault(key, State.DELETED));
    if (!current || !isAmong(merged, history) || !isAmong(history, source.historyOf(key))) {
      fail(
          "Key %s has %s, and its source had %s.%nLanded:%n%s%nRecorded:%n%s",
          key,
          history,
          source.historyOf(key),
          String.join("\n", w.run("SELECT * FROM landing WHERE id = " + key)),
          String.join(
              "\n",
              w.run("SELECT _kind, _at, _seen_at, _run, city FROM _scd_dim WHERE id = " + key)));
    }
  }

  /**
   * Whether some states come in that order among others. A new column's first value is filled in.
   */
  private static boolean isAmong(List<State> states, List<State> others) {
    int place = 0;
    for (State state : states) {
      while (place < others.size()
          && !(Objects.equals(state.city(), others.get(place).city())
              && (state.tier() == null || state.equals(others.get(place))))) {
        place++;
      }
    }
    return place < others.size();
  }

  private Map<Integer, List<State>> histories() throws SQLException {
    Map<Integer, List<State>> histories = new TreeMap<>();
    for (String row :
        w.run(
            """
            SELECT id, city, to_jsonb(dim) ->> 'tier', valid_to < lead(valid_from, 1, '9999-01-01') OVER (PARTITION BY id ORDER BY valid_from)
            FROM dim WHERE valid_from < valid_to ORDER BY id, valid_from
            """)) {
      String[] values = row.split(" [|] ", -1);
      List<State> history =
          histories.computeIfAbsent(Integer.parseInt(values[0]), key -> new ArrayList<>());
      history.add(new State(values[1], values[2].equals("NULL") ? null : values[2]));
      if (values[3].startsWith("t")) {
        history.add(State.DELETED);
      }
    }
    return histories;
  }
}
