package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** The batch's rows that share their key and their time or position. */
public record Duplicates(DimensionSql db, Batch batch) {
  private static final String CROWDS =
      "SELECT ${key}, ${identity} FROM ${batch} WHERE _problem IS NULL AND _kind IN ('live', 'deleted') GROUP BY ${key}, ${identity} HAVING count(*) > 1";
  private static final String PAIRS =
      "FROM ${batch} deletion JOIN ${batch} live ON ${paired} WHERE deletion._kind = 'deleted' AND live._kind = 'live' AND num_nonnulls(deletion._problem, live._problem) = 0";

  private Template sql(String template) {
    boolean landed = db.reading().landed();
    String identity = Sql.list(batch.competingBy());
    return db.sql(template)
        .with("identity", identity)
        .with(
            "contest",
            Sql.list(db.term("key"), identity, Sql.when(batch.pairsDeletions() || landed, "_kind")))
        .with("load", db.reading().loadedAt() == null || landed ? "NULL::int" : "_loaded_at")
        .with(
            "paired",
            Sql.all(batch.compete("live", "deletion"), db.ledger().sameOrder("live", "deletion")));
  }

  /** Marks ties as bad rows, or warns of them, and leaves one row of each contest. */
  public Step settle() {
    return Step.of(
        db.count(
            "Look for rows that share their key and time.",
            sql("SELECT count(*) AS @=crowds FROM (" + CROWDS + ") crowd")),
        Step.when("@@crowds > 0", this::settleCrowds));
  }

  private Step settleCrowds() {
    Template rivals =
        sql("SELECT source.*, source.ctid AS _row FROM ${batch} source JOIN ("
                + CROWDS
                + ") crowd ON ${together} WHERE _problem IS NULL")
            .with("together", batch.compete("crowd", "source"));
    Template paired =
        sql(
            "UPDATE ${batch} SET _paired = true WHERE ctid = ANY (ARRAY(SELECT live.ctid "
                + PAIRS
                + "))");
    return db.joiningByHash(
        db.fill("Gather them.", WorkTable.RIVALS, rivals),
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
                "Name a loaded_at column that orders them."),
        batch.pairsDeletions() ? judgePairs() : Step.NONE,
        dropLosers(),
        batch.pairsDeletions()
            ? db.run("Note the live rows that a deletion comes with.", paired)
            : Step.NONE);
  }

  /** Takes a query for the _row of each tied row. */
  private Step judge(Template tied, BadRow tie, String counted, String hint) {
    if (db.options().limits().pickTies()) {
      return db.offenders(
          SqlState.WARNING, "picked among tied rows for " + db.named(), counted, tied, hint);
    }
    return db.run(
            "Mark ties: rows that nothing orders, and that differ.",
            "UPDATE ${batch} SET _problem = ${problem} WHERE ctid = ANY (ARRAY(SELECT _row FROM (\n  ${tied}) tie))")
        .with("problem", tie.literal())
        .with("tied", tied);
  }

  /** A tie among earlier loads is of no account, unless those can still shape a version. */
  private boolean dropsEarlierTies() {
    return !keepsEachLoad() || !(db.timing().turns() || db.dimension().inherits());
  }

  private boolean keepsEachLoad() {
    return db.reading().ordered() && !db.timing().sequenced();
  }

  private Template tied(String condition) {
    String values =
        Sql.list(
            db.dimension().outsideIgnore(),
            each -> Sql.onlyIf("_kind = 'live'", Alias.BARE.comparable(each)));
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
        .with("values", Sql.list("_kind", facts(), values));
  }

  private String facts() {
    return db.text("_at${timed deletions?, _ends_at}${inherits?, _unstated}");
  }

  /** Among tied rows the pick is arbitrary, but the same every time. */
  private Step dropLosers() {
    Template delete =
        sql("""
            DELETE FROM ${batch} WHERE ctid = ANY (ARRAY(
              SELECT _row FROM (
                SELECT _row, row_number() OVER (PARTITION BY ${contest}${each load?, _loaded_at} ORDER BY ${load} DESC NULLS LAST, _kind, ROW(${values})::text COLLATE "C") AS _rank
                FROM ${rivals} WHERE _row IN (SELECT ctid FROM ${batch} WHERE _problem IS NULL)) rival
              WHERE _rank > 1
              ${each load?${drops ties?UNION SELECT _row FROM (${earlier ties}) tie}}))
            """)
            .with("each load", keepsEachLoad())
            .with("drops ties", dropsEarlierTies())
            .with("earlier ties", tied("NOT _decides"))
            .with("values", Sql.list(Alias.BARE.values(db.dimension().attributes()), facts()));
    return db.run("Of equal rows keep one, and of rows that compete the last loaded.", delete);
  }

  /**
   * A deletion that is no copy of the live row beside it may have come before that row or after it,
   * unless it has a later time, or an earlier run has stored the row.
   */
  private Step judgePairs() {
    Template tied =
        sql("""
            SELECT ${live.key}, ${rows} AS _row ${pairs}
              AND NOT (${same})${timed deletions? AND deletion._ends_at <= live._at}
              AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is live} AND entry._at = live._at AND entry._kind = 'live' AND _retracted_by IS NULL ${one key at a time})
            """)
            .with(
                "rows",
                db.options().limits().pickTies()
                    ? "deletion.ctid"
                    : "unnest(ARRAY[deletion.ctid, live.ctid])")
            .with("pairs", sql(PAIRS))
            .with(
                "same",
                Alias.named("live")
                    .same(Alias.named("deletion"), db.dimension().declaredAsTracked()));
    return judge(
        tied,
        BadRow.DELETION_TIE,
        "Deletions that won over a live row of their time",
        "Name the source's own order in sequence.");
  }
}
