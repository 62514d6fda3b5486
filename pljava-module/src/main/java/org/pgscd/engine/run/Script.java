package org.pgscd.engine.run;

import java.util.List;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Lays a plan out for people, with psql's notation for variables. */
public final class Script {
  private final StringBuilder text = new StringBuilder();

  private Script() {}

  public static String of(List<Step> plan) {
    Script script = new Script();
    script.write(plan, "");
    return Sql.bind(
        script.text.toString().strip(), (name, quoted) -> quoted ? ":'" + name + "'" : ":" + name);
  }

  private void write(List<Step> steps, String indent) {
    for (Step step : steps) {
      if (step instanceof Step.Run run) {
        paragraph(indent, run.comment(), run.sql() + ";");
      } else if (step instanceof Step.Let let) {
        paragraph(indent, let.comment(), let.sql() + " \\gset");
      } else if (step instanceof Step.Raise raise) {
        String verb =
            raise.state() == SqlState.WARNING ? "Warn" : "Refuse (" + raise.state().code() + ")";
        paragraph(indent, verb + " if this gives a row: " + raise.message(), raise.query() + ";");
      } else if (step instanceof Step.Return result) {
        paragraph(indent, "The result.", result.query() + ";");
      } else if (step instanceof Step.When when) {
        text.append(("\\if " + when.condition()).indent(indent.length()));
        write(when.steps(), indent + "  ");
        text.setLength(text.length() - 1);
        text.append(indent).append("\\endif\n\n");
      }
    }
  }

  private void paragraph(String indent, String comment, String sql) {
    text.append(("-- " + comment.replace('\n', ' ') + "\n" + sql).indent(indent.length()))
        .append('\n');
  }
}
