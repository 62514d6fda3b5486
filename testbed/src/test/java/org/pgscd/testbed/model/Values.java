package org.pgscd.testbed.model;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A row's values. One that is older than a column has no entry for it. */
record Values(Map<Column, Integer> byColumn) {
  static final int NULL = 0;
  static final int UNSTATED = -1;
  static final Values NONE = new Values(Map.of());

  boolean has(Column column) {
    return byColumn.containsKey(column);
  }

  boolean states(Column column) {
    return has(column) && get(column) != UNSTATED;
  }

  int get(Column column) {
    return byColumn.getOrDefault(column, NULL);
  }

  int stated(Column column) {
    return states(column) ? get(column) : NULL;
  }

  Values with(Column column, int value) {
    Map<Column, Integer> others = new TreeMap<>(byColumn);
    others.put(column, value);
    return new Values(others);
  }

  Values with(Values others) {
    Map<Column, Integer> both = new TreeMap<>(byColumn);
    both.putAll(others.byColumn);
    return new Values(both);
  }

  Values only(Collection<Column> columns) {
    Map<Column, Integer> some = new TreeMap<>(byColumn);
    some.keySet().retainAll(columns);
    return new Values(some);
  }

  /** Whether one of these columns has a stated value on both sides, and not the same. */
  boolean contradicts(Values other, Collection<Column> columns) {
    return columns.stream().anyMatch(c -> states(c) && other.states(c) && get(c) != other.get(c));
  }

  @Override
  public String toString() {
    return byColumn.keySet().stream()
        .map(c -> c.sql() + (get(c) == NULL ? "-" : get(c) == UNSTATED ? "?" : get(c)))
        .collect(Collectors.joining(" "));
  }
}
