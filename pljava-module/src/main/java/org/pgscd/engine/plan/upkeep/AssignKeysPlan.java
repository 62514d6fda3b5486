package org.pgscd.engine.plan.upkeep;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.schema.TablePlan;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Points facts at the versions that cover them. */
public final class AssignKeysPlan {
  private final DimensionSql terms;
  private final Dimension dimension;

  private AssignKeysPlan(Dimension dimension) {
    this.dimension = dimension;
    terms = new DimensionSql(dimension);
  }

  /** Its arguments are infer and, as quoted SQL, fact, surrogate, occurred_at and key_1 onwards. */
  public static List<Step> of(Dimension dimension) {
    return new AssignKeysPlan(dimension).steps();
  }

  private List<Step> steps() {
    String label = dimension.options().label();
    if (!dimension.has(Service.SURROGATE)) {
      return List.of(
          terms.raiseIf(
              "true",
              SqlState.BAD_OPTION,
              "dimension " + label + " has no surrogate key",
              "'Facts have nothing to point at.'",
              "Add a column for one, and name it in columns => '{\"surrogate\": ...}'."));
    }
    String versions =
        terms.sql(
            """
        (SELECT ${d.key}, ${surrogate} AS _surrogate, ${d.from} AS _from,
                coalesce(${end}, 'infinity') AS _end
         FROM ${dimension} d WHERE ${d.version}) s
        """,
            "surrogate",
            terms.column("d.", Service.SURROGATE),
            "end",
            dimension.history() ? terms.end() : terms.time(null));
    String covers =
        Sql.all(
            factMatches(Alias.S),
            Sql.when(
                dimension.history(), occurred() + " >= s._from AND " + occurred() + " < s._end"));
    return List.of(
        new Step.When(terms.sql("@infer"), placeholders()),
        new Step.Run(
            "Point each fact that is wrong at its version.",
            terms.sql(
                """
                UPDATE @@fact f SET @@surrogate = s._surrogate
                FROM ${versions}
                WHERE ${covers} AND f.@@surrogate IS DISTINCT FROM s._surrogate
                """,
                "versions",
                versions,
                "covers",
                covers),
            "written"),
        new Step.When(
            terms.sql("coalesce(@written::bigint, 0) < (SELECT count(*) FROM @@fact)"),
            new Step.Raise(
                SqlState.WARNING,
                "no version of dimension " + label + " covers some facts",
                terms.offenders(
                    "Facts left as they were",
                    terms.sql(
                        "SELECT ${fact key} FROM @@fact f\nWHERE NOT EXISTS (SELECT FROM ${versions} WHERE ${covers})",
                        "fact key",
                        factKey(),
                        "versions",
                        versions,
                        "covers",
                        covers)),
                "Declare min_valid_from to cover facts older than their key's first version, or pass infer => true for unknown keys.")),
        new Step.Return(terms.sql("SELECT coalesce(@written::bigint, 0) AS written")));
  }

  private String occurred() {
    return terms.sql("@@occurred_at::${time}");
  }

  private String factKeyPart(Attribute part) {
    String column = terms.sql("@@key_" + (dimension.key().indexOf(part) + 1));
    // An extension's operator takes only its own type.
    return column
        + Sql.when(!Alias.operator(part.column(), "=").equals("="), "::" + part.column().baseType())
        + TablePlan.collation(part.column());
  }

  private String factKey() {
    return Sql.list(
        dimension.key().stream()
            .map(part -> factKeyPart(part) + " AS " + Alias.BARE.value(part))
            .toList());
  }

  private String factMatches(Alias other) {
    return Sql.all(
        dimension.key().stream()
            .map(
                part ->
                    other.value(part)
                        + " "
                        + Alias.operator(part.column(), "=")
                        + " "
                        + factKeyPart(part))
            .toList());
  }

  /** A placeholder's mark lies at infinity, so that no observation can pass for a plain append. */
  private List<Step> placeholders() {
    Writer writer = new Writer(terms);
    List<Step> steps = new ArrayList<>();
    steps.add(new Step.Let("Note the time.", "SELECT clock_timestamp() AS run_time"));
    steps.add(
        new Step.Run(
            "Find the keys that were never observed, and their earliest facts.",
            terms.sql(
                """
            CREATE TEMP TABLE _scd_unseen AS
            SELECT s.*, l._version_from AS _old_from
            FROM (SELECT ${key}, ${start} AS _from, min(_at) AS _stated_at
                  FROM (SELECT ${fact key}, ${at} AS _at FROM @@fact f) f
                  WHERE ${fits}${in range}
                  GROUP BY ${key}) s
            LEFT JOIN ${ledger} l ON ${l is s} AND l._kind = 'placeholder'
            WHERE s._from < l._version_from
               OR NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} OFFSET 0)
                  AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} OFFSET 0)
            """,
                "start",
                terms.firstStart("min(_at)"),
                "fact key",
                factKey(),
                "at",
                occurred(),
                // A key that would be cut or rounded to fit is no member.
                "fits",
                Sql.all(
                    dimension.key().stream()
                        .map(
                            part ->
                                Alias.BARE.value(part)
                                    + "::"
                                    + part.column().baseType()
                                    + " "
                                    + Alias.operator(part.column(), "=")
                                    + " "
                                    + Alias.BARE.value(part))
                        .toList()),
                "in range",
                Sql.when(
                    dimension.history(),
                    " AND isfinite(_at) AND _at < "
                        + terms.time(
                            requireNonNullElse(dimension.periods().openEnd(), "infinity"))))));
    if (dimension.history()) {
      steps.add(
          new Step.Run(
              "Start a placeholder earlier if its key now has an earlier fact.",
              terms.sql(
                  """
              WITH marks AS (
                UPDATE ${ledger} l SET _version_from = s._from FROM pg_temp._scd_unseen s
                WHERE ${l is s} AND l._kind = 'placeholder')
              UPDATE ${dimension} d SET ${from} = s._from FROM pg_temp._scd_unseen s
              WHERE ${d is s} AND ${d.from} = s._old_from AND ${d.current}
              """,
                  "from",
                  terms.column("", Service.VALID_FROM))));
    }
    steps.add(
        new Step.Run(
            "Add a placeholder for each new key.",
            writer.insertVersions(
                terms.sql(
                    "SELECT *, NULL::${time} AS _to, 'C' AS _status, 1 AS _number\nFROM pg_temp._scd_unseen WHERE _old_from IS NULL ORDER BY ${key}"),
                dimension.key(),
                dimension.periods().type().sql(),
                false)));
    steps.add(
        new Step.Run(
            "Mark them in the ledger.",
            terms.sql(
                """
            WITH progress AS (
              UPDATE scd._progress SET filled = true WHERE dimension = ${label} AND EXISTS (SELECT FROM pg_temp._scd_unseen))
            INSERT INTO ${ledger} (${key}, _at, _kind, _version_from, _opens)
            SELECT ${key}, 'infinity', 'placeholder', _from, true FROM pg_temp._scd_unseen WHERE _old_from IS NULL
            """)));
    steps.add(new Step.Run("Clean up.", "DROP TABLE pg_temp._scd_unseen"));
    return steps;
  }
}
