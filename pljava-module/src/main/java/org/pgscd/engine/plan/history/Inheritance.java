package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * The stages of the {@link Derivation} that give an observation values from another. PostgreSQL's
 * lag cannot skip rows, so each first finds how far away the donor is.
 */
record Inheritance(DimensionSql db) {

  private String donor(Attribute attribute) {
    return "_donor" + db.ledger().number(attribute);
  }

  void inherit(Stages stages) {
    List<Attribute> inheriting = db.dimension().inheriting();
    if (inheriting.isEmpty()) {
      return;
    }
    List<String> donors = new ArrayList<>();
    Columns.Row values = stages.carried();
    for (Attribute attribute : inheriting) {
      String name = Alias.BARE.value(attribute);
      donors.add(
          "_place - max(_place) FILTER (WHERE NOT %s) OVER w AS %s"
              .formatted(db.ledger().isIn(attribute, "_unstated"), donor(attribute)));
      values.set(name, "lag(%s, %s) OVER w".formatted(name, donor(attribute)));
    }
    stages.add(
        "inherited",
        stages
            .sql(
                """
                -- A value that is not stated is the key's previous one. A deletion states NULL.
                SELECT ${values}, ${facts}, _effect
                FROM (SELECT *, ${donors}
                      FROM (SELECT ${carried}, ${facts}, _effect, (row_number() OVER (${in order}))::int AS _place FROM ${previous}) seen
                      WINDOW w AS (${in order} ROWS UNBOUNDED PRECEDING)) seen
                WINDOW w AS (${in order})
                """)
            .with("values", values)
            .with("facts", Sql.list(new Derivation(db).facts().names()))
            .with("donors", Sql.list(donors)));
  }

  /**
   * Fills in the columns that an observation is older than.
   *
   * @param opens whether an observation starts a version, whatever those columns hold
   */
  void fillNewerColumns(Stages stages, Template opens) {
    List<Attribute> newer = db.dimension().addedLater();
    if (newer.isEmpty()) {
      return;
    }
    List<String> donors = new ArrayList<>();
    Columns.Row values = stages.carried();
    for (Attribute attribute : newer) {
      String name = Alias.BARE.value(attribute);
      String lacks = db.ledger().isIn(attribute, "_lacks");
      donors.add(
          db.sql(
                  """
                  CASE WHEN ${lacks} THEN coalesce(max(_place) ${has} OVER (${among} ORDER BY _place), min(_place) ${has} OVER (${among}), _place) - _place
                       ELSE 0 END AS ${donor}
                  """)
              .with("lacks", lacks)
              .with("has", "FILTER (WHERE _kind = 'live' AND NOT " + lacks + ")")
              .when(
                  "among",
                  true,
                  "PARTITION BY ${key}"
                      + Sql.when(
                          db.dimension().history() && !attribute.role().spansVersions(),
                          ", _stretch"))
              .with("donor", donor(attribute))
              .toString());
      values.set(name, "lead(%s, %s) OVER w".formatted(name, donor(attribute)));
    }
    stages.add(
        "stretched",
        stages
            .sql(
                """
                -- Number the versions as the older columns give them.
                SELECT *, count(*) FILTER (WHERE _starts) OVER (${by effect}) AS _stretch
                FROM (SELECT *, (row_number() OVER w)::int AS _place, ${starts} AS _starts FROM ${previous} seen WINDOW w AS (${by effect})) seen
                """)
            .with("starts", Sql.any(opens.toString(), changesInNewerColumn())));
    stages.add(
        "filled",
        stages
            .sql(
                """
                -- A newer column comes from the last observation there that has it, or else from the first.
                SELECT ${values}, _kind, _effect, _skipped
                FROM (SELECT *, ${donors} FROM ${previous}) seen WINDOW w AS (${by effect})
                """)
            .with("values", values)
            .with("donors", Sql.list(donors)));
  }

  /** Versions that differ only in one added column stay apart when the next is filled in. */
  private String changesInNewerColumn() {
    List<String> tests = new ArrayList<>();
    for (Attribute attribute : db.dimension().addedLater()) {
      if (attribute.role() == Role.TRACK) {
        tests.add(
            "NOT %s AND NOT %s AND %s"
                .formatted(
                    db.ledger().isIn(attribute, "_lacks"),
                    db.ledger().isIn(attribute, "CAST(lag(_lacks) OVER w AS smallint[])"),
                    Alias.BARE.differsFromPrevious(List.of(attribute))));
      }
    }
    return Sql.any(tests);
  }
}
