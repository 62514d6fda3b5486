package org.pgscd.engine.catalog;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Asks an existing table and its ledger about their contents. */
public record TableContents(Session session, TableName table) {
  private Template sql(String template) {
    return Template.of(template).with("table", Sql.name(table));
  }

  public boolean hasRows() throws SQLException {
    // Citus would fetch every row, and cannot fetch one that has no column.
    return session.holds(sql("EXISTS (SELECT 1 FROM ${table} LIMIT 1)").toString());
  }

  /** Whether a unique index has one column, and not another. */
  public boolean isUniqueOn(String column, String without) throws SQLException {
    return session.holds(
        Template.of(
                """
                EXISTS (SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::smallint[])[0:indnkeyatts - 1])
                        WHERE indrelid = ${table} AND indisunique GROUP BY indexrelid
                        HAVING bool_or(attname = ${column}) AND bool_and(attname IS DISTINCT FROM ${without}))
                """)
            .with("table", Sql.oid(table))
            .with("column", Sql.literal(column))
            .with("without", Sql.literal(without))
            .toString());
  }

  /** Some value of a column, as text. */
  public @Nullable String sample(String column) throws SQLException {
    return session
        .evaluate(
            sql("SELECT ${c}::text AS sample FROM ${table} WHERE ${c} IS NOT NULL LIMIT 1")
                .with("c", Sql.name(column))
                .toString())
        .find("sample");
  }

  /** The key of the row with a surrogate, if there is one. It is empty if it has a NULL. */
  public Optional<List<String>> keyOf(String column, String surrogate, List<String> key)
      throws SQLException {
    List<String> texts = new ArrayList<>();
    key.forEach(part -> texts.add(Sql.name(part) + "::text AS part" + texts.size()));
    Document row =
        session.evaluate(
            sql("SELECT true AS found, ${texts} FROM ${table} WHERE ${column} = ${surrogate}")
                .with("texts", Sql.list(texts))
                .with("column", Sql.name(column))
                .with("surrogate", Sql.literal(surrogate))
                .toString());
    List<String> values =
        IntStream.range(0, key.size())
            .mapToObj(i -> row.find("part" + i))
            .filter(Objects::nonNull)
            .toList();
    return row.isTrue("found")
        ? Optional.of(values.size() == key.size() ? values : List.of())
        : Optional.empty();
  }

  /**
   * The surrogate keys below zero, such as -1 and -2, that a loader set aside for rows of no real
   * key. There are none if it numbers real rows that way, as a hash or a falling sequence does.
   */
  public List<String> reservedSurrogates(String column, List<String> key) throws SQLException {
    String listed =
        session
            .evaluate(
                sql("""
                        SELECT CASE WHEN count(*) <= 100 AND min(surrogate) > -1000000
                                THEN string_agg(surrogate::text, ' ' ORDER BY surrogate DESC) FILTER (WHERE alone) END AS listed
                    FROM (SELECT d.${column}, count(other.${column}) = 0
                          FROM ${table} d LEFT JOIN ${table} other ON ${same key} AND other.${column} <> d.${column}
                          WHERE d.${column} < 0 GROUP BY 1 LIMIT 101) r (surrogate, alone)
                    """)
                    .with("column", Sql.name(column))
                    .with(
                        "same key",
                        Sql.all(key, part -> "other.%1$s = d.%1$s".formatted(Sql.name(part))))
                    .toString())
            .find("listed");
    return listed == null ? List.of() : List.of(listed.split(" "));
  }

  public boolean hasKey(List<String> key, List<String> values) throws SQLException {
    List<String> tests = new ArrayList<>();
    key.forEach(part -> tests.add(Sql.name(part) + " = " + Sql.literal(values.get(tests.size()))));
    return session.holds(
        sql("EXISTS (SELECT 1 FROM ${table} WHERE ${key})").with("key", Sql.all(tests)).toString());
  }

  /**
   * How the table ends an open version: with a far-future time, with "none", or unknown. A time
   * that is only some way ahead counts if no row ends otherwise past the last start.
   *
   * @param onlyOpenEndsLieAhead whether the table's loader never ends a version in the future
   */
  public @Nullable String openEnd(String from, String to, boolean onlyOpenEndsLieAhead)
      throws SQLException {
    return session
        .evaluate(
            sql("""
                    SELECT coalesce(min(${to}) FILTER (WHERE ${to} > latest + interval '50 years')::text,
                                    CASE WHEN count(DISTINCT ${to}) FILTER (WHERE ${to} > latest) = 1
                                              AND (${trusted} OR NOT bool_or(${to} IS NULL) AND max(${to}) > max(latest) + interval '1 year')
                                         THEN max(${to})::text END,
                                    CASE WHEN bool_or(${to} IS NULL) THEN 'none' END) AS open_end
                    FROM (SELECT ${column} FROM ${table}) t (_end), (SELECT greatest(max(${from}), now() + interval '26 hours') FROM ${table}) l (latest)
                    """)
                .with("from", Sql.name(from))
                .with("to", "_end")
                .with("trusted", onlyOpenEndsLieAhead)
                .with("column", Sql.name(to))
                .toString())
        .find("open_end");
  }

  /** The columns that a ledger marks as having come late, by the dimension's names. */
  public Set<String> lateColumns(Table ledger) throws SQLException {
    Template names =
        Template.of(
                """
                SELECT jsonb_object_agg(name, true) AS names
                FROM (SELECT unnest(_columns) FROM ${ledger} WHERE _kind IN ('blank', 'older')
                      ${has lacks?UNION SELECT regexp_replace((${all})[unnest(_lacks)], '^__', '_') FROM ${ledger}}) c (name)
                """)
            .with("ledger", Sql.name(ledger.name()))
            .with("all", Sql.array(ledger.columns().keySet()))
            .with("has lacks", ledger.columns().containsKey("_lacks"));
    return session
        .pairs(
            "SELECT key, value FROM jsonb_each_text(nullif(scd._evaluate(?) -> 'names', 'null'))",
            names.toString())
        .values()
        .keySet();
  }
}
