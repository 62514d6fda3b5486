package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Finds the batch's bad rows and refuses or rejects them, and refuses a mass deletion. */
record Guards(DimensionSql terms, SourceRows intake) {

  List<Step> badRows() {
    Options options = terms.options();
    List<Step> steps = new ArrayList<>();
    steps.add(new Step.When(terms.sql("@keys_repeat"), ties()));
    if (options.refusesStaleTimes()) {
      steps.add(staleTimes());
    }
    steps.add(
        new Step.Let(
            "Count the bad rows.", "SELECT count(_problem) AS rejected FROM pg_temp._scd_batch"));
    steps.add(new Step.When(terms.sql("@rejected::bigint > 0"), verdicts()));
    return steps;
  }

  private List<Step> verdicts() {
    List<Step> steps = new ArrayList<>();
    for (Attribute attribute : intake.tight()) {
      steps.add(
          new Step.Raise(
              SqlState.BAD_TYPE,
              "column \""
                  + attribute.name()
                  + "\" of dimension "
                  + terms.options().label()
                  + " is too narrow for the source's values",
              terms.offenders(
                  "Rows",
                  "SELECT * FROM pg_temp._scd_batch WHERE _problem = "
                      + SourceRows.misfit(attribute)),
              "Run ALTER TABLE "
                  + terms.term("dimension")
                  + " ALTER "
                  + Sql.name(attribute.name())
                  + " TYPE "
                  + attribute.carried().sourceType()
                  + ", or cast the values in a staging view."));
    }
    if (intake.rejects()) {
      steps.add(
          new Step.When(
              terms.sql("NOT @dry_run"),
              new Step.Run(
                  "Set the bad rows aside.",
                  terms.sql(
                      """
              INSERT INTO scd.reject (run_id, dimension, reason, source_row)
              SELECT @run_id, ${label}, _problem, _source_row FROM pg_temp._scd_batch WHERE _problem IS NOT NULL
              """))));
    } else {
      for (BadRow kind : BadRow.values()) {
        if (kind.arisesWith(terms.options())) {
          steps.add(kind.refusal(terms));
        }
      }
    }
    return steps;
  }

  private Step ties() {
    Feed feed = intake.feed();
    List<String> values = new ArrayList<>(List.of("_kind"));
    for (Attribute attribute : terms.dimension().attributes()) {
      String value = Alias.BARE.comparable(attribute);
      if (attribute.role() != Role.IGNORE) {
        values.add(
            feed.deleted() == null ? value : "CASE WHEN _kind = 'live' THEN " + value + " END");
      }
    }
    String tied =
        terms.sql(
            """
            SELECT * FROM (
              SELECT *, bool_or(_tied AND _leads${or deletion}) OVER (PARTITION BY _key, _at) AS _decides
              FROM (SELECT *, max(_variant) OVER (PARTITION BY ${rivals}, _loaded_at) > 1 AS _tied,
                           rank() OVER (PARTITION BY ${rivals} ORDER BY _loaded_at DESC NULLS LAST) = 1 AS _leads
                    FROM (SELECT ctid AS _row, ${key}, _key, _at, _loaded_at, _kind,
                                 dense_rank() OVER (PARTITION BY ${rivals}, _loaded_at
                                                    ORDER BY ${values}) AS _variant
                          FROM pg_temp._scd_batch
                          WHERE _problem IS NULL
                            AND (_key, _at) IN (SELECT _key, _at FROM pg_temp._scd_batch GROUP BY _key, _at HAVING count(*) > 1)) s) s) s
            WHERE _tied AND _decides
            """,
            "rivals",
            "_key, _at" + Sql.when(feed.softDelete() != Feed.SoftDelete.NEVER, ", _kind"),
            "or deletion",
            Sql.when(feed.softDelete() == Feed.SoftDelete.AT_LOADED_AT, " OR _kind = 'deleted'"),
            "values",
            Sql.list(values));
    if (terms.options().pickTies()) {
      return new Step.Raise(
          SqlState.WARNING,
          "picked among tied rows for dimension " + terms.options().label(),
          terms.offenders("Tied rows", tied),
          "Name a loaded_at column that orders them.");
    }
    return new Step.Run(
        "Mark ties: rows with equal key, time and loaded_at that differ.",
        terms.sql(
            """
            UPDATE pg_temp._scd_batch b SET _problem = ${problem}
            FROM (
              ${tied}) tie
            WHERE b.ctid = tie._row
            """,
            "problem",
            BadRow.TIE.literal(),
            "tied",
            tied));
  }

  private Step staleTimes() {
    List<String> unchanged = new ArrayList<>();
    for (Attribute attribute : terms.dimension().withRole(Role.TRACK)) {
      String same = Alias.S.same(Alias.D, List.of(attribute));
      unchanged.add(
          !attribute.carried().late()
              ? same
              : terms.sql(
                  """
          (${same} OR num_nulls(${value}) = 1
            AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND ${name} = ANY (l._columns) AND l._at >= ${d.from}))
          """,
                  "same",
                  same,
                  "value",
                  Alias.D.value(attribute),
                  "name",
                  Sql.literal(attribute.name())));
    }
    return new Step.Run(
        "Mark stale times: a key's newest row has new values, but is no later than its last observation.",
        terms.sql(
            """
            UPDATE pg_temp._scd_batch b SET _problem = ${problem}
            FROM (SELECT DISTINCT ON (_key) * FROM pg_temp._scd_batch WHERE _route = 'general'
                  ORDER BY _key, _at DESC NULLS LAST, ${winner first}) s
            WHERE b._key = s._key AND b._at = s._at AND b._kind = 'live' AND s._kind = 'live' AND s._problem IS NULL
              AND EXISTS (
                SELECT FROM ${dimension} d
                WHERE ${d is s} AND ${d.current}
                  AND NOT (${unchanged})
                  AND (s._at <= ${d.from}
                       OR EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at >= s._at AND l._kind ${is observation}))
                  AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'placeholder')
                OFFSET 0)
            """,
            "problem",
            BadRow.STALE.literal(),
            "winner first",
            intake.winnerFirst(),
            "unchanged",
            Sql.all(unchanged)));
  }

  Step massDeletion() {
    Options options = terms.options();
    String absent =
        terms.offenders(
            "Keys that would end", "SELECT * FROM pg_temp._scd_batch WHERE _kind = 'absent'");
    String hint = "Check that the extract is complete. If it is, pass force => true";
    return new Step.When(
        terms.sql("@absent::bigint > 0 AND NOT @force"),
        new Step.When(
            terms.sql("@rows_read::bigint = 0"),
            new Step.Raise(
                SqlState.WRONG_STATE,
                "source " + options.source() + " of dimension " + options.label() + " is empty",
                absent,
                hint + ".")),
        new Step.When(
            // A type 1 table cannot say which of its keys an older extract should have held.
            terms.sql(
                """
                @absent::bigint > 10${not backfill} AND (
                  SELECT count(*) * ${percent} < @absent::bigint * 100
                  FROM (SELECT FROM ${dimension} d WHERE ${standing} LIMIT ${enough}) open)
                """,
                "not backfill",
                Sql.when(!options.history(), terms.sql(" AND NOT @backfill")),
                "percent",
                options.maxDeletePercent().toPlainString(),
                "enough",
                options.maxDeletePercent().signum() == 0
                    ? "0"
                    : terms.sql(
                        "ceil(@absent::numeric * 100 / ${percent})",
                        "percent",
                        options.maxDeletePercent().toPlainString()),
                "standing",
                new Batch(terms, intake).standing()),
            new Step.Raise(
                SqlState.WRONG_STATE,
                "more than "
                    + options.maxDeletePercent().toPlainString()
                    + " percent of the keys of dimension "
                    + options.label()
                    + " are missing from its source",
                absent,
                hint + ", or raise max_delete_percent.")));
  }
}
