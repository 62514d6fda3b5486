package org.pgscd.engine.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A chain of named queries, each of which adds or replaces columns of the one before. */
public final class Pipeline {
  /** The frame of a window that reaches from its first row to the current one. */
  public static final String RUNNING = " ROWS UNBOUNDED PRECEDING";

  private final List<String> stages = new ArrayList<>();
  private final Set<String> columns = new LinkedHashSet<>();
  private String last;

  public Pipeline(String first, List<String> columns) {
    last = first;
    this.columns.addAll(columns);
  }

  /**
   * Adds a stage.
   *
   * @param values the new columns' SQL, by name
   * @param window what the name w stands for in them, if anything
   */
  public void stage(String name, String comment, Map<String, String> values, String window) {
    List<String> list = new ArrayList<>();
    if (Collections.disjoint(columns, values.keySet())) {
      list.add("*");
    } else {
      columns.stream().filter(column -> !values.containsKey(column)).forEach(list::add);
    }
    new TreeMap<>(values).forEach((column, value) -> list.add(value + " AS " + column));
    columns.addAll(new TreeSet<>(values.keySet()));
    add(name, comment, list, Sql.when(!window.isEmpty(), " WINDOW w AS (" + window + ")"));
  }

  /** Adds a stage that joins the rows s to others. */
  public void join(String name, String comment, Map<String, String> values, Object joins) {
    List<String> list = new ArrayList<>(List.of("s.*"));
    new TreeMap<>(values).forEach((column, value) -> list.add(value + " AS " + column));
    columns.addAll(new TreeSet<>(values.keySet()));
    add(name, comment, list, " s\n" + joins);
  }

  private void add(String name, String comment, List<String> list, String rest) {
    stages.add(
        Template.of(
                """
                -- ${comment}
                ${name} AS (
                  SELECT ${list}
                  FROM ${last}${rest})""")
            .with("comment", comment)
            .with("name", name)
            .with("list", Sql.list(list))
            .with("last", last)
            .with("rest", rest)
            .toString());
    last = name;
  }

  /**
   * Stops carrying columns that the next stage is the last to read. That stage must replace a
   * column.
   */
  public void forget(Collection<String> spent) {
    columns.removeAll(spent);
  }

  public List<String> columns() {
    return List.copyOf(columns);
  }

  public boolean has(String column) {
    return columns.contains(column);
  }

  /** The name of the last stage. */
  public String last() {
    return last;
  }

  /** The stages as they stand in a WITH clause. */
  @Override
  public String toString() {
    return String.join(",\n", stages);
  }
}
