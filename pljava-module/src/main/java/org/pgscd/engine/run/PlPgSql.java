package org.pgscd.engine.run;

import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.plan.Operation;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Renders plans as the body of a PL/pgSQL function that does just what {@link Runner} does. */
public final class PlPgSql {
  private final StringBuilder body = new StringBuilder();

  private PlPgSql() {}

  /**
   * The function takes the operation and its variables, and returns NULL under any other build, or
   * if the tables have changed.
   */
  public static String body(Map<Operation, Step> plans, String build, String tables) {
    PlPgSql function = new PlPgSql();
    function.line("", "DECLARE\n  detail text;\nBEGIN");
    function.line(
        "  ",
        "IF v ->> 'build' <> %s OR v ->> 'tables' <> %s THEN\n    RETURN NULL;"
            .formatted(Sql.literal(build), Sql.literal(tables)));
    for (Map.Entry<Operation, Step> plan : plans.entrySet()) {
      function.line("  ", "ELSIF operation = '" + Spelling.word(plan.getKey()) + "' THEN");
      function.write(plan.getValue(), "    ");
    }
    function.line("  ", "END IF;\n  RETURN NULL;\nEND");
    return function.body.toString();
  }

  private void write(Step step, String indent) {
    if (step instanceof Step.Sequence sequence) {
      sequence.steps().forEach(each -> write(each, indent));
    } else if (step instanceof Step.When when) {
      line(indent, "IF " + holds(when.condition()) + " THEN");
      write(when.then(), indent + "  ");
      line(indent, "END IF;");
    } else if (step instanceof Step.Aside aside) {
      write(aside.branch(), indent);
    } else if (step instanceof Step.Single single) {
      send(single, text(single.sql()), indent);
    }
  }

  private void send(Step.Single step, String sql, String indent) {
    if (step instanceof Step.Run run) {
      String counting =
          "v := v || jsonb_build_object('%1$s', (v ->> '%1$s')::bigint + scd._execute(%2$s));"
              .formatted(run.counter(), sql);
      line(indent, "-- " + run.comment());
      line(indent, run.counter() == null ? "PERFORM scd._execute(" + sql + ");" : counting);
    } else if (step instanceof Step.Let let) {
      line(indent, "-- " + let.comment());
      line(indent, "v := v || scd._evaluate(" + sql + ");");
    } else if (step instanceof Step.Fill fill) {
      line(indent, "-- " + fill.comment());
      line(indent, "PERFORM scd._fill(" + Sql.literal(fill.table()) + ", " + sql + ");");
    } else if (step instanceof Step.Raise raise) {
      line(indent, "detail := scd._evaluate(" + sql + ") ->> 'detail';");
      line(indent, "PERFORM " + raise.call() + " WHERE detail IS NOT NULL;");
    } else if (step instanceof Step.Return) {
      line(indent, "RETURN " + sql + ";");
    }
  }

  private static String holds(String condition) {
    return Template.onlyVariable(condition)
        .map(name -> variable(name) + "::boolean")
        .orElseGet(
            () ->
                "scd._evaluate("
                    + text("SELECT (" + condition + ") IS TRUE AS holds")
                    + ") -> 'holds' = 'true'");
  }

  private static String variable(String name) {
    return "coalesce(v ->> '%1$s', scd._unset('%1$s'))".formatted(name);
  }

  /** An expression for a step's SQL, with the variables of the moment in it. */
  private static String text(String sql) {
    List<String> variables = Template.variablesRead(sql);
    return "format(%s)"
        .formatted(
            Sql.list(
                dollarQuoted(Template.pattern(sql, variables)),
                Sql.list(variables, PlPgSql::variable)));
  }

  public static String dollarQuoted(String text) {
    String tag = "$scd";
    while (text.contains(tag)) {
      tag += "_";
    }
    return tag + "$" + text + tag + "$";
  }

  private void line(String indent, String text) {
    body.append(indent).append(text).append('\n');
  }
}
