package org.pgscd.engine.plan.history;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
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
  /** The differences that only an edit by hand explains, if the ledger has not changed. */
  public static final String EDITED =
      "(_write IN ('insert', 'retire') OR _write = 'update' AND (_revalued OR _to IS DISTINCT FROM _old_to))";

  /**
   * The query.
   *
   * @param cuts a query from {@link Cuts}, whose rows are named "changed"
   * @param counting which of the standing observations count, or nothing for all
   */
  public Template of(Template cuts, String counting) {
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
        .with("cuts", cuts)
        .with("stored", stored())
        .with("observed", observed(counting))
        .with("stages", new Derivation(db).stages())
        .with("compared", compared());
  }

  /** The rows from the one that holds at the cut on. For an append, that is the current row. */
  private Template stored() {
    return db.sql(
            """
            SELECT shown.*, _cut, _inferred${keeps?, first_value(_address) OVER w AS _fixed_row, last_value(_address) OVER w AS _overwrite_row} FROM changed, LATERAL (
              SELECT ${d.carried}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from, ${d.to} AS _to, ${d.end} AS _end,
                     CASE WHEN ${d.retired} THEN 'retired'${has tombstone? WHEN ${d.tombstone} THEN 'tombstone'} ELSE 'version' END AS _state, ${d.flagged} AS _flagged, ${d.status} AS _status, ${d.number} AS _number
              FROM (SELECT tableoid, ctid, * FROM ${dimension} d WHERE _appends AND ${d is changed} AND ${d.current}
                    UNION ALL
                    SELECT tableoid, ctid, * FROM ${dimension} d WHERE NOT _appends AND ${d is changed} AND ${d.member} AND ${d.from} >= (
                      SELECT coalesce(max(${d.from}), '-infinity') FROM ${dimension} d WHERE isfinite(_cut) AND ${d is changed} AND ${d.version} AND ${d.from} <= _cut)
                    ${one key at a time}) d) shown
            ${keeps?WINDOW w AS (PARTITION BY ${shown.key}, _state ORDER BY _from ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)}
            """)
        .with("keeps", keepsValues());
  }

  private Template observed(String counting) {
    Columns carried = new Columns(db.dimension().carried());
    Columns columns = new Columns().add(carried).add(new Derivation(db).facts());
    Columns.Row entry = columns.from("entry").set("_skipped", "NULL::bigint");
    Columns.Row start = columns.row().from("stored", carried).set("_kind", "'live'");
    Columns.Row end = columns.row().from("stored", db.keyAndScope()).set("_kind", "'deleted'");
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
        .with("entry", entry.set("_patched", "_patched"))
        .with("counting", Sql.when(!counting.isEmpty(), " AND " + counting))
        .with("start", start.set("_at", "_from").set("_skipped", "coalesce(_number, 1) - 1"))
        .with("end", end.set("_at", "_end"));
  }

  /**
   * Rows that were adopted, or written under other roles, may differ in an overwrite or a fixed
   * column. Each keeps its value until that of the key changes, or it becomes the row that decides.
   */
  private boolean keepsValues() {
    return !restates && db.dimension().spansVersions();
  }

  private String keeps(Attribute each) {
    String asBefore = Alias.named("version").same(new Alias(each.role().word(), true), each);
    String decides = each.role().takesFirst() ? "version._number = 1" : "_is_last";
    String keeps = Sql.all("stored._from IS NOT NULL", "NOT " + decides, asBefore);
    return Sql.when(keepsValues() && each.role().spansVersions(), keeps);
  }

  /** A version stays with the row that has its start, if that has its tracked values too. */
  private Template compared() {
    Dimension dimension = db.dimension();
    Alias version = Alias.named("version");
    Alias stored = Alias.named("stored");
    // Where no two rows of a key may share a start, the start alone decides.
    List<Attribute> deciding =
        !dimension.history() || dimension.startsAreUnique()
            ? List.of()
            : dimension.trackedFromTheStart();
    List<Attribute> others = dimension.where(Predicate.not(Set.copyOf(deciding)::contains));
    Function<Attribute, String> value =
        each ->
            Sql.either(
                Sql.any("version._from IS NULL", keeps(each)),
                stored.value(each),
                version.value(each));
    return db.sql(
            """
            SELECT * FROM (
              SELECT ${values},
                     CASE WHEN stored._from IS NULL THEN 'insert'
                          WHEN version._from IS NULL THEN CASE WHEN _state = 'version'${not history? AND stored._to IS NULL} THEN 'retire' WHEN _state = 'tombstone' THEN _state ELSE 'spare' END
                          WHEN version._to IS NOT DISTINCT FROM stored._to AND _flagged = (version._to IS NULL)
                               ${has number?AND version._number = stored._number }${has status?AND version._status = stored._status }AND ${same} THEN 'same' ELSE 'update' END AS _write,
                     coalesce(version._from, stored._from) AS _from, CASE WHEN version._from IS NULL THEN ${retired} ELSE version._to END AS _to,
                     coalesce(version._status, 'H') AS _status, version._number, _effect AS _stated_at, _is_last, _table, _address,
                     version._from IS NOT NULL AND NOT (${same}) AS _revalued, _state = 'version' AND stored._to IS NULL AS _was_open, stored._to AS _old_to,
                     CASE WHEN version._from IS NULL THEN stored._end ELSE version._end END AS _end, _inferred
              FROM version FULL JOIN stored ON ${version is stored} AND version._from = stored._from AND _state = 'version' AND ${stays}
              ${deciding rows}) compared
            WHERE _write <> 'same' OR _inferred
            """)
        .with("values", new Columns(dimension.carried()).row().setEach(dimension.carried(), value))
        .with("same", Sql.all(others, each -> Sql.any(version.same(stored, each), keeps(each))))
        .with("retired", dimension.history() ? db.periods().lessGap("stored._from") : "'infinity'")
        .with("stays", version.same(stored, deciding))
        .with("deciding rows", decidingRow(Role.OVERWRITE) + "\n" + decidingRow(Role.FIXED));
  }

  private Template decidingRow(Role role) {
    List<Attribute> attributes = db.dimension().withRole(role);
    return db.sql(
            "${needed?LEFT JOIN LATERAL (SELECT ${values} FROM ${dimension} d WHERE d.ctid = _${role}_row AND d.tableoid = _table ${one key at a time}) ${role} ON true}")
        .with("needed", keepsValues() && !attributes.isEmpty())
        .with("values", Sql.list(attributes, each -> "d." + Sql.name(each.name())))
        .with("role", role.word());
  }
}
