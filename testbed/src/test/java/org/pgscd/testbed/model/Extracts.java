package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** A source whose rows take the run's time. Each run's word on each scope is kept. */
final class Extracts implements Observed {
  private final Setup setup;

  /** By run time, in the order of the runs. An absence has the scope that lacked the key. */
  private final NavigableMap<Long, List<Seen>> said = new TreeMap<>();

  Extracts(Setup setup) {
    this.setup = setup;
  }

  @Override
  public void observe(Load load) {
    List<Seen> now = said.computeIfAbsent(load.time(), time -> new ArrayList<>());
    for (Integer scope : load.scopes()) {
      Optional<Row> row =
          load.rows().stream().filter(its -> Objects.equals(its.scope(), scope)).findFirst();
      if (!load.observes() || (row.isEmpty() && !setup.closes())) {
        continue;
      }
      now.removeIf(earlier -> Objects.equals(earlier.row().scope(), scope));
      now.add(
          row.map(its -> new Seen(load.time(), its, Seen.How.ROW))
              .orElse(
                  new Seen(
                      load.time(), new Row(0, load.time(), null, null, scope), Seen.How.ABSENCE)));
    }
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
  public void adopt(Seen seen) {
    said.computeIfAbsent(seen.at(), time -> new ArrayList<>()).add(seen);
  }
}
