package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Patches;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Refuses a run that makes a tracked column NULL for every open key, as a loader's rename does. */
record BlankedColumn(DimensionSql db) {
  /** The names of the tracked columns for which a condition holds, as an array. */
  private String names(Function<Attribute, String> condition) {
    return db.dimension().withRole(Role.TRACK).stream()
        .map(
            column ->
                "CASE WHEN %s THEN %s END"
                    .formatted(condition.apply(column), Sql.literal(column.name())))
        .collect(Collectors.joining(", ", "array_remove(ARRAY[", "]::text[], NULL)"));
  }

  private Template sql(String template) {
    return db.sql(template).with("writes", new Writes(db).table());
  }

  Step refusal() {
    String stated =
        sql("SELECT count(*) AS _open, ${names} AS _names FROM ${writes} WHERE _to IS NULL")
            .with("names", names(column -> "count(" + Alias.BARE.value(column) + ") > 0"))
            .toString();
    return Step.aside(
        "the check for a column that turns NULL everywhere.",
        "NOT (@force OR @first_load) AND @@updated > " + Guards.FEW_KEYS,
        () ->
            List.of(
                new Step.Let(
                    "Find the columns that no new open row has a value for.",
                    db.sql(
                            """
                            WITH stated AS (${stated})
                            SELECT ARRAY(SELECT unnest(${all}) WHERE (SELECT sum(_open) FROM stated) > ${few} EXCEPT SELECT unnest(_names) FROM stated)::text AS blank
                            """)
                        .with(
                            "stated",
                            db.location()
                                .rows(
                                    stated,
                                    new Columns().add("_open", "bigint").add("_names", "text[]")))
                        .with("all", names(column -> "true"))
                        .with("few", Guards.FEW_KEYS)),
                Step.when("@blank <> '{}'", new Deferred(this::refuseIfNoneIsLeft))));
  }

  private List<Step> refuseIfNoneIsLeft() {
    Function<Attribute, String> hasValue = column -> "num_nulls(" + Alias.D.value(column) + ") = 0";
    String lost =
        sql("""
                SELECT _name, count(*) AS _keys FROM ${writes} s, LATERAL (SELECT * FROM ${dimension} d WHERE ${d is addressed} ${one key at a time}) d, unnest(${names}) _name
                WHERE _was_open AND _name = ANY (@blank::text[]) GROUP BY 1
                """)
            .with("names", names(hasValue))
            .toString();
    return List.of(
        new Step.Let(
            "Find the one that most keys lose.",
            db.sql(
                    "SELECT coalesce(_name, '') AS blanked, coalesce(_keys, 0) AS lost FROM (SELECT) always LEFT JOIN (SELECT _name, sum(_keys) AS _keys FROM (${lost}) lost GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1) most ON true")
                .with(
                    "lost",
                    db.location()
                        .rows(lost, new Columns().add("_name", "text").add("_keys", "bigint")))),
        Step.when(
            "@@lost > " + Guards.FEW_KEYS,
            db.count(
                "See whether any other key keeps it.",
                db.sql(
                        "SELECT count(*) AS had FROM (SELECT FROM ${dimension} d WHERE ${d.current} AND ${has value} LIMIT @@lost + 1) d")
                    .with("has value", new Patches(db).byName(db.text("@blanked::text"), hasValue)),
                "had"),
            db.raiseIf(
                "@@had = @@lost",
                SqlState.WRONG_STATE,
                "a column of " + db.named() + " would turn NULL for every key",
                "format('Column \"%s\" has a value for %s keys now.', @blanked::text, @@lost)",
                "If the loader has renamed it, name it in exclude, and its stored values stay. If the values are really gone, pass force => true.")));
  }
}
