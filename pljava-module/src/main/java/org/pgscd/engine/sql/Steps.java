package org.pgscd.engine.sql;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/** A list of steps in the making. */
public final class Steps extends AbstractList<Step> {
  private final List<Step> steps = new ArrayList<>();

  public Steps then(Step step) {
    steps.add(step);
    return this;
  }

  public Steps then(List<Step> more) {
    steps.addAll(more);
    return this;
  }

  @Override
  public Step get(int index) {
    return steps.get(index);
  }

  @Override
  public int size() {
    return steps.size();
  }
}
