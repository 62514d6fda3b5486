package org.pgscd.engine.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Checks that a plan reads no variable before it is set. What a branch sets is not known after it,
 * and a deferred branch is checked when it is planned.
 */
public final class Variables {
  private final Set<String> known;

  private Variables(Collection<String> known) {
    this.known = new HashSet<>(known);
  }

  /** The plan with each {@link Draft} finished. */
  public static Step checked(Step plan, Collection<String> arguments) {
    return new Variables(arguments).check(plan);
  }

  private Step check(Step step) {
    if (step instanceof Deferred later) {
      Set<String> knownThen = Set.copyOf(known);
      return new Deferred(() -> checked(Step.of(later.steps()), knownThen));
    } else if (step instanceof Step.Sequence sequence) {
      List<Step> steps = new ArrayList<>();
      sequence.steps().forEach(each -> steps.add(check(each)));
      return Step.of(steps);
    } else if (step instanceof Step.When when) {
      require(when.condition());
      return new Step.When(when.condition(), checked(when.then(), known));
    } else if (step instanceof Step.Aside aside) {
      return new Step.Aside(aside.comment(), (Step.When) check(aside.branch()), aside.needed());
    }
    String sql = ((Step.Single) step).sql();
    require(sql);
    if (step instanceof Step.Run run && run.counter() != null) {
      require(Template.gap(run.counter()));
    } else if (step instanceof Step.Let) {
      known.addAll(Template.variablesSet(sql));
    }
    return step;
  }

  private void require(String sql) {
    for (String variable : Template.variablesRead(sql)) {
      if (!known.contains(variable)) {
        throw new IllegalStateException("a plan reads variable " + variable + " before it is set");
      }
    }
  }
}
