package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * One query that reads some keys from their cuts on, runs the {@link Derivation}, and sets its
 * versions against the rows. It has the columns of the table of {@link Writes}, and writes nothing.
 *
 * @param restates whether every row takes the values that its roles give, whatever it has now
 */
public record Differences(DimensionSql db, boolean restates) {
  public Differences(DimensionSql db) {
    this(db, false);
  }

  /** The differences that only an edit by hand explains, if the ledger has not changed. */
  public static final String EDITED =
      "(_write IN ('insert', 'retire') OR _write = 'update' AND (_revalued OR _to IS DISTINCT FROM _old_to))";

  /**
   * The query.
   *
   * @param cuts a query from {@link Cuts}, whose rows are named "changed"
   * @param counting which of the standing observations count
   */
  public Template of(Object cuts, String counting) {
    Derivation derivation = new Derivation(db);
    return db.sql(
            """
            WITH ${observations},
            changed AS MATERIALIZED (${cuts}),
            stored AS MATERIALIZED (
              ${stored}),
            observed AS (
              ${observed}),
            ${stages}
            ${compared}
            """)
        .with("observations", db.ledger().observations())
        .with("cuts", cuts)
        .with("stored", stored())
        .with("observed", observed(derivation.facts(), counting))
        .with("stages", derivation.stages())
        .with("compared", compared());
  }

  /** The rows from the one that holds at the cut on. For an append, that is the current row. */
  private Template stored() {
    return db.sql(
            """
            SELECT shown.*, _cut, _inferred${deciding} FROM changed, LATERAL (
              SELECT ${d.carried}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from, ${d.to} AS _to, ${d.end} AS _end,
                     CASE WHEN ${d.retired} THEN 'retired'${tombstone} ELSE 'version' END AS _state, ${flagged} AS _flagged, ${d.status} AS _status, ${d.number} AS _number
              FROM (SELECT tableoid, ctid, * FROM ${dimension} d WHERE _appends AND ${d is changed} AND ${d.current}
                    UNION ALL
                    SELECT tableoid, ctid, * FROM ${dimension} d WHERE NOT _appends AND ${d is changed} AND ${d.member} AND ${d.from} >= (
                      SELECT coalesce(max(${d.from}), '-infinity') FROM ${dimension} d WHERE isfinite(_cut) AND ${d is changed} AND ${d.version} AND ${d.from} <= _cut)
                    ${one key at a time}) d) shown
            ${window}
            """)
        .when(
            "tombstone",
            db.dimension().has(Service.TOMBSTONE),
            " WHEN ${d.tombstone} THEN 'tombstone'")
        .with("flagged", db.periods().flagged("d."))
        .when(
            "deciding",
            keepsValues(),
            ", first_value(_address) OVER w AS _fixed_row, last_value(_address) OVER w AS _overwrite_row")
        .when(
            "window",
            keepsValues(),
            "WINDOW w AS (PARTITION BY ${shown.key}, _state ORDER BY _from ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)");
  }

  private Template observed(Columns facts, String counting) {
    Columns columns = db.columns(db.dimension().carried()).add(facts);
    return db.sql(
            """
            SELECT ${entry} FROM changed,
              LATERAL (SELECT * FROM observation entry WHERE ${entry is changed} AND _at >= _cut AND _overruled IS NULL${counting} ${one key at a time}) entry
            UNION ALL
            -- The row that holds at the cut stands in for all that is earlier.
            SELECT ${start} FROM stored WHERE _state = 'version' AND isfinite(_cut) AND _from <= _cut
            UNION ALL
            SELECT ${end} FROM stored WHERE _state = 'version' AND _end < _cut
            """)
        .with(
            "entry",
            columns
                .row()
                .from("entry", columns)
                .set("_skipped", "NULL::bigint")
                .set("_patched", "_patched"))
        .with("counting", Sql.when(!counting.equals("true"), " AND " + counting))
        .with(
            "start",
            columns
                .row()
                .from("stored", db.columns(db.dimension().carried()))
                .set("_kind", "'live'")
                .set("_at", "_from")
                .set("_skipped", "coalesce(_number, 1) - 1"))
        .with(
            "end",
            columns
                .row()
                .from("stored", db.keyAndScope())
                .set("_kind", "'deleted'")
                .set("_at", "_end"));
  }

  /**
   * Rows that were adopted, or written under other roles, may differ in an overwrite or a fixed
   * column. Each keeps its value until that of the key changes.
   */
  private boolean keepsValues() {
    return !restates && db.dimension().spansVersions();
  }

  /** A version stays with the row that has its start, if that has its tracked values too. */
  private Template compared() {
    Dimension dimension = db.dimension();
    Alias version = Alias.work("version");
    Alias stored = Alias.work("stored");
    Columns.Row values = db.columns(dimension.carried()).row();
    List<String> same = new ArrayList<>();
    for (Attribute attribute : dimension.carried()) {
      String kept =
          !keepsValues() || !attribute.role().spansVersions()
              ? ""
              : "stored._from IS NOT NULL AND "
                  + version.same(new Alias(attribute.role().word(), true), List.of(attribute));
      values.set(
          Alias.BARE.value(attribute),
          "CASE WHEN %s THEN %s ELSE %s END"
              .formatted(
                  Sql.any("version._from IS NULL", kept),
                  stored.value(attribute),
                  version.value(attribute)));
      if (attribute.role() != Role.KEY && !deciding().contains(attribute)) {
        same.add(Sql.any(version.same(stored, List.of(attribute)), kept));
      }
    }
    return db.sql(
            """
            SELECT * FROM (
              SELECT ${values},
                     CASE WHEN stored._from IS NULL THEN 'insert'
                          WHEN version._from IS NULL THEN CASE WHEN _state = 'version'${still open} THEN 'retire' WHEN _state = 'tombstone' THEN _state ELSE 'spare' END
                          WHEN ${unchanged} THEN 'same' ELSE 'update' END AS _write,
                     coalesce(version._from, stored._from) AS _from, CASE WHEN version._from IS NULL THEN ${retired} ELSE version._to END AS _to,
                     coalesce(version._status, 'H') AS _status, version._number, _effect AS _stated_at, _is_last, _table, _address,
                     version._from IS NOT NULL AND NOT (${same}) AS _revalued, _state = 'version' AND stored._to IS NULL AS _was_open, stored._to AS _old_to,
                     CASE WHEN version._from IS NULL THEN stored._end ELSE version._end END AS _end, _inferred
              FROM version FULL JOIN stored ON ${version is stored} AND version._from = stored._from AND _state = 'version' AND ${stays}
              ${deciding rows}) compared
            WHERE _write <> 'same' OR _inferred
            """)
        .with("values", values)
        .when("still open", !dimension.history(), " AND stored._to IS NULL")
        .with("same", Sql.all(same))
        .with(
            "unchanged",
            Sql.all(
                "version._to IS NOT DISTINCT FROM stored._to AND _flagged = (version._to IS NULL)",
                Sql.when(dimension.has(Service.VERSION), "version._number = stored._number"),
                Sql.when(dimension.has(Service.STATUS), "version._status = stored._status"),
                Sql.all(same)))
        .with("retired", dimension.history() ? db.periods().lessGap("stored._from") : "'infinity'")
        .with("stays", version.same(stored, deciding()))
        .with("deciding rows", decidingRow(Role.OVERWRITE) + decidingRow(Role.FIXED));
  }

  /** Where no two rows of a key may share a start, the start alone decides. */
  private List<Attribute> deciding() {
    Dimension dimension = db.dimension();
    return !dimension.history() || dimension.startsAreUnique()
        ? List.of()
        : dimension.trackedFromTheStart();
  }

  private String decidingRow(Role role) {
    List<Attribute> attributes = db.dimension().withRole(role);
    return !keepsValues() || attributes.isEmpty()
        ? ""
        : db.sql(
                    "LEFT JOIN LATERAL (SELECT ${values} FROM ${dimension} d WHERE d.ctid = _${role}_row AND d.tableoid = _table ${one key at a time}) ${role} ON true ")
                .with(
                    "values",
                    Sql.list(
                        attributes.stream()
                            .map(attribute -> "d." + Sql.name(attribute.name()))
                            .toList()))
                .with("role", role.word())
            + "\n";
  }
}
