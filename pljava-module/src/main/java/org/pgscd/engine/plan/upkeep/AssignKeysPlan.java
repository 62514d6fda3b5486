package org.pgscd.engine.plan.upkeep;

import java.util.List;
import java.util.function.BiFunction;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Points facts at the versions that cover them. Its arguments are infer, only_infer and, as quoted
 * SQL, fact, surrogate, occurred_at and key_1 onwards.
 */
public record AssignKeysPlan(DimensionSql db) {
  private static final int FEW_FACTS = 10_000;
  private static final int FEW_VERSIONS = 16;

  public List<Step> steps() {
    Dimension dimension = db.dimension();
    if (!dimension.has(Service.SURROGATE)) {
      return List.of(
          db.raiseIf(
              "true",
              SqlState.BAD_OPTION,
              db.named() + " has no surrogate key",
              "'Facts have nothing to point at.'",
              "Add a column for one, and name it in columns => '{\"surrogate\": ...}'."));
    }
    FactSql facts = new FactSql(db);
    UnknownMember unknown = dimension.declaration().unknown();
    return new Steps()
        .then(db.location().enter())
        .then(facts.checkColocated())
        .then(db.count("Count the facts.", db.sql("SELECT count(*) AS facts FROM @@fact"), "facts"))
        .then(
            db.let(
                "On old statistics a nested loop can be quadratic, so allow it only for a few.",
                "SELECT set_config('enable_nestloop', (@@facts <= "
                    + FEW_FACTS
                    + ")::text, true) AS nestloop"))
        .then(Step.when("@infer", new Deferred(new Placeholders(db, facts)::steps)))
        .then(Step.when("@only_infer", db.location().leave("SELECT 0 AS written")))
        .then(db.let("Count the facts that are written.", "SELECT 0 AS keyed"))
        .then(
            db.count(
                "Look for a key with many versions, unless the facts are too few for that to pay.",
                db.sql(
                        "SELECT count(*) AS long FROM (SELECT FROM ${dimension} WHERE @@facts > ${few} GROUP BY ${key} HAVING count(*) > ${versions} LIMIT 1) d")
                    .with("few", FEW_FACTS)
                    .with("versions", FEW_VERSIONS),
                "long"))
        .then(Step.when("@@facts > " + FEW_FACTS + " AND @@long = 0", byRangeJoin(facts)))
        .then(Step.when("@@facts <= " + FEW_FACTS + " OR @@long > 0", byBisection(facts)))
        .then(
            Step.when(
                unknown == null ? "@@keyed < @@facts" : "true",
                new Deferred(() -> warnings(facts))))
        .then(db.location().leave(db.text("SELECT @@keyed AS written")));
  }

  /** A short cut: it costs facts times a key's versions, but each of those costs little. */
  private List<Step> byRangeJoin(FactSql facts) {
    String covers =
        Sql.all(
            facts.matches(Alias.D),
            db.term("d.version"),
            Sql.when(
                db.dimension().history(),
                db.sql("${at} >= ${d.from} AND ${at} < coalesce(${d.end}, 'infinity')")
                    .with("at", facts.time())
                    .toString()));
    return new Steps()
        .then(
            db.run(
                "Point each fact that is wrong at its version.",
                db.sql(
                        "UPDATE @@fact f SET @@surrogate = ${wanted}\nFROM ${dimension} d WHERE ${covers} AND f.@@surrogate IS DISTINCT FROM ${wanted}")
                    .with("wanted", db.column("d.", Service.SURROGATE))
                    .with("covers", covers),
                "keyed"))
        .then(toUnknownMember(covers));
  }

  private List<Step> byBisection(FactSql facts) {
    UnknownMember unknown = db.dimension().declaration().unknown();
    return new Steps()
        .then(
            db.run(
                "Point each fact that is wrong at its version. A key's versions are searched by bisection.",
                db.sql(
                        """
                UPDATE @@fact f SET @@surrogate = ${wanted}
                FROM (
                  ${lines}) s
                WHERE ${matches} AND f.@@surrogate IS DISTINCT FROM coalesce(${wanted}, f.@@surrogate)
                """)
                    .with(
                        "wanted",
                        unknown == null
                            ? covering(facts)
                            : "coalesce(" + covering(facts) + ", " + surrogate(unknown) + ")")
                    .with("lines", lines(facts))
                    .with("matches", facts.matches(Alias.S)),
                "keyed"))
        .then(toUnknownMember(Sql.all(facts.matches(Alias.D), db.term("d.version"))));
  }

  /** For the facts f with no row d that meets a condition. */
  private List<Step> toUnknownMember(String condition) {
    UnknownMember unknown = db.dimension().declaration().unknown();
    if (unknown == null) {
      return List.of();
    }
    return List.of(
        db.run(
            "Give the unknown member to the other facts.",
            db.sql(
                    """
                UPDATE @@fact f SET @@surrogate = ${unknown}
                WHERE f.@@surrogate IS DISTINCT FROM ${unknown} AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${condition})
                """)
                .with("unknown", surrogate(unknown))
                .with("condition", condition),
            "keyed"));
  }

  private String surrogateType() {
    return db.dimension().column(Service.SURROGATE).baseType();
  }

  private String surrogate(UnknownMember unknown) {
    return Sql.literal(unknown.surrogate()) + "::" + surrogateType();
  }

  /** An array finds an element at once only if all are of one width. A jsonb array always does. */
  private boolean inArrays() {
    return db.dimension().column(Service.SURROGATE).width() > 0;
  }

  /** For each key that facts have, the starts, ends and surrogates of its versions in order. */
  private Template lines(FactSql facts) {
    return db.sql(
            """
            SELECT ${key}, array_agg(_from) AS _starts, array_agg(_end) AS _ends, ${gather}(_surrogate) AS _surrogates
            FROM (SELECT ${d.key}, ${d.from} AS _from, coalesce(${end}, 'infinity') AS _end, ${surrogate} AS _surrogate
                  FROM ${dimension} d WHERE ${d.version} AND EXISTS (SELECT FROM @@fact f WHERE ${matches})
                  ORDER BY ${d.order}, ${d.from}) v
            GROUP BY ${key}
            """)
        .with("gather", inArrays() ? "array_agg" : "jsonb_agg")
        .with("end", db.dimension().history() ? db.term("d.end") : db.periods().time(null))
        .with("surrogate", db.column("d.", Service.SURROGATE))
        .with("matches", facts.matches(Alias.D))
        .with("d.order", Alias.D.values(db.dimension().key()));
  }

  /** The surrogate of the version in line s that covers fact f, if one does. */
  private String covering(FactSql facts) {
    String position =
        db.dimension().history() ? "width_bucket(" + facts.time() + ", s._starts)" : "1";
    String surrogate =
        inArrays()
            ? "s._surrogates[" + position + "]"
            : "(s._surrogates ->> (" + position + " - 1))::" + surrogateType();
    return db.dimension().history()
        ? "CASE WHEN " + facts.time() + " < s._ends[" + position + "] THEN " + surrogate + " END"
        : surrogate;
  }

  private List<Step> warnings(FactSql facts) {
    Dimension dimension = db.dimension();
    boolean hasUnknown = dimension.declaration().unknown() != null;
    WorkTable uncovered =
        db.workTable("uncovered", db.columns(dimension.key()).add("_cause", "text"));
    String counted = hasUnknown ? "Facts given the unknown member" : "Facts left as they were";
    BiFunction<String, List<String>, Step> warning =
        (cause, words) ->
            db.offenders(
                SqlState.WARNING,
                words.get(0),
                counted,
                "SELECT * FROM " + uncovered + " WHERE _cause = '" + cause + "'",
                words.get(1));
    Steps steps =
        new Steps()
            .then(
                db.fill(
                    "Find why no version covers some facts.",
                    uncovered,
                    db.sql(
                            """
                        SELECT ${fact key},
                               CASE WHEN EXISTS (SELECT FROM ${dimension} d WHERE ${surrogate} = f.@@surrogate AND ${d.member} AND (${own row}) IS NOT TRUE) THEN 'elsewhere'
                                    WHEN ${no key} THEN NULL
                                    WHEN s._starts IS NULL THEN 'unknown'
                                    WHEN ${time} < s._starts[1] THEN 'early' ELSE 'gap' END AS _cause
                        FROM @@fact f LEFT JOIN (
                          ${lines}) s ON ${matches}
                        WHERE ${covering} IS NULL
                        """)
                        .with("fact key", facts.key())
                        .with("surrogate", db.column("d.", Service.SURROGATE))
                        .with("own row", facts.matches(Alias.D))
                        .with("no key", facts.hasNoKey())
                        .with("time", facts.time())
                        .with("lines", lines(facts))
                        .with("matches", facts.matches(Alias.S))
                        .with("covering", covering(facts))));
    if (!hasUnknown) {
      steps.then(
          warning.apply(
              "elsewhere",
              List.of(
                  "some facts still point at another key's row of " + db.named(),
                  "No version of their own key covers them. Set their surrogate keys to NULL, or declare an unknown_member.")));
    }
    steps.then(
        warning.apply(
            "unknown",
            List.of(
                db.named() + " has no version of some facts' keys",
                "Merge those keys, or pass infer => true to give each an inferred member.")));
    if (dimension.history()) {
      steps.then(
          warning.apply(
              "early",
              List.of(
                  "some facts are older than their key's first version in " + db.named(),
                  "Declare min_valid_from to cover them.")));
      steps.then(
          warning.apply(
              "gap",
              List.of(
                  "some facts have no time, or one when their key had ended in " + db.named(),
                  "Check the facts' times, and the deletions of those keys.")));
    }
    return steps;
  }
}
