package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Corrections. A mark of kind patch has one column's wrong value and its right one, as text. It
 * covers the observations that take effect from its _at up to its _ends_at, and its _seen_at is the
 * time of the key's last observation when it was made.
 */
public record Patches(DimensionSql db) {

  /** An expression that is another for each attribute, chosen by a name. */
  public String byName(String name, Function<Attribute, String> expression) {
    List<String> cases = new ArrayList<>();
    for (Attribute attribute : db.dimension().attributes()) {
      cases.add("WHEN " + Sql.literal(attribute.name()) + " THEN " + expression.apply(attribute));
    }
    return cases.isEmpty() ? "NULL" : "CASE %s %s END".formatted(name, Sql.join(" ", cases));
  }

  void apply(Stages stages, Columns facts) {
    Dimension dimension = db.dimension();
    if (dimension.attributes().isEmpty()) {
      return;
    }
    LedgerSql ledger = db.ledger();
    Function<Attribute, String> patched = attribute -> "_right ? " + Sql.literal(attribute.name());
    Function<String, Function<Attribute, String>> still =
        set ->
            attribute ->
                ledger.isIn(attribute, set) + " AND (" + patched.apply(attribute) + ") IS NOT TRUE";
    Columns.Row row =
        db.columns(dimension.carried())
            .add(facts)
            .unchanged()
            .setIfThere("_unstated", ledger.setOf(dimension.inheriting(), still.apply("_unstated")))
            .setIfThere("_lacks", ledger.setOf(dimension.addedLater(), still.apply("_lacks")));
    for (Attribute attribute : dimension.attributes()) {
      String name = Alias.BARE.value(attribute);
      row.set(
          name,
          "CASE WHEN %s THEN (_right ->> %s)::%s ELSE %s END"
              .formatted(
                  patched.apply(attribute),
                  Sql.literal(attribute.name()),
                  attribute.column().baseType(),
                  name));
    }
    // A row that was adopted after a correction already shows what its owner wants.
    stages.add(
        "corrected",
        stages
            .sql(
                """
                -- A correction replaces a wrong value.
                SELECT ${row}, _effect
                FROM (SELECT *, CASE WHEN _patched AND _kind = 'live' THEN (
                        SELECT jsonb_object_agg(patch._columns[1], patch._patch[2] ORDER BY patch._run) FROM ${ledger} patch
                        WHERE ${patch is seen} AND patch._kind = 'patch' AND ${stands}
                          AND seen._effect >= patch._at AND seen._effect < patch._ends_at AND (seen._run IS NOT NULL OR seen._id < patch._id)
                          AND ${wrong}
                          AND ${lasts}) END AS _right
                      FROM ${previous} seen OFFSET 0) seen
                """)
            .with("row", row)
            .with("wrong", isWrong("seen", "coalesce(seen._run < patch._run, true)"))
            .with(
                "lasts", db.timing().dated() ? "seen._at <= patch._seen_at" : untilAnotherValue()));
  }

  /** Whether an observation has a patch's wrong value, or no value and meets a condition. */
  private String isWrong(String row, String ifSilent) {
    return byName(
        "patch._columns[1]",
        attribute -> {
          Column column = attribute.column();
          String wrong =
              Alias.notDistinct(
                  column,
                  Alias.work(row).comparable(attribute),
                  Alias.comparable(column, "patch._patch[1]::" + column.baseType()));
          String silent = db.ledger().isSilent(attribute, row);
          return silent.equals("false")
              ? wrong
              : "CASE WHEN %s THEN %s ELSE %s END".formatted(silent, ifSilent, wrong);
        });
  }

  private Template untilAnotherValue() {
    return db.sql(
            """
            (coalesce(seen._run < patch._run, true) OR NOT EXISTS (
              SELECT FROM observation later WHERE ${later is seen} AND later._at <= seen._at AND later._run > patch._run AND later._kind = 'live' AND NOT ${wrong}
                AND NOT EXISTS (SELECT FROM observation older WHERE ${older is seen} AND older._at > later._at AND coalesce(older._run < patch._run, true))))
            """)
        .with("wrong", isWrong("later", "true"));
  }
}
