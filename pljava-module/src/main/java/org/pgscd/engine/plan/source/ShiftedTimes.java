package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;

import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Refuses a new type of effective_at under which stored rows would come again at other times. */
public record ShiftedTimes(DimensionSql db, SourceTable table) {
  public Step refusal(String typeBefore) {
    String type = table.effectiveType();
    if (type == null || type.equals(typeBefore) || db.reading().landed()) {
      return Step.NONE;
    }
    SourceValues values = new SourceValues(db, table);
    String name = requireNonNull(table.effectiveAt()).name();
    String cast = typeBefore.contains("with time") ? "::timestamp" : "::timestamptz";
    String message =
        "column \"%s\" of %s is of type %s, and no longer gives the times that %s has"
            .formatted(name, db.options().source(), type, db.named());
    return db.execute(
            "Look for rows that lie before their key's last time, or one zone offset from a stored one.",
            """
            SELECT scd._raise('${state}', ${message}, 'Rows that were merged would be merged again, at other times.',
              ${to date?'To let the last row win, run: ' || scd._define_call(to_jsonb(r)
                || jsonb_build_object('captured_at', ${name}, 'source', ${oid}, 'dimension', format('%I.%I', schema_name, table_name)))}
              ${not to date?'If they are in UTC, run: ' || scd._casting_view(r, ${oid}, ${name}, ${in utc})})
            FROM scd._registry r JOIN scd._progress USING (dimension) WHERE dimension = ${label} AND EXISTS (
              SELECT FROM (SELECT ${values}, ${at} AS _at FROM ${source} s) source
              JOIN (SELECT ${key}, _at FROM ${whole ledger} WHERE _kind ${is observation} UNION ALL SELECT ${d.key}, ${d.from} FROM ${whole dimension} d) stored ON ${stored is source}
              WHERE source._at >= coalesce(pruned_before, '-infinity') GROUP BY ${source.key}, source._at
              HAVING NOT bool_or(stored._at = source._at) AND bool_or(
                stored._at > source._at OR abs(extract(epoch FROM source._at - greatest(stored._at, '0001-01-01'))) = abs(extract(timezone FROM source._at::timestamptz))))
            """)
        .with("state", SqlState.BAD_TYPE.code())
        .with("message", Sql.literal(message))
        .with("to date", type.equals("date"))
        .with("name", Sql.literal(name))
        .with("oid", Sql.oid(table.source().name()))
        .with("in utc", Sql.literal(Sql.name(name) + cast + " AT TIME ZONE 'UTC'"))
        .with(
            "values",
            new Columns(db.dimension().key()).row().setEach(db.dimension().key(), values::value))
        .with("at", values.time())
        .with("source", Sql.name(table.source().name()));
  }
}
