package org.pgscd.engine.plan.merge;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PendingRows;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Refuses a merge that is about to change the values of too many keys. */
record MassChange(DimensionSql db) {
  Step refusals() {
    BigDecimal percent = db.options().limits().maxChangePercent();
    Step blanking =
        Step.aside(
            "the check for a column that turns NULL everywhere.",
            "NOT (@force OR @first_load) AND @@updated > " + MassDeletion.FEW_KEYS,
            this::findBlankColumns);
    return Step.of(
        percent == null ? Step.NONE : Step.when("NOT @force", refuseOver(percent)),
        db.dimension().tracked().isEmpty() ? Step.NONE : blanking);
  }

  private Step refuseOver(BigDecimal percent) {
    PendingRows pending = new Writes(db).pending();
    String changes =
        Sql.unionAll(
            changes(pending.inserts(), "${d is s} AND ${d.current}"),
            changes(pending.updates(), "${d.is addressed}"));
    Template columns =
        db.sql(
                "SELECT _column, count(*) AS _keys FROM (SELECT DISTINCT * FROM (\n  ${changes}) c) c GROUP BY 1")
            .with("changes", changes);
    Step refusal =
        db.raise(
                SqlState.WRONG_STATE,
                "more than %s percent of the keys of %s would change"
                    .formatted(percent.toPlainString(), db.named()),
                """
                SELECT format('Keys that would change: %s. The columns that change most: %s.', @@changed,
                              string_agg(format('%s (%s)', _column, _keys), ', ' ORDER BY _keys DESC, _column)) AS detail
                FROM (SELECT _column, sum(_keys) AS _keys FROM (
                        ${columns}) c
                      GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5) c
                """,
                "Look for swapped or blanked columns with scd.preview and force => true. If the change is real, merge with force => true, or raise max_change_percent.")
            .with(
                "columns",
                db.location().rows(columns, new Columns("_column text", "_keys bigint")));
    return Step.of(
        db.count(
                "Count the open keys whose values change.",
                "SELECT count(*) AS @=changed FROM (SELECT DISTINCT ${key} FROM (\n  ${changes}) c) k")
            .with("changes", changes),
        db.count(
            "Count the open keys.",
            "SELECT count(*) AS @=open FROM (SELECT FROM ${dimension} d WHERE ${d.current} %s) d"
                .formatted(MassDeletion.enough("@@changed", percent))),
        Step.when(
            "@@changed > %s AND @@open * %s < @@changed * 100.0"
                .formatted(MassDeletion.FEW_KEYS, percent.toPlainString()),
            refusal));
  }

  /**
   * A key and a column for each value of some rows s that differs from that of a row d. Filling in
   * a new column is no change.
   */
  private Template changes(String rows, String row) {
    Function<Attribute, String> changes =
        each ->
            Sql.all(Alias.S.differs(Alias.D, each), Sql.when(each.addedLater(), hasValue(each)));
    return db.sql(
            """
            SELECT ${s.key}, _column FROM (
              ${rows}) s,
              LATERAL (SELECT * FROM ${dimension} d WHERE ${row} ${one key at a time}) d,
              unnest(${names}) _column
            """)
        .with("rows", rows)
        .with("row", db.text(row))
        .with(
            "names",
            Sql.namesWhere(db.dimension().where(each -> each.role() != Role.IGNORE), changes));
  }

  private static String hasValue(Attribute column) {
    return "num_nulls(" + Alias.D.value(column) + ") = 0";
  }

  /** A loader's rename makes a tracked column NULL for every open key. */
  private Step findBlankColumns() {
    List<Attribute> tracked = db.dimension().tracked();
    Template stated =
        db.sql("SELECT count(*) AS _open, ${names} AS _names FROM ${writes} WHERE _to IS NULL")
            .with(
                "names",
                Sql.namesWhere(tracked, column -> "count(" + Sql.workName(column) + ") > 0"));
    return Step.of(
        db.let(
                "Find the columns that no new open row has a value for.",
                """
                WITH stated AS (${stated})
                SELECT ARRAY(SELECT unnest(${all}) WHERE (SELECT sum(_open) FROM stated) > ${few} EXCEPT SELECT unnest(_names) FROM stated)::text AS @=blank
                """)
            .with(
                "stated", db.location().rows(stated, new Columns("_open bigint", "_names text[]")))
            .with("all", Sql.namesWhere(tracked, column -> "true"))
            .with("few", MassDeletion.FEW_KEYS),
        Step.when("@blank <> '{}'", this::refuseIfNoValueIsLeft));
  }

  private Step refuseIfNoValueIsLeft() {
    Template lost =
        db.sql(
                """
                SELECT _name, count(*) AS _keys FROM ${writes} s, LATERAL (SELECT * FROM ${dimension} d WHERE ${d.is addressed} ${one key at a time}) d, unnest(${names}) _name
                WHERE _was_open AND _name = ANY (@blank::text[]) GROUP BY 1
                """)
            .with("names", Sql.namesWhere(db.dimension().tracked(), MassChange::hasValue));
    return Step.of(
        db.let(
                "Find the one that most keys lose.",
                "SELECT coalesce(_name, '') AS @=blanked, coalesce(_keys, 0) AS @=lost FROM (SELECT) always LEFT JOIN (SELECT _name, sum(_keys) AS _keys FROM (${lost}) lost GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1) most ON true")
            .with("lost", db.location().rows(lost, new Columns("_name text", "_keys bigint"))),
        Step.when(
            "@@lost > " + MassDeletion.FEW_KEYS,
            db.count(
                    "See whether any other key keeps it.",
                    "SELECT count(*) AS @=had FROM (SELECT FROM ${dimension} d WHERE ${d.current} AND ${has value} LIMIT @@lost + 1) d")
                .with("has value", db.byName(db.text("@blanked::text"), MassChange::hasValue)),
            db.raiseIf(
                "@@had = @@lost",
                SqlState.WRONG_STATE,
                "a column of " + db.named() + " would turn NULL for every key",
                "format('Column \"%s\" has a value for %s keys now.', @blanked::text, @@lost)",
                "If the loader has renamed it, name it in exclude, and its stored values stay. If the values are really gone, pass force => true.")));
  }
}
