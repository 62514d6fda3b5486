package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Columns;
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
            WHERE _run >= ${run} AND _action <> 'l'
            GROUP BY ${key}, _row
            """)
        .with("names", Sql.array(names))
        .with("values", Sql.list(values))
        .with("run", db.text(run));
  }

  /** An observation that lost. One that never had a place has no _at. */
  public Columns loser() {
    return db.ledger()
        .observation()
        .add("_record", "tid") // its address in the journal
        .add("_lost_in", "bigint"); // the run that it lost in
  }

  /**
   * The losers l of the keys s in a table that meet a condition. Those from before a key's removal
   * went with it.
   */
  public Template losers(Object keys, String condition) {
    Columns.Row row =
        loser()
            .row()
            .from("l", db.columns(db.dimension().key()))
            .from("l", "_kind", "_at", "_stated_at")
            .setIfThere("_unstated", "l._unstated")
            .setIfThere("_lacks", "l._lacks")
            .set("_run", "l._brought_by")
            .set("_record", "l.ctid")
            .set("_lost_in", "l._run");
    for (Attribute attribute : db.dimension().attributes()) {
      row.set(
          Alias.BARE.value(attribute),
          "CASE WHEN v._old ? %1$s THEN (v._old ->> %1$s)::%2$s ELSE %3$s END"
              .formatted(
                  Sql.literal(attribute.name()),
                  attribute.column().baseType(),
                  Alias.D.value(attribute)));
    }
    int position = 0;
    for (Column column : db.ledger().order()) {
      row.set(column.name(), "l._order[" + ++position + "]::" + column.baseType());
    }
    for (String name : db.ledger().deletionTimes()) {
      row.set(name, "l._order[" + ++position + "]::" + db.term("time"));
    }
    return db.sql(
            """
              SELECT ${row}
              FROM ${keys} s
            CROSS JOIN LATERAL (SELECT ctid, * FROM ${journal} l
                                WHERE ${l is s} AND ${values} AND _action = 'l' AND ${condition}
                                     AND NOT EXISTS (SELECT FROM ${journal} u WHERE ${u is l} AND u._action = 'l' AND u._kind = 'removed' AND u._run >= l._run
                                                     ${one key at a time}) ${one key at a time}) l
            LEFT JOIN LATERAL (SELECT * FROM ${dimension} d WHERE ${lends} ${one key at a time}) d ON true
            CROSS JOIN LATERAL (
              SELECT coalesce(jsonb_object_agg(e._name, e._value ORDER BY u._run DESC), '{}') || coalesce(l._old, '{}') AS _old
              FROM ${journal} u, jsonb_each(u._old) e (_name, _value)
              WHERE ${u is l} AND u._old IS NOT NULL AND u._row = l._row AND u._action <> 'l' AND u._run >= l._run) v
            """)
        .with("row", row)
        .with("keys", keys)
        .with("values", JournalSql.WITH_VALUES)
        .with("condition", db.text(condition))
        .with("lends", db.journal().isRowOf("l"))
        .with("u is l", db.sameKey("u", "l"));
  }
}
