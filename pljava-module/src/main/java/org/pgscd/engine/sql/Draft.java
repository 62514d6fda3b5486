package org.pgscd.engine.sql;

import java.util.List;
import java.util.function.Function;

/** A step whose template may still be given terms. */
public record Draft(Template template, Function<String, Step> finish) implements Step.Sequence {
  public Draft with(String term, Object value) {
    return new Draft(template.with(term, value), finish);
  }

  @Override
  public List<Step> steps() {
    return List.of(finish.apply(template.toString()));
  }
}
