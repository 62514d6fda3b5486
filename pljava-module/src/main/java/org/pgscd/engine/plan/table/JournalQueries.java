package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Reads back what {@link JournalSql} recorded. */
public record JournalQueries(DimensionSql db) {
  /**
   * For each row that was written from some run on: whether it was _absent before, and in _old each
   * value that it had then and may not have now. A run may delete a row and give its md5 surrogate
   * to another.
   */
  public Template writesSince(String run) {
    List<String> names = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (Service role : db.journal().kept()) {
      names.add(db.dimension().column(role).name());
      values.add("j." + JournalSql.was(role) + "::text");
    }
    return db.sql(
            """
            SELECT ${key}, _row, (array_agg(_action ORDER BY _run, _action = 'i'))[1] = 'i' AS _absent, bool_or(_action = 'd') AS _deleted,
                   jsonb_object_agg(e._name, e._value ORDER BY _run DESC) FILTER (WHERE e._name IS NOT NULL) AS _old
            FROM ${journal} j
            LEFT JOIN jsonb_each(CASE WHEN _action = 'u' THEN jsonb_object(${names}, ARRAY[${values}]::text[]) || coalesce(_old, '{}')
                                      ELSE _old END) e (_name, _value) ON true
            WHERE _run >= ${run}
            GROUP BY ${key}, _row
            """)
        .with("names", Sql.array(names))
        .with("values", Sql.list(values))
        .with("run", db.text(run));
  }
}
