package org.pgscd.engine.catalog;

import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Sql;

/** Asks an existing table and its ledger about their contents. */
public record Survey(Session session, TableName table) {

  public boolean hasRows() throws SQLException {
    return session.holds("EXISTS (SELECT FROM " + Sql.name(table) + ")");
  }

  /** Some value of a column, as text. */
  public @Nullable String sample(String column) throws SQLException {
    return session
        .evaluate(
            "SELECT %1$s::text AS sample FROM %2$s WHERE %1$s IS NOT NULL LIMIT 1"
                .formatted(Sql.name(column), Sql.name(table)))
        .find("sample");
  }

  /** How the table ends an open version: with a far-future time, with "none", or unknown. */
  public @Nullable String openEnd(String from, String to) throws SQLException {
    return session
        .evaluate(
            """
            SELECT coalesce(min(%2$s) FILTER (WHERE %2$s > (SELECT greatest(max(%1$s), now()) + interval '50 years' FROM %3$s))::text,
                            CASE WHEN bool_or(%2$s IS NULL) THEN 'none' END) AS open_end
            FROM %3$s
            """
                .formatted(Sql.name(from), Sql.name(to), Sql.name(table)))
        .find("open_end");
  }

  /** The columns that a ledger marks as having come late. */
  public Set<String> lateColumns(TableName ledger) throws SQLException {
    String marked =
        "SELECT jsonb_object_agg(name, true) AS names FROM (SELECT DISTINCT unnest(_columns) FROM "
            + Sql.name(ledger)
            + ") c (name)";
    return session
        .pairs(
            "SELECT key, value FROM jsonb_each_text(nullif(scd._evaluate(?) -> 'names', 'null'))",
            marked)
        .values()
        .keySet();
  }
}
