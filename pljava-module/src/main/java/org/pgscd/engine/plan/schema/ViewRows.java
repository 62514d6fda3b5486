package org.pgscd.engine.plan.schema;

import java.util.List;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Which rows of a dimension the views for analysts may show their reader.
 *
 * <p>The views have their owner's rights, so that a view on top of them can be granted alone. They
 * read the table with the reader's own rights wherever those would give less: under row security,
 * and for a role that has a right on the views and none on the table.
 *
 * @param helper the name of the views' own functions, and of the view of inferred members
 * @param rowSecurity whether the table has it now. It may be switched on later, too.
 */
public record ViewRows(DimensionSql db, TableName helper, boolean rowSecurity) {
  /** The objects that {@link #from} needs. */
  List<String> statements() {
    String reader =
        """
        CREATE OR REPLACE FUNCTION %1$s() RETURNS SETOF %2$s LANGUAGE sql STABLE PARALLEL SAFE ROWS 1 AS %3$s;
        GRANT EXECUTE ON FUNCTION %1$s() TO PUBLIC;"""
            .formatted(
                Sql.name(helper),
                db.term("dimension"),
                Sql.literal(db.text("SELECT * FROM ${dimension}")));
    // The views reach the ledger through this one alone, so that a purge can cut them loose.
    Template inferred =
        db.sql(
            "${has surrogate?CREATE OR REPLACE VIEW ${helper} AS SELECT ${d.surrogate} AS _inferred FROM ${dimension} d JOIN ${ledger} l ON ${l is d} AND l._kind = 'placeholder' AND ${stands};}");
    return List.of(reader, inferred.with("helper", Sql.name(helper)).toString());
  }

  /** A FROM item with the table's rows as d. */
  String from() {
    if (rowSecurity) {
      // In FROM the function is inlined, and so can use an index.
      return Sql.name(helper) + "() d";
    }
    Dimension dimension = db.dimension();
    List<String> columns =
        Stream.concat(
                dimension.declaration().service().values().stream(),
                dimension.carried().stream().map(Attribute::name))
            .distinct()
            .map(Sql::name)
            .toList();
    // In a select list it is not, so that rights are checked only if it runs.
    return db.sql(
            """
            (SELECT ${columns}
             FROM (SELECT ${columns}, true AS _scd_lent FROM ${dimension}
                   UNION ALL
                   SELECT ${fields}, false FROM (SELECT ${helper}() AS own OFFSET 0) reader) d
             WHERE _scd_lent = (
               SELECT NOT row_security_active(${table})
                      AND (has_table_privilege(${table}, 'SELECT') OR bool_and(NOT has_any_column_privilege(oid, 'SELECT')) IS TRUE)
               FROM pg_class
               WHERE relname IN (${current}, ${history}) AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = ${table}))) d
            """)
        .with("columns", Sql.list(columns))
        .with("fields", Sql.list(columns, column -> "(own)." + column))
        .with("helper", Sql.name(helper))
        .with("table", Sql.literal(quoted(db.options().table())) + "::regclass")
        .with("current", Sql.literal(db.options().table().name() + "_current"))
        .with("history", Sql.literal(db.options().table().name() + "_history"))
        .toString();
  }

  /** As regclass reads it, which knows no escapes. */
  private static String quoted(TableName table) {
    return "\"%s\".\"%s\""
        .formatted(table.schema().replace("\"", "\"\""), table.name().replace("\"", "\"\""));
  }

  /** The join that {@link #member} needs. */
  String joinInferred() {
    return db.dimension().has(Service.SURROGATE)
        ? " LEFT JOIN %s inferred ON inferred._inferred = %s"
            .formatted(Sql.name(helper), db.column("d.", Service.SURROGATE))
        : "";
  }

  /** Says of row d that it is no real member. */
  String member() {
    return db.dimension().has(Service.SURROGATE)
        ? db.text(
            "CASE WHEN NOT (${d.member}) THEN 'unknown' WHEN inferred._inferred IS NOT NULL THEN 'inferred' END")
        : "NULL::text";
  }
}
