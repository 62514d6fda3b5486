package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Refuses a new type of effective_at under which stored rows would come again at other times. */
public record ShiftedTimes(DimensionSql db, SourceTable table) {
  public List<Step> refusal(String typeBefore) {
    String type = table.effectiveType();
    if (type == null || type.equals(typeBefore) || db.options().reading().landed()) {
      return List.of();
    }
    SourceValues values = new SourceValues(db, table);
    String name = requireNonNull(table.effectiveAt()).name();
    String inUtc =
        "%s::%s AT TIME ZONE 'UTC'"
            .formatted(
                Sql.name(name), typeBefore.contains("with time") ? "timestamp" : "timestamptz");
    String remedy =
        type.equals("date")
            ? "'To let the last row win, run: ' || scd._define_call(to_jsonb(r) || jsonb_build_object('captured_at', ${name}, 'source', ${oid}, 'dimension', format('%I.%I', schema_name, table_name)))"
            : "'If they are in UTC, run: ' || scd._casting_view(r, ${oid}, ${name}, ${in utc})";
    return List.of(
        new Step.Run(
            "Look for rows that lie before their key's last time, or one zone offset from a stored one.",
            db.sql(
                    """
                    SELECT scd._raise('${state}', ${message}, 'Rows that were merged would be merged again, at other times.', ${remedy})
                    FROM scd._registry r JOIN scd._progress USING (dimension) WHERE dimension = ${label} AND EXISTS (
                      SELECT FROM (SELECT ${values}, ${at} AS _at FROM ${source} s) source
                      JOIN (SELECT ${key}, _at FROM ${entries} WHERE _kind ${is observation} UNION ALL SELECT ${d.key}, ${d.from} FROM ${rows} d) stored ON ${stored is source}
                      WHERE source._at >= coalesce(pruned_before, '-infinity') GROUP BY ${source.key}, source._at
                      HAVING NOT bool_or(stored._at = source._at) AND bool_or(
                        stored._at > source._at OR abs(extract(epoch FROM source._at - greatest(stored._at, '0001-01-01'))) = abs(extract(timezone FROM source._at::timestamptz))))
                    """)
                .with("state", SqlState.BAD_TYPE.code())
                .with(
                    "message",
                    Sql.literal(
                        "column \"%s\" of %s is of type %s, and no longer gives the times that %s has"
                            .formatted(name, db.options().source(), type, db.named())))
                .with("name", Sql.literal(name))
                .with("oid", Sql.oid(table.source().name()))
                .with("in utc", Sql.literal(inUtc))
                .when("remedy", true, remedy)
                .with(
                    "values",
                    Sql.list(
                        db.dimension().key().stream()
                            .map(part -> values.value(part) + " AS " + Alias.BARE.value(part))
                            .toList()))
                .with("at", values.time())
                .with("source", Sql.name(table.source().name()))
                .with("entries", Sql.name(db.dimension().ledger().name()))
                .with("rows", Sql.name(db.options().table()))));
  }
}
