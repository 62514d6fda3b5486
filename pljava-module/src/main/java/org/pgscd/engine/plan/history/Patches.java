package org.pgscd.engine.plan.history;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Corrections. A mark of kind patch has one column's wrong value and its right one, as text. It
 * covers the observations that take effect from its _at up to its _ends_at, and its _seen_at is the
 * time of the key's last observation when it was made.
 */
record Patches(DimensionSql db, Stages stages) {
  void apply(Columns facts) {
    Dimension dimension = db.dimension();
    if (dimension.attributes().isEmpty()) {
      return;
    }
    Columns.Row row =
        new Columns(dimension.carried())
            .add(facts)
            .unchanged()
            .setIfThere("_unstated", unpatched(dimension.inheriting(), "_unstated"))
            .setIfThere("_lacks", unpatched(dimension.addedLater(), "_lacks"))
            .setEach(dimension.attributes(), Patches::corrected);
    // A row that was adopted after a correction already shows what its owner wants.
    stages
        .add(
            "corrected",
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
        .with("lasts", db.reading().dated() ? "seen._at <= patch._seen_at" : untilAnotherValue());
  }

  private static String corrected(Attribute attribute) {
    return "CASE WHEN _right ? %1$s THEN (_right ->> %1$s)::%2$s ELSE %3$s END"
        .formatted(Sql.literal(attribute.name()), attribute.type(), Sql.workName(attribute));
  }

  private String unpatched(List<Attribute> attributes, String set) {
    String test = "%s AND (_right ? %s) IS NOT TRUE";
    return db.ledger()
        .setOf(
            attributes,
            each -> test.formatted(db.ledger().isIn(each, set), Sql.literal(each.name())));
  }

  /** Whether an observation has a patch's wrong value, or no value and meets a condition. */
  private String isWrong(String row, String ifSilent) {
    return db.byName(
        "patch._columns[1]",
        each -> {
          String value = Alias.comparable(each.column(), "patch._patch[1]::" + each.type());
          String wrong = Alias.notDistinct(each.column(), Alias.named(row).comparable(each), value);
          String silent = db.ledger().isSilent(each, row);
          return silent.equals("false") ? wrong : Sql.either(silent, ifSilent, wrong);
        });
  }

  private Template untilAnotherValue() {
    return db.sql(
            """
            (coalesce(seen._run < patch._run, true) OR NOT EXISTS (
              SELECT FROM observation later WHERE ${later is seen} AND later._at <= seen._at AND later._run > patch._run AND later._kind = 'live' AND NOT ${wrong}
                AND NOT EXISTS (SELECT FROM observation older WHERE ${older is seen} AND older._at > later._at AND coalesce(older._run < patch._run, older._id < patch._id))))
            """)
        .with("wrong", isWrong("later", "true"));
  }
}
