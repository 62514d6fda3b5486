package org.pgscd.engine.plan.history;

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
record Inheritance(DimensionSql db, Stages stages) {
  private String donor(Attribute attribute) {
    return "_donor" + db.ledger().number(attribute);
  }

  private Columns.Row fetched(List<Attribute> attributes, String function) {
    return stages.values(
        attributes, each -> function + "(" + Sql.workName(each) + ", " + donor(each) + ") OVER w");
  }

  void inherit(Columns facts) {
    List<Attribute> inheriting = db.dimension().inheriting();
    if (!inheriting.isEmpty()) {
      stages
          .add(
              "inherited",
              """
              -- A value that is not stated is the key's previous one. A deletion states NULL.
              SELECT ${values}, ${facts}, _effect
              FROM (SELECT *, ${donors}
                    FROM (SELECT ${carried}, ${facts}, _effect, (row_number() OVER (${in order}))::int AS _place FROM ${previous}) seen
                    WINDOW w AS (${in order} ROWS UNBOUNDED PRECEDING)) seen
              WINDOW w AS (${in order})
              """)
          .with("values", fetched(inheriting, "lag"))
          .with("facts", Sql.list(facts.names()))
          .with("donors", Sql.list(inheriting, this::lastStating));
    }
  }

  private String lastStating(Attribute attribute) {
    return "_place - max(_place) FILTER (WHERE NOT %s) OVER w AS %s"
        .formatted(db.ledger().isIn(attribute, "_unstated"), donor(attribute));
  }

  /**
   * Fills in the columns that an observation is older than.
   *
   * @param opens whether an observation starts a version, whatever those columns hold
   */
  void fillNewerColumns(Template opens) {
    List<Attribute> newer = db.dimension().addedLater();
    if (!newer.isEmpty()) {
      stages
          .add(
              "stretched",
              """
              -- Number the versions as the older columns give them.
              SELECT *, count(*) FILTER (WHERE _starts) OVER (${by effect}) AS _stretch
              FROM (SELECT *, (row_number() OVER w)::int AS _place, ${starts} AS _starts FROM ${previous} seen WINDOW w AS (${by effect})) seen
              """)
          .with("starts", Sql.any(opens, Sql.any(newer, this::changes)));
      stages
          .add(
              "filled",
              """
              -- A newer column comes from the last observation there that has it, or else from the first.
              SELECT ${values}, _kind, _effect, _skipped
              FROM (SELECT *, ${donors} FROM ${previous}) seen WINDOW w AS (${by effect})
              """)
          .with("values", fetched(newer, "lead"))
          .with("donors", Sql.list(newer, this::nearestHaving));
    }
  }

  private Template nearestHaving(Attribute attribute) {
    String lacks = db.ledger().isIn(attribute, "_lacks");
    return db.sql(
            """
            CASE WHEN ${lacks} THEN coalesce(max(_place) ${has} OVER (${among} ORDER BY _place), min(_place) ${has} OVER (${among}), _place) - _place
                 ELSE 0 END AS ${donor}
            """)
        .with("lacks", lacks)
        .with("has", "FILTER (WHERE _kind = 'live' AND NOT " + lacks + ")")
        .with(
            "among",
            db.text(
                "PARTITION BY ${key}"
                    + Sql.when(!attribute.role().spansVersions(), "${history?, _stretch}")))
        .with("donor", donor(attribute));
  }

  /** Versions that differ only in one added column stay apart when the next is filled in. */
  private String changes(Attribute attribute) {
    return attribute.role() != Role.TRACK
        ? "false"
        : Sql.all(
            "NOT " + db.ledger().isIn(attribute, "_lacks"),
            "NOT " + db.ledger().isIn(attribute, "CAST(lag(_lacks) OVER w AS smallint[])"),
            Alias.BARE.differsFromPrevious(List.of(attribute), "true"));
  }
}
