package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** The batch's rows that share their key and their time or position. */
public record Duplicates(DimensionSql db, Batch batch) {

  private WorkTable rivals() {
    return db.workTable("rival", new Columns());
  }

  private Template sql(String template) {
    boolean landed = db.options().reading().landed();
    return db.sql(template)
        .with("batch", batch.table())
        .with("rivals", rivals())
        .with("identity", Sql.list(batch.competingBy()))
        .with(
            "contest",
            Sql.list(
                db.term("key"),
                Sql.list(batch.competingBy()),
                Sql.when(batch.pairsDeletions() || landed, "_kind")))
        .with(
            "load", batch.rows().table().loadedAt() == null || landed ? "NULL::int" : "_loaded_at");
  }

  /** Marks ties as bad rows, or warns of them, and leaves one row of each contest. */
  public List<Step> settle() {
    String crowds =
        "SELECT ${key}, ${identity} FROM ${batch} WHERE _problem IS NULL AND _kind IN ('live', 'deleted') GROUP BY ${key}, ${identity} HAVING count(*) > 1";
    return List.of(
        db.count(
            "Look for rows that share their key and time.",
            sql("SELECT count(*) AS crowds FROM (" + crowds + ") crowd"),
            "crowds"),
        Step.when(
            "@@crowds > 0",
            new Deferred(
                () ->
                    db.joiningByHash(
                        new Steps()
                            .then(
                                db.fill(
                                    "Gather them.",
                                    rivals(),
                                    sql("SELECT source.*, source.ctid AS _row FROM ${batch} source JOIN ("
                                            + crowds
                                            + ") crowd ON ${together} WHERE _problem IS NULL")
                                        .with("together", batch.compete("crowd", "source"))))
                            .then(
                                db.timing().sequenced()
                                    ? judge(
                                        tied("_decides"),
                                        BadRow.POSITION_TIE,
                                        "Tied rows",
                                        "Add a column to sequence that orders them.")
                                    : judge(
                                        tied("_decides"),
                                        BadRow.TIE,
                                        "Tied rows",
                                        "Name a loaded_at column that orders them."))
                            .then(batch.pairsDeletions() ? List.of(judgePairs()) : List.of())
                            .then(dropLosers())
                            .then(batch.pairsDeletions() ? List.of(notePairs()) : List.of())))));
  }

  /** A query for the _row of each tied row. */
  private Step judge(Template tied, BadRow tie, String counted, String hint) {
    return db.options().limits().pickTies()
        ? db.offenders(
            SqlState.WARNING, "picked among tied rows for " + db.named(), counted, tied, hint)
        : db.run(
            "Mark ties: rows that nothing orders, and that differ.",
            sql("UPDATE ${batch} SET _problem = ${problem} WHERE ctid = ANY (ARRAY(SELECT _row FROM (\n  ${tied}) tie))")
                .with("problem", tie.literal())
                .with("tied", tied));
  }

  /** A tie among earlier loads is of no account, unless those can still shape a version. */
  private boolean dropsEarlierTies() {
    return !keepsEachLoad() || !(db.timing().turns() || db.dimension().inherits());
  }

  private boolean keepsEachLoad() {
    return db.ledger().ordered() && !db.timing().sequenced();
  }

  private Template tied(String condition) {
    List<String> values =
        new ArrayList<>(
            List.of(
                "_kind",
                "_at",
                Sql.when(db.timing().timedDeletions(), "_ends_at"),
                Sql.when(db.dimension().inherits(), "_unstated")));
    for (Attribute attribute : db.dimension().outsideIgnore()) {
      values.add("CASE WHEN _kind = 'live' THEN " + Alias.BARE.comparable(attribute) + " END");
    }
    return sql("""
            SELECT * FROM (
              SELECT *, bool_or(_tied AND ${decides}) OVER (PARTITION BY ${key}, ${identity}) AS _decides
              FROM (SELECT *, max(_variant) OVER (PARTITION BY ${contest}, _load) > 1 AS _tied, rank() OVER (PARTITION BY ${contest} ORDER BY _load DESC NULLS LAST) = 1 AS _leads
                    FROM (SELECT _row, ${key}, ${identity}, _kind, ${load} AS _load, dense_rank() OVER (PARTITION BY ${contest}, ${load} ORDER BY ${values}) AS _variant
                          FROM ${rivals}) rival) rival) rival
            WHERE _tied AND ${condition}
            """)
        .with("condition", condition)
        .with("decides", dropsEarlierTies() ? "_leads" : "true")
        .with("values", Sql.list(values));
  }

  /** Among tied rows the pick is arbitrary, but the same every time. */
  private Step dropLosers() {
    return db.run(
        "Of equal rows keep one, and of rows that compete the last loaded.",
        sql("""
            DELETE FROM ${batch} WHERE ctid = ANY (ARRAY(
              SELECT _row FROM (
                SELECT _row, row_number() OVER (PARTITION BY ${contest}${each load} ORDER BY ${load} DESC NULLS LAST, _kind, ROW(${values})::text COLLATE "C") AS _rank
                FROM ${rivals} WHERE _row IN (SELECT ctid FROM ${batch} WHERE _problem IS NULL)) rival
              WHERE _rank > 1${earlier ties}))
            """)
            .with(
                "earlier ties",
                keepsEachLoad() && dropsEarlierTies()
                    ? sql("\n  UNION SELECT _row FROM (\n  ${tied}) tie")
                        .with("tied", tied("NOT _decides"))
                    : "")
            .when("each load", keepsEachLoad(), ", _loaded_at")
            .with(
                "values",
                Sql.list(
                    Alias.BARE.values(db.dimension().attributes()),
                    "_at",
                    Sql.when(db.timing().timedDeletions(), "_ends_at"),
                    Sql.when(db.dimension().inherits(), "_unstated"))));
  }

  /**
   * A deletion that is no copy of the live row beside it may have come before that row or after it,
   * unless it has a later time, or an earlier run has stored the row.
   */
  private Step judgePairs() {
    Template tied =
        sql("""
            SELECT ${live.key}, ${rows} AS _row ${pairs}
              AND NOT (${same})${unless later}
              AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is live} AND entry._at = live._at AND entry._kind = 'live' AND _retracted_by IS NULL ${one key at a time})
            """)
            .with(
                "rows",
                db.options().limits().pickTies()
                    ? "deletion.ctid"
                    : "unnest(ARRAY[deletion.ctid, live.ctid])")
            .with("pairs", pairs())
            .with(
                "same",
                Alias.work("live").same(Alias.work("deletion"), db.dimension().declaredAsTracked()))
            .when(
                "unless later", db.timing().timedDeletions(), " AND deletion._ends_at <= live._at");
    return judge(
        tied,
        BadRow.DELETION_TIE,
        "Deletions that won over a live row of their time",
        "Name the source's own order in sequence.");
  }

  private Step notePairs() {
    return db.run(
        "Note the live rows that a deletion comes with.",
        sql("UPDATE ${batch} SET _paired = true WHERE ctid = ANY (ARRAY(SELECT live.ctid ${pairs}))")
            .with("pairs", pairs()));
  }

  private Template pairs() {
    return sql("FROM ${batch} deletion JOIN ${batch} live ON ${together} AND ${same load} WHERE deletion._kind = 'deleted' AND live._kind = 'live' AND num_nonnulls(deletion._problem, live._problem) = 0")
        .with("together", batch.compete("live", "deletion"))
        .with("same load", db.ledger().sameOrder("live", "deletion"));
  }
}
