package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A source whose rows take the run's time. Each run's word on each scope is kept. */
final class Extracts implements Observed {
  private final Setup setup;

  /** By run time, in the order of the runs. An absence has the scope that lacked the key. */
  private final NavigableMap<Long, List<Seen>> said = new TreeMap<>();

  private record Place(long time, Integer scope) {}

  private final Map<Place, Long> saidBy = new HashMap<>();

  /** By run, the live row as far as it is remembered. */
  private final Map<Long, Row> remembered = new HashMap<>();

  private long lastRun;

  /** Whether the last run's row equals the one that it replaced, and so is nothing new. */
  private boolean isRetry;

  Extracts(Setup setup) {
    this.setup = setup;
  }

  @Override
  public void observe(Load load) {
    lastRun = load.run();
    isRetry = false;
    List<Seen> now = said.computeIfAbsent(load.time(), time -> new ArrayList<>());
    for (Integer scope : load.scopes()) {
      Optional<Row> row =
          load.rows().stream().filter(its -> Objects.equals(its.scope(), scope)).findFirst();
      if (!load.observes() || (row.isEmpty() && !setup.closes())) {
        continue;
      }
      Place place = new Place(load.time(), scope);
      isRetry |=
          row.isPresent()
              && liveAt(place)
                  .filter(old -> old.row().values().equals(row.get().values()))
                  .isPresent();
      saidBy.put(place, load.run());
      now.removeIf(earlier -> Objects.equals(earlier.row().scope(), scope));
      now.add(
          row.map(its -> new Seen(load.time(), its, Seen.How.ROW))
              .orElse(
                  new Seen(
                      load.time(), new Row(0, load.time(), null, null, scope), Seen.How.ABSENCE)));
    }
  }

  /** A full extract observes each key anew. Any other run does so only if its row is a change. */
  @Override
  public Load observeNews(Load load, Predicate<Row> sentBefore) {
    List<Seen> before = inOrder();
    boolean repeats =
        !setup.closes()
            && load.rows().stream()
                .anyMatch(
                    row ->
                        before.isEmpty()
                            ? !row.live() && !setup.endsBeforeRun()
                            : repeats(
                                new Seen(load.time(), row, Seen.How.ROW),
                                before.get(before.size() - 1)));
    Load news = repeats ? load.with(List.of(), false) : load;
    observe(news);
    return news;
  }

  /** The columns that take a first value count only within a slot. */
  private boolean repeats(Seen seen, Seen before) {
    Row row = seen.row();
    Row earlier = before.row();
    if (!row.live() || !earlier.live()) {
      return row.live() == earlier.live()
          && (!setup.endsBeforeRun() || row.time() == earlier.time());
    }
    return (setup.cut(seen.at()) == setup.cut(before.at()) ? row : withFirstValuesOf(earlier, row))
        .values()
        .equals(earlier.values());
  }

  private static Row withFirstValuesOf(Row earlier, Row row) {
    for (String column : List.of("i", "f")) {
      if (!Row.UNSTATED.equals(earlier.get(column)) && !Row.UNSTATED.equals(row.get(column))) {
        row = row.with(column, earlier.get(column));
      }
    }
    return row;
  }

  /** An extract that only confirms the one before it has that one's first values from then on. */
  @Override
  public void forgetRepeats() {
    Seen before = null;
    List<Seen> all = setup.closes() ? inOrder() : List.of();
    for (Seen seen : all) {
      boolean isNew =
          !isRetry
              && (!setup.inherits() || seen.equals(all.get(all.size() - 1)))
              && saidBy.getOrDefault(new Place(seen.at(), seen.row().scope()), -1L) == lastRun;
      if (before != null
          && seen.row().live()
          && repeats(seen, before)
          && (isNew || seen.row().values().equals(before.row().values()))) {
        Seen kept = new Seen(seen.at(), seen.row().with(before.row().values()), seen.how());
        Collections.replaceAll(said.get(seen.at()), seen, kept);
      } else {
        before = seen;
      }
    }
    saidBy.forEach(
        (place, run) -> liveAt(place).ifPresent(seen -> remembered.put(run, seen.row())));
  }

  @Override
  public void continueFrom(Observed observed) {
    lastRun = Long.MIN_VALUE;
    remembered.clear();
    remembered.putAll(((Extracts) observed).remembered);
    saidBy.forEach(
        (place, run) ->
            liveAt(place)
                .ifPresent(
                    seen ->
                        Collections.replaceAll(
                            said.get(place.time()),
                            seen,
                            new Seen(seen.at(), remembered.get(run), seen.how()))));
  }

  private Optional<Seen> liveAt(Place place) {
    return said.get(place.time()).stream()
        .filter(seen -> seen.row().live() && Objects.equals(seen.row().scope(), place.scope()))
        .findFirst();
  }

  @Override
  public List<Seen> inOrder() {
    List<Seen> all = new ArrayList<>();
    Integer scope = null;
    for (List<Seen> together : said.values()) {
      boolean present = together.stream().anyMatch(one -> one.row().live());
      for (Seen seen :
          together.stream().sorted(Comparator.comparing(one -> one.row().live())).toList()) {
        // A key is missing or deleted only in the scope that it was last seen in.
        if (seen.row().live()
            || seen.row().scope() == null
            || (seen.row().scope().equals(scope) && !present)) {
          all.add(seen);
        }
        scope = seen.row().live() ? seen.row().scope() : scope;
      }
    }
    return all;
  }

  @Override
  public void erase() {
    said.values().forEach(together -> together.replaceAll(Seen::erased));
    remembered.replaceAll((run, row) -> row.erased());
  }

  @Override
  public void adopt(Seen seen) {
    said.computeIfAbsent(seen.at(), time -> new ArrayList<>()).add(seen);
  }
}
