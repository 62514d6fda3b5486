package org.pgscd.testbed;

import java.util.HashSet;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Prints why tests of a class were skipped, each reason once. */
public final class SkippedTests implements TestExecutionListener {
  private final Set<String> reasons = new HashSet<>();

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      result.getThrowable().ifPresent(cause -> reasons.add(cause.getMessage()));
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    for (TestIdentifier root : plan.getRoots()) {
      for (TestIdentifier tests : plan.getChildren(root)) {
        reasons.forEach(
            reason -> System.out.println("Skipped in " + tests.getDisplayName() + ": " + reason));
      }
    }
    reasons.clear();
  }
}
