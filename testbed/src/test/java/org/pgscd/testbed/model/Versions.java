package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Derives a key's versions from its timeline. */
final class Versions {
  /** The observations that count for one version. */
  private record Span(long start, Long end, List<Values> observed) {}

  private Versions() {}

  /** A pin is a time at which a version starts even if it equals the one before it. */
  static List<Version> of(Setup setup, SortedMap<Long, Values> counting, Set<Long> pins) {
    List<Span> spans = spans(setup, counting, pins);
    List<Values> ofKey = spans.stream().flatMap(span -> span.observed().stream()).toList();
    List<Version> versions = new ArrayList<>();
    for (Span span : spans) {
      List<Values> own = setup.history() ? span.observed() : ofKey;
      List<Values> latest = setup.history() ? spans.get(spans.size() - 1).observed() : ofKey;
      Values values = Values.NONE;
      for (Column column : setup.roles().keySet()) {
        Role role = setup.roles().get(column);
        int value =
            switch (role) {
              case TRACK, UPDATE_LATEST -> last(own, column);
              case IGNORE -> first(own, column);
              case OVERWRITE -> last(latest, column);
              case FIXED -> first(ofKey, column);
            };
        values = values.with(column, value);
      }
      versions.add(new Version(span.start(), span.end(), values));
    }
    return versions;
  }

  private static List<Span> spans(Setup setup, SortedMap<Long, Values> counting, Set<Long> pins) {
    List<Column> tracked = setup.columns(Role.TRACK);
    List<Span> spans = new ArrayList<>();
    Span open = null;
    for (Map.Entry<Long, Values> next : counting.entrySet()) {
      long time = next.getKey();
      Values values = next.getValue();
      if (open != null
          && (values == null
              || pins.contains(time)
              || open.observed().stream().anyMatch(each -> each.contradicts(values, tracked)))) {
        spans.add(new Span(open.start(), time, open.observed()));
        open = null;
      }
      if (values != null) {
        open = open == null ? new Span(time, null, new ArrayList<>()) : open;
        open.observed().add(values);
      }
    }
    if (open != null) {
      spans.add(open);
    }
    return spans;
  }

  private static int first(List<Values> observed, Column column) {
    return having(observed, column).findFirst().orElse(Values.NULL);
  }

  private static int last(List<Values> observed, Column column) {
    return having(observed, column).reduce((earlier, later) -> later).orElse(Values.NULL);
  }

  private static Stream<Integer> having(List<Values> observed, Column column) {
    return observed.stream().filter(each -> each.has(column)).map(each -> each.get(column));
  }
}
