package org.pgscd.engine.run;

import java.util.Optional;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Lays a plan out for people, as a script that psql can run. */
public final class Script {
  private final StringBuilder text = new StringBuilder();

  private Script() {}

  public static String of(Step merge) {
    Script script = new Script();
    script.text.append(
        """
        -- The merge's SQL. A merge runs it in one transaction, after locking the dimension and setting TimeZone.
        SELECT clock_timestamp() AS started_at, '' AS as_of, false AS dry_run, false AS force \\gset

        """);
    script.write(merge, "");
    return Template.bind(
        script.text.toString().strip(), (name, quoted) -> quoted ? ":'" + name + "'" : ":" + name);
  }

  private void write(Step step, String indent) {
    if (step instanceof Step.Sequence sequence) {
      sequence.steps().forEach(each -> write(each, indent));
    } else if (step instanceof Step.Run run) {
      String counting = "\nSELECT :%1$s + :ROW_COUNT AS %1$s \\gset".formatted(run.counter());
      paragraph(indent, run.comment(), run.sql() + ";" + Sql.when(run.counter() != null, counting));
    } else if (step instanceof Step.Fill fill) {
      String create = "CREATE TEMP TABLE " + fill.table() + " ON COMMIT DROP AS\n";
      paragraph(indent, fill.comment(), create + fill.sql() + ";");
    } else if (step instanceof Step.Let let) {
      paragraph(indent, let.comment(), let.sql() + " \\gset");
    } else if (step instanceof Step.Raise raise) {
      String comment =
          raise.state() == SqlState.WARNING ? "Warn if need be." : "Refuse if need be.";
      paragraph(indent, comment, "SELECT " + raise.call() + "\nFROM (" + raise.sql() + ") found;");
    } else if (step instanceof Step.Return result) {
      paragraph(indent, "The result.", result.sql() + ";\n\\quit");
    } else if (step instanceof Step.When when) {
      branch(when, indent);
    } else if (step instanceof Step.Aside aside) {
      String stop = "SELECT scd._left_out() WHERE " + aside.branch().condition() + ";";
      String note = "-- Left out: " + aside.comment() + "\n" + Sql.when(aside.needed(), stop);
      text.append(note.indent(indent.length()));
    }
  }

  private void branch(Step.When when, String indent) {
    Optional<String> variable = Template.onlyVariable(when.condition());
    String test =
        variable.isEmpty() ? "SELECT (" + when.condition() + ") IS TRUE AS holds \\gset " : "";
    text.append((test + "\\if :" + variable.orElse("holds")).indent(indent.length()));
    write(when.then(), indent + "  ");
    text.setLength(text.toString().stripTrailing().length());
    text.append('\n').append(indent).append("\\endif\n\n");
  }

  private void paragraph(String indent, String comment, String sql) {
    text.append(("-- " + comment + "\n" + sql).indent(indent.length())).append('\n');
  }
}
