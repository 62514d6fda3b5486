package org.pgscd.engine.plan.merge;

import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.source.BadRow;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Refuses or rejects a run's bad rows, and warns of its corrections. */
record Guards(DimensionSql db, SourceRows source) {
  /** Leaves only good rows in the news. */
  Step ofNews() {
    Step count =
        db.count(
            "Count the bad rows, the endings and the corrections.",
            """
            SELECT count(_problem) AS @=bad, count(*) FILTER (WHERE _ends) AS @=ending, count(*) FILTER (WHERE _ends AND _kind <> 'deleted') AS @=missing,
                   count(*) FILTER (WHERE _corrects) AS @=corrected FROM ${news}
            """);
    boolean rejects = db.options().limits().rejects();
    return Step.of(
        count,
        Step.rare(
            "refusing or rejecting bad rows.",
            "@@bad > 0",
            () ->
                Step.of(
                    Step.of(source.tight().stream().map(this::refuseMisfits).toList()),
                    rejects ? Step.of(reject(), dropRejected(), count) : refuse())),
        Step.aside("the warning of corrections.", "@@corrected > 0", this::warnOfCorrections));
  }

  private Step warnOfCorrections() {
    return db.offenders(
        SqlState.WARNING,
        "replaced stored values in the history of " + db.named(),
        "Observations replaced",
        "SELECT * FROM ${news} WHERE _corrects",
        "These rows have the key and time of stored ones. If they are changes and not corrections, give them a later time.");
  }

  private Step refuseMisfits(Attribute column) {
    return db.offenders(
            SqlState.BAD_TYPE,
            "column \"%s\" of %s is too narrow for the source's values"
                .formatted(column.name(), db.named()),
            "Rows",
            "SELECT * FROM ${news} WHERE _problem = ${problem}",
            "Run ALTER TABLE %s ALTER %s TYPE %s, or cast the values in a staging view."
                .formatted(
                    db.term("whole dimension"),
                    Sql.name(column.name()),
                    column.carried().sourceType()))
        .with("problem", SourceRows.misfit(column));
  }

  private Step refuse() {
    return Step.of(
        Stream.of(BadRow.values())
            .filter(kind -> kind.arisesIn(db))
            .map(kind -> kind.refusal(db))
            .toList());
  }

  private Step reject() {
    String bad = db.text("SELECT _problem, _source_row FROM ${news} WHERE _problem IS NOT NULL");
    return db.let(
            "Set the bad rows aside.",
            """
            WITH bad AS (
              SELECT * FROM (${bad}) s
              ${marks?WHERE NOT EXISTS (SELECT FROM scd.reject WHERE dimension = ${label} AND source_row = _source_row)}),
            kept AS (INSERT INTO scd._reject SELECT @run, ${label}, _problem, _source_row FROM bad WHERE NOT @dry_run)
            SELECT count(*) AS @=rejected FROM bad
            """)
        .with("bad", db.location().rows(bad, new Columns("_problem text", "_source_row jsonb")))
        .with("marks", source.table().mark() != null);
  }

  /** A source that is read whole says nothing of a key that has a bad row. */
  private Step dropRejected() {
    return db.joiningByHash(
        db.run(
                "Go on without them.",
                """
                DELETE FROM ${news} WHERE ctid = ANY (ARRAY(SELECT ctid FROM ${news} WHERE _problem IS NOT NULL
                  ${whole?UNION SELECT news.ctid FROM ${news} news JOIN ${news} bad ON ${news is bad} AND bad._problem IS NOT NULL}))
                """)
            .with("whole", db.reading().findsMissing()));
  }
}
