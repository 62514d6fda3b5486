package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The ledger's marks of corrections, which keep a wrong value from coming back. A mark of kind
 * "wrong" has one column's wrong value, for the rows dated from its _stated_at through its _at. The
 * mark of kind "right" with the same run and column has the value that replaces it.
 */
public record Corrections(DimensionSql db) {
  private static final String MICROSECOND = "interval '1 microsecond'";

  /** The marks of some keys, each with its column's _name and both values as text. */
  private WorkTable table() {
    return db.workTable("correction", new Columns());
  }

  private Template sql(String template) {
    return db.sql(template).with("corrections", table()).with("microsecond", MICROSECOND);
  }

  /** An expression that is another for each attribute, chosen by a name. */
  public String byName(String name, String otherwise, Function<Attribute, String> expression) {
    List<String> cases = new ArrayList<>();
    for (Attribute attribute : db.dimension().attributes()) {
      cases.add("WHEN " + Sql.literal(attribute.name()) + " THEN " + expression.apply(attribute));
    }
    return cases.isEmpty()
        ? otherwise
        : "CASE %s %s ELSE %s END".formatted(name, Sql.join(" ", cases), otherwise);
  }

  /** Runs steps if any key of a history has been corrected, once its marks are fetched. */
  public List<Step> ifAny(WorkTable history, Supplier<List<Step>> steps) {
    String marks = "FROM " + history + " WHERE _kind = 'wrong'";
    return List.of(
        db.count(
            "Look for corrected keys.",
            db.sql("SELECT count(*) AS corrections ${marks}").with("marks", marks),
            "corrections"),
        Step.when(
            "@@corrections > 0",
            new Deferred(
                () ->
                    new Steps()
                        .then(fetch(db.text("SELECT DISTINCT ${key} ") + " " + marks))
                        .then(steps.get()))));
  }

  /** Fetches the marks of the keys that a query gives. */
  public Step fetch(String keys) {
    return db.fill(
        "Fetch the corrections of those keys.",
        table(),
        db.sql(
                """
                SELECT l.*, l._columns[1] AS _name, ${wrong} AS _wrong, r._right
                FROM (${keys}) s,
                     LATERAL (SELECT ctid AS _entry, * FROM ${ledger} l WHERE ${l is s} AND _kind = 'wrong' ${one key at a time}) l,
                     LATERAL (SELECT ${right} AS _right FROM ${ledger} r
                              WHERE ${r is s} AND r._at = 'infinity' AND r._kind = 'right' AND r._run = l._run AND r._columns = l._columns
                              ${one key at a time}) r
                """)
            .with("keys", keys)
            .with(
                "wrong",
                byName(
                    "l._columns[1]",
                    "NULL::text",
                    attribute -> Alias.L.value(attribute) + "::text"))
            .with(
                "right",
                byName(
                    "r._columns[1]",
                    "NULL::text",
                    attribute -> Alias.work("r").value(attribute) + "::text"))
            .with("r is s", db.sameKey("r", "s")));
  }

  /** Whether a row s with a stated time lies in the reach of a mark of some run. */
  public String reaches(String run) {
    return sql("EXISTS (SELECT FROM ${corrections} l WHERE ${l is s} AND l._run = ${run} AND s._stated_at BETWEEN l._stated_at AND l._at)")
        .with("run", db.text(run))
        .toString();
  }

  /**
   * Gives the right values to those rows s of a table that meet a condition.
   *
   * @param time the column with the time that their source gave them
   */
  public Step apply(WorkTable rows, String time, String condition) {
    LedgerSql ledger = db.ledger();
    Function<Attribute, String> isWrong =
        attribute ->
            Sql.any(
                Sql.when(
                    rows.columns().names().contains("_lacks"), ledger.isIn(attribute, "s._lacks")),
                !db.dimension().inherits()
                    ? Alias.S.same(Alias.L, List.of(attribute))
                    : "CASE WHEN %s THEN l._unstated IS NOT NULL AND s.%s = l._stated_at ELSE %s END"
                        .formatted(
                            ledger.isIn(attribute, "s._unstated"),
                            time,
                            Alias.S.same(Alias.L, List.of(attribute))));
    return replace(
        "Put right the values that were corrected.",
        rows,
        time,
        Sql.all(condition, byName("l._name", "false", isWrong)),
        "l._right",
        "false");
  }

  /** Gives the new observations of a history the values that they had before a run's correction. */
  public Step revert(WorkTable history, String run) {
    Function<Attribute, String> isRight =
        attribute ->
            Alias.notDistinct(
                attribute.column(),
                Alias.S.comparable(attribute),
                Alias.comparable(attribute.column(), "l._right::" + attribute.column().baseType()));
    return replace(
        "Put back the values that it replaced.",
        history,
        "_stated_at",
        Sql.all(
            db.text("s._origin = 'arrived' AND l._run = " + run),
            byName("l._name", "false", isRight)),
        "l._wrong",
        "l._unstated IS NOT NULL AND s._stated_at = l._stated_at");
  }

  private Step replace(
      String comment,
      WorkTable rows,
      String time,
      String condition,
      String value,
      String unstated) {
    LedgerSql ledger = db.ledger();
    Function<Attribute, String> replaced =
        attribute -> "r._values ? " + Sql.literal(attribute.name());
    List<String> assignments = new ArrayList<>(List.of("_kind = s._kind"));
    for (Attribute attribute : db.dimension().attributes()) {
      assignments.add(
          "%s = CASE WHEN %s THEN (r._values ->> %s)::%s ELSE %s END"
              .formatted(
                  Alias.BARE.value(attribute),
                  replaced.apply(attribute),
                  Sql.literal(attribute.name()),
                  attribute.column().baseType(),
                  Alias.S.value(attribute)));
    }
    if (db.dimension().inherits()) {
      assignments.add(
          "_unstated = "
              + ledger.setOf(
                  db.dimension().inheriting(),
                  attribute ->
                      "(CASE WHEN %s THEN %s = ANY (r._unstated_names) ELSE %s END)"
                          .formatted(
                              replaced.apply(attribute),
                              Sql.literal(attribute.name()),
                              ledger.isIn(attribute, "s._unstated"))));
    }
    if (rows.columns().names().contains("_lacks")) {
      assignments.add(
          "_lacks = "
              + ledger.setOf(
                  db.dimension().addedLater(),
                  attribute ->
                      ledger.isIn(attribute, "s._lacks")
                          + " AND NOT "
                          + replaced.apply(attribute)));
    }
    return db.run(
        comment,
        sql("""
            WITH replaced AS MATERIALIZED (
              SELECT s.ctid AS _row, jsonb_object_agg(l._name, ${value} ORDER BY l._run) AS _values,
                     array_agg(l._name) FILTER (WHERE ${unstated}) AS _unstated_names
              FROM ${rows} s JOIN ${corrections} l ON ${l is s} AND s.${stated} BETWEEN l._stated_at AND l._at
              WHERE s._kind ${is live} AND ${condition}
              GROUP BY 1)
            UPDATE ${rows} s SET ${assignments}
            FROM replaced r WHERE s.ctid = r._row
            """)
            .with("value", value)
            .with("unstated", unstated)
            .with("rows", rows)
            .with("stated", time)
            .with("condition", condition)
            .with("assignments", Sql.list(assignments)));
  }

  /**
   * Where rows have no time of their own, a correction lasts until the source states another value.
   */
  public Step endWhereSourceMovedOn(WorkTable batch) {
    Function<Attribute, String> differs =
        attribute ->
            "NOT (" + db.ledger().sameWhereStated(Alias.S, Alias.L, List.of(attribute)) + ")";
    return db.run(
        "End the corrections of values that the source no longer has.",
        sql("""
            UPDATE ${ledger} SET _at = ${run_at} - ${microsecond}
            WHERE NOT @backfill AND ctid = ANY (ARRAY(
              SELECT l._entry FROM ${corrections} l JOIN ${batch} s ON ${l is s}
              WHERE l._at = 'infinity' AND s._kind = 'live' AND s._problem IS NULL
              GROUP BY l._entry HAVING bool_and(${differs})))
            """)
            .with("batch", batch)
            .with("differs", byName("l._name", "false", differs)));
  }

  /** For the undo of such a run: they go on, up to the key's next observation. */
  public Step resume(WorkTable history) {
    return db.run(
        "Let the corrections that the run ended go on.",
        sql("""
            UPDATE ${ledger} l
            SET _at = coalesce((SELECT min(s._at) FROM ${history} s
                                WHERE ${l is s} AND s._kind ${is live} AND s._withdrawn IS NULL AND s._at > l._at) - ${microsecond}, 'infinity')
            WHERE ctid = ANY (ARRAY(SELECT _entry FROM ${corrections} WHERE ${end} = ${run}))
            """)
            .with("history", history)
            .with("end", db.periods().slot("_at + " + MICROSECOND))
            .with("run", db.periods().slot(db.term("run_at"))));
  }

  /** Drops the marks of a run, here and in the ledger. */
  public Step drop(String run) {
    return db.run(
        "Drop the correction's marks.",
        sql("""
            WITH dropped AS (DELETE FROM ${corrections} WHERE _run = ${run} RETURNING ${key})
            DELETE FROM ${ledger} WHERE ctid = ANY (ARRAY(
              SELECT l.ctid FROM (SELECT DISTINCT * FROM dropped) s,
                   LATERAL (SELECT ctid FROM ${ledger} l WHERE ${l is s} AND _kind IN ('wrong', 'right') AND _run = ${run} ${one key at a time}) l))
            """)
            .with("run", db.text(run)));
  }

  /** A query for the keys in which a later run has corrected a column of some run again. */
  public Template correctedAgain(String run) {
    return sql("SELECT DISTINCT ${s.key} FROM ${corrections} s JOIN ${corrections} l ON ${l is s} AND l._name = s._name AND l._run > s._run AND l._stated_at <= s._at AND s._stated_at <= l._at WHERE s._run = ${run}")
        .with("run", db.text(run));
  }
}
