package org.pgscd.engine.plan.source;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * A source that is its keys' whole history: what it no longer has was never true. Its rows are
 * events, and the end of a period is a deletion. A stored observation that it lacks is replaced by
 * one of kind "unobserved", which counts for nothing and which an undo can take back.
 */
final class WholeHistory extends Events {
  WholeHistory(DimensionSql db) {
    super(db);
  }

  @Override
  public boolean endsMissingKeys() {
    return true;
  }

  @Override
  public Optional<List<Step>> prepare(SourceRows rows, String table, WorkTable copy) {
    Template read = rows.read(table);
    return Optional.of(
        List.of(
            db.fill(
                "Read the source's periods as observations.",
                copy,
                rows.table().end() == null ? read : periods(rows, read)),
            db.count(
                "Count the rows that they come from.",
                db.sql("SELECT count(${of a row}) AS source_rows FROM ${copy}")
                    .with("of a row", rows.table().end() == null ? "*" : "_ends_at")
                    .with("copy", copy),
                "source_rows"),
            db.raiseIf(
                "@@source_rows = 0 AND @@present > 0 AND NOT @force",
                SqlState.WRONG_STATE,
                "source " + db.options().source() + " of " + db.named() + " is empty",
                "'It is the whole history, so every version would be withdrawn.'",
                "Check that it is complete. If it is, pass force => true.")));
  }

  @Override
  public String rowsRead() {
    return "@source_rows";
  }

  private Template periods(SourceRows rows, Template read) {
    Columns columns = rows.columns();
    return db.sql(
            """
            WITH source AS MATERIALIZED (
              SELECT * FROM (
                ${read}) s WHERE (_ends_at = _at) IS NOT TRUE),
            -- The periods that no other follows at once.
            irregular AS MATERIALIZED (
              SELECT * FROM (
                SELECT *, lead(_at) OVER w AS _next_at,
                       max(_ends_at) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _covered_to
                FROM (SELECT DISTINCT ${key}, _at, _ends_at FROM source WHERE _problem IS NULL AND _ends_at > _at) s
                WINDOW w AS (PARTITION BY ${key} ORDER BY _at, _ends_at)) s
              WHERE _covered_to > _at OR coalesce(_next_at, 'infinity') <> _ends_at)
            SELECT ${row}
            FROM source s FULL JOIN (SELECT * FROM irregular WHERE _covered_to > _at OR _next_at < _ends_at) l
                            ON ${l is s} AND l._at = s._at AND l._ends_at = s._ends_at
            UNION ALL
            SELECT ${deletion} FROM irregular s WHERE _ends_at < coalesce(_next_at, 'infinity')
            """)
        .with("read", read)
        .with(
            "row",
            columns
                .row()
                .from("s", columns)
                .set(
                    "_problem",
                    "coalesce(s._problem, CASE WHEN s._ends_at < s._at OR l._at IS NOT NULL THEN %s END)"
                        .formatted(BadRow.OVERLAP.literal())))
        .with(
            "deletion",
            columns
                .row()
                .from("s", db.columns(db.dimension().key()))
                .set("_kind", "'deleted'")
                .set("_at", "s._ends_at"));
  }

  /** Adds a row for each stored observation that the source lacks. */
  @Override
  public List<Step> afterComparing(WorkTable batch) {
    Columns.Row row =
        batch
            .row()
            .from("s", db.columns(db.dimension().key()))
            .from("s", "_at", "_address")
            .set("_kind", "'unobserved'")
            .set("_route", "'general'");
    return db.joiningByHash(
        List.of(
            db.run(
                "Find what is stored, and no longer in the source.",
                db.sql(
                        """
                        WITH stored AS (
                          SELECT ${key}, coalesce(_stated_at, _at) AS _at FROM ${ledger} WHERE _kind IN ('live', 'reopened', 'deleted', 'absent')
                          UNION ALL
                          SELECT ${d.key}, ${d.from} FROM ${dimension} d
                          WHERE ${d.version} AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._opens AND l._version_from = ${d.from})),
                        withdrawn AS MATERIALIZED (
                          SELECT DISTINCT * FROM stored l WHERE NOT EXISTS (SELECT FROM @@source s WHERE ${l is s} AND l._at = s._at)${in scope}),
                        -- One row of each key that loses every version has an address.
                        gone AS MATERIALIZED (
                          SELECT ${key}, _at, (SELECT d.ctid FROM ${dimension} d WHERE ${d is s} AND ${d.version} LIMIT 1) AS _address
                          FROM (SELECT ${key}, min(_at) AS _at FROM withdrawn l
                                WHERE NOT EXISTS (SELECT FROM @@source s WHERE ${l is s}) GROUP BY ${key}) s)
                        INSERT INTO ${batch}
                        SELECT ${row} FROM (SELECT s.*, l._address FROM withdrawn s LEFT JOIN gone l ON ${l is s} AND l._at = s._at) s
                        """)
                    .with("scope", db.scope(Alias.L))
                    .when(
                        "in scope",
                        db.dimension().scoped(),
                        " AND ${scope} IN (SELECT jsonb_array_elements(@scopes))")
                    .with("batch", batch)
                    .with("row", row))));
  }

  /** One row of each key that has a version. */
  @Override
  public String standing() {
    return db.sql(
            "${d.version} AND (${d.current} OR NOT EXISTS (SELECT FROM ${dimension} n WHERE ${n is d} AND ${n.from} > ${d.from} AND ${n.to} IS DISTINCT FROM ${n.retired}))")
        .with("n is d", new Alias("n", true).matches(Alias.D, db.dimension().key()))
        .with("n.from", db.column("n.", Service.VALID_FROM))
        .with("n.to", db.column("n.", Service.VALID_TO))
        .with("n.retired", db.periods().lessGap(db.column("n.", Service.VALID_FROM)))
        .toString();
  }

  @Override
  public boolean ordersDeletions() {
    return true;
  }

  @Override
  public Set<BadRow> badRows() {
    Set<BadRow> kinds = EnumSet.copyOf(super.badRows());
    kinds.add(BadRow.OVERLAP);
    return kinds;
  }

  /** Without its bad rows a key's history is not whole, so nothing of it is taken. */
  @Override
  public Observations observe(GeneralRows rows, KeyHistories histories) {
    Template sound =
        db.sql(
                "SELECT * FROM (${rows}) s WHERE NOT EXISTS (SELECT FROM ${batch} l WHERE ${l is s} AND l._problem IS NOT NULL)")
            .with("rows", rows.good())
            .with("batch", rows.batch());
    return Observations.addedBy(
        List.of(histories.add("Add what is new, and what is withdrawn.", sound)), histories, "");
  }

  @Override
  public void place(Pipeline timeline) {
    replaceByIdentity(timeline, "_stated_at", "");
    timeline.stage(
        "observed",
        "A withdrawal only replaces what it withdraws.",
        exclude(timeline, "_kind = 'unobserved'", "void"),
        "");
  }

  @Override
  public String replaceable() {
    return "false";
  }

  /** Such a source is meant to restate its past, so that is no cause for a warning. */
  @Override
  public String corrects() {
    return "false";
  }

  @Override
  public boolean movesObservations() {
    return true;
  }

  @Override
  public boolean redatesVersions() {
    return true;
  }
}
