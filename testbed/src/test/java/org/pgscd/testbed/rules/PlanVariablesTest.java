package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.Variables;

class PlanVariablesTest {
  private static final Step SET = new Step.Let("", Template.of("SELECT 1 AS @=n").toString());
  private static final Step READ = new Step.Run("", Template.of("SELECT @n").toString());

  @Test
  void aVariableMustBeAnArgumentOrSetOnEveryWayToItsReader() {
    assertThatCode(() -> Variables.checked(Step.of(SET, READ), List.of()))
        .doesNotThrowAnyException();
    assertThatCode(() -> Variables.checked(READ, List.of("n"))).doesNotThrowAnyException();
    for (Step plan :
        List.of(
            Step.of(READ, SET), Step.of(Step.when("true", SET), READ), Step.when("@@n > 0", SET))) {
      assertThatThrownBy(() -> Variables.checked(plan, List.of()))
          .hasMessageContaining("variable n");
    }
  }
}
