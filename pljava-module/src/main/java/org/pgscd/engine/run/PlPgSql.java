package org.pgscd.engine.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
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
  public static String body(Map<Operation, List<Step>> plans, String build, String tables) {
    PlPgSql function = new PlPgSql();
    function.line("", "DECLARE\n  detail text;\nBEGIN");
    function.line(
        "  ",
        "IF v ->> 'build' <> "
            + Sql.literal(build)
            + " OR v ->> 'tables' <> "
            + Sql.literal(tables)
            + " THEN\n    RETURN NULL;");
    plans.forEach(
        (operation, plan) -> {
          function.line(
              "  ", "ELSIF operation = " + Sql.literal(Spelling.word(operation)) + " THEN");
          function.write(plan, "    ");
        });
    function.line("  ", "END IF;\n  RETURN NULL;\nEND");
    return function.body.toString();
  }

  private void write(List<Step> steps, String indent) {
    for (Step step : steps) {
      if (step instanceof Step.Run run) {
        String rows = "scd._execute(" + text(run.sql()) + ")";
        line(indent, "-- " + run.comment());
        line(
            indent,
            run.counter() == null
                ? "PERFORM " + rows + ";"
                : "v := v || jsonb_build_object('%1$s', (v ->> '%1$s')::bigint + %2$s);"
                    .formatted(run.counter(), rows));
      } else if (step instanceof Step.Let let) {
        line(indent, "-- " + let.comment());
        line(indent, "v := v || scd._evaluate(" + text(let.sql()) + ");");
      } else if (step instanceof Step.Fill fill) {
        line(indent, "-- " + fill.comment());
        line(
            indent,
            "PERFORM scd._fill(" + Sql.literal(fill.table()) + ", " + text(fill.query()) + ");");
      } else if (step instanceof Step.When when) {
        line(indent, "IF " + holds(when.condition()) + " THEN");
        write(when.steps(), indent + "  ");
        line(indent, "END IF;");
      } else if (step instanceof Step.Aside aside) {
        write(List.of(aside.branch()), indent);
      } else if (step instanceof Step.Raise raise) {
        line(indent, "detail := scd._evaluate(" + text(raise.query()) + ") ->> 'detail';");
        line(
            indent,
            "PERFORM scd._raise('%s', %s, detail, %s) WHERE detail IS NOT NULL;"
                .formatted(
                    raise.state().code(), Sql.literal(raise.message()), Sql.literal(raise.hint())));
      } else if (step instanceof Step.Return result) {
        line(indent, "RETURN " + text(result.query()) + ";");
      }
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
    List<String> variables = new ArrayList<>();
    String pattern =
        Template.bind(
            sql.replace("%", "%%"),
            (name, quoted) -> {
              if (!variables.contains(name)) {
                variables.add(name);
              }
              return "%" + (variables.indexOf(name) + 1) + (quoted ? "$L" : "$s");
            });
    return "format("
        + dollarQuoted(pattern)
        + variables.stream().map(name -> ", " + variable(name)).collect(Collectors.joining())
        + ")";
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
