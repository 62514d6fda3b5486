package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** Rule 1 within one run: the batch's rows that share their key and their time or position. */
public final class Duplicates {
  private final DimensionSql db;
  private final SourceRows source;
  private final WorkTable batch;
  private final WorkTable table;

  public Duplicates(DimensionSql db, SourceRows source, WorkTable batch) {
    this.db = db;
    this.source = source;
    this.batch = batch;
    table = db.workTable("rival", source.columns().add("_row", "tid")); // its address in the batch
  }

  /** Finds them, sets the variable rivals, and marks or warns of ties. */
  public List<Step> find() {
    List<String> shared = Source.of(db).competingBy(source);
    String tied = tied();
    BadRow tie = db.kind().sequenced() ? BadRow.POSITION_TIE : BadRow.TIE;
    return List.of(
        db.fill(
            "Find the rows that share their key and time.",
            table,
            db.sql(
                    """
                    WITH crowd AS MATERIALIZED (
                      SELECT ${key}, ${shared} FROM ${batch} WHERE _route = 'general' AND _problem IS NULL AND _kind <> 'absent'
                      GROUP BY ${key}, ${shared} HAVING count(*) > 1)
                    SELECT ${row} FROM ${batch} s JOIN crowd l ON ${l is s} AND ${together}
                    WHERE EXISTS (TABLE crowd) AND s._problem IS NULL
                    """)
                .with("row", table.row().from("s", source.columns()).set("_row", "s.ctid"))
                .with("batch", batch)
                .with("shared", Sql.list(shared))
                .with(
                    "together",
                    db.kind().sequenced() ? db.ledger().sameOrder("l", "s") : "l._at = s._at")),
        db.count(
            "Count them.",
            db.sql("SELECT count(*) AS rivals FROM ${rivals}").with("rivals", table),
            "rivals"),
        Step.when(
            "@@rivals > 0",
            db.options().limits().pickTies()
                ? db.offenders(
                    SqlState.WARNING,
                    "picked among tied rows for " + db.named(),
                    "Tied rows",
                    tied,
                    db.kind().sequenced()
                        ? "Add a column to sequence that orders them."
                        : "Name a loaded_at column that orders them.")
                : db.run(
                    "Mark ties: rows that nothing orders, and that differ.",
                    db.sql(
                            "UPDATE ${batch} SET _problem = ${problem} WHERE ctid = ANY (ARRAY(SELECT _row FROM (\n  ${tied}) tie))")
                        .with("batch", batch)
                        .with("problem", tie.literal())
                        .with("tied", tied))));
  }

  /** The rows of which only one can count. */
  private String contest() {
    SourceKind kind = db.kind();
    return Sql.list(
        db.term("key"),
        Sql.list(Source.of(db).competingBy(source)),
        Sql.when(kind.pairsDeletions(), "_kind"));
  }

  private String tied() {
    SourceKind kind = db.kind();
    List<String> values =
        new ArrayList<>(List.of("_kind", "_at", Sql.when(db.dimension().inherits(), "_unstated")));
    for (Attribute attribute : db.dimension().attributes()) {
      if (attribute.role() != Role.IGNORE) {
        values.add("CASE WHEN _kind = 'live' THEN " + Alias.BARE.comparable(attribute) + " END");
      }
    }
    return db.sql(
            """
            SELECT * FROM (
              SELECT *, bool_or(${decides}) OVER (PARTITION BY ${key}, _at) AS _decides
              FROM (SELECT *, max(_variant) OVER (PARTITION BY ${contest}, _load) > 1 AS _tied,
                           rank() OVER (PARTITION BY ${contest} ORDER BY _load DESC NULLS LAST) = 1 AS _leads
                    FROM (SELECT _row, ${key}, _at, _kind, ${load} AS _load${positions},
                                 dense_rank() OVER (PARTITION BY ${contest}, ${load}
                                                    ORDER BY ${values}) AS _variant
                          FROM ${rivals}) s) s) s
            WHERE _tied AND _decides
            """)
        // A tie among earlier loads is of no account, unless those can still shape a version.
        .with(
            "decides",
            kind.keepsEachLoad() && db.dimension().inherits()
                ? "true"
                : "_tied AND _leads" + Sql.when(kind.keepsEachLoad(), " OR _kind = 'deleted'"))
        .with("contest", contest())
        .with("load", source.table().loadedAt() == null ? "NULL::int" : "_loaded_at")
        .with("positions", Sql.when(kind.sequenced(), ", " + Sql.list(source.orderNames())))
        .with("values", Sql.list(values))
        .with("rivals", table)
        .toString();
  }

  /** Leaves one row of each contest in the batch. */
  public Step dropLosers(WorkTable history) {
    SourceKind kind = db.kind();
    // A deletion supplies no values, so the one row of a type 1 key needs the live row that lost.
    boolean keepsLiveRow =
        !db.dimension().history()
            && source.table().deleted() != null
            && !kind.sequenced()
            && !kind.restates();
    Template ranked =
        db.sql(
                """
                SELECT _row, ${key}, row_number() OVER (PARTITION BY ${contest} ORDER BY ${winner first}) = 1 AS _wins${best live}
                FROM ${rivals} WHERE _row IN (SELECT ctid FROM ${batch} WHERE _problem IS NULL)
                """)
            .with("batch", batch)
            .with("contest", contest() + Sql.when(kind.keepsEachLoad(), ", _loaded_at"))
            // The address makes both rankings agree on equal rows.
            .with("winner first", Sql.list(source.winnerFirst(), "_row"))
            .with("rivals", table)
            .when(
                "best live",
                keepsLiveRow,
                ",\n  _kind = 'live' AND row_number() OVER (PARTITION BY ${contest}, _kind ORDER BY ${winner first}) = 1 AS _best_live");
    String statement =
        !keepsLiveRow
            ? "DELETE FROM ${batch} WHERE ctid = ANY (ARRAY(SELECT _row FROM (\n  ${ranked}) s WHERE NOT _wins))"
            : kind.dated()
                ? "DELETE FROM ${batch} WHERE ctid = ANY (ARRAY(SELECT _row FROM (\n  ${ranked}) s WHERE NOT (_wins OR _best_live)))"
                : """
                  WITH loser AS (
                    SELECT _row, _best_live AND (${key}) NOT IN (SELECT ${key} FROM ${history} WHERE _origin = 'row') AS _creates FROM (
                      ${ranked}) s
                    WHERE NOT _wins),
                  earlier AS (UPDATE ${batch} SET _at = _at - interval '1 microsecond' WHERE ctid = ANY (ARRAY(SELECT _row FROM loser WHERE _creates)))
                  DELETE FROM ${batch} WHERE ctid = ANY (ARRAY(SELECT _row FROM loser WHERE NOT _creates))
                  """;
    return Step.when(
        "@@rivals > 0",
        db.run(
            "Of equal rows keep one, and of rows with one time the last loaded.",
            db.sql(statement)
                .with("batch", batch)
                .with("history", history)
                .with("ranked", ranked)));
  }

  /**
   * A deletion that is no copy of the live row beside it may have come before that row or after it,
   * unless an earlier run has stored the row.
   */
  public List<Step> findDeletionTies(WorkTable history) {
    SourceKind kind = db.kind();
    if (!kind.pairsDeletions()) {
      return List.of();
    }
    Template tied =
        db.sql(
                """
                SELECT DISTINCT ${s.key}, s._at
                FROM ${rivals} s JOIN ${rivals} l ON ${l is s} AND l._at = s._at
                WHERE s._kind = 'deleted' AND l._kind = 'live' AND ${unordered} AND NOT (${same})
                  AND NOT EXISTS (SELECT FROM ${history} h WHERE ${h is s} AND h._stated_at = s._at AND h._kind = 'live')
                """)
            .with("rivals", table)
            .with(
                "unordered",
                Sql.any(
                    Sql.when(
                        kind.timing() == SourceKind.Timing.SOFT_AT_LOAD, "l._loaded_at IS NULL"),
                    db.ledger().sameOrder("l", "s")))
            .with("same", Alias.S.same(Alias.L, db.dimension().withRole(Role.TRACK)))
            .with("history", history)
            .with("h is s", db.sameKey("h", "s"));
    return List.of(
        Step.when(
            "@@rivals > 0",
            db.options().limits().pickTies()
                ? db.offenders(
                    SqlState.WARNING,
                    "picked among tied rows for " + db.named(),
                    "Deletions that won over a live row of their time",
                    tied,
                    "Name the source's own order in sequence.")
                : db.run(
                    "Mark the deletions and live rows that nothing orders, and that differ.",
                    db.sql(
                            """
                            UPDATE ${batch} s SET _problem = ${problem} FROM (
                              ${tied}) l
                            WHERE ${l is s} AND l._at = s._at AND s._problem IS NULL
                            """)
                        .with("batch", batch)
                        .with("problem", BadRow.DELETION_TIE.literal())
                        .with("tied", tied))));
  }
}
