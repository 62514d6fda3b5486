package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Step;

/**
 * A backfill is a run with an earlier time than the latest. It needs to know what later runs said.
 */
public record Backfills(DimensionSql db) {
  private static final String LATER =
      "Pass a later as_of. A backfill needs either effective_at or on_missing => 'close', and not both.";

  Step refusals() {
    boolean extract = db.reading().fullExtract();
    if (db.reading().dated() == extract && !db.dimension().scoped()) {
      return refuse(
          "",
          LATER,
          "SELECT format('Its latest run was at %s, and nothing says what that run confirmed.', last_run_time) AS detail\nFROM scd._progress WHERE dimension = ${label} AND @backfill");
    }
    Step tooEarly =
        refuse(
            " so far back",
            "Pass an as_of no earlier than that.",
            """
            SELECT format('What runs before %s confirmed is not known: the table was adopted, pruned or partly loaded then.', horizon) AS detail
            FROM scd._progress WHERE dimension = ${label} AND @backfill AND @run_time < horizon
            """);
    Step overtaken =
        refuse(
            "",
            LATER,
            """
            SELECT format('Scope %s had an extract at %s, and nothing says which rows that one confirmed.', scope, run_time) AS detail
            FROM scd._extract WHERE dimension = ${label} AND run_time > @run_time AND scope IN (SELECT jsonb_array_elements(@scopes))
            ORDER BY run_time DESC LIMIT 1
            """);
    return !extract ? Step.NONE : db.reading().dated() ? Step.of(tooEarly, overtaken) : tooEarly;
  }

  private Step refuse(String how, String hint, String query) {
    return db.raise(SqlState.BAD_OPTION, "cannot backfill " + db.named() + how, query, hint);
  }

  /** Keeps what a later backfill must know of this run. */
  public Step noteRun() {
    if (db.reading().fullExtract()) {
      return db.execute(
          "List this extract.",
          "INSERT INTO scd._extract SELECT ${label}, @run_time, @run, scope FROM jsonb_array_elements(@scopes) scope");
    }
    return db.reading().dated()
        ? Step.NONE
        : db.execute(
            "Nothing says which keys this run confirmed.",
            "UPDATE scd._progress SET horizon = @run_time WHERE dimension = ${label}");
  }
}
