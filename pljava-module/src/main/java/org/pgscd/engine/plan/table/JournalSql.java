package org.pgscd.engine.plan.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * The journal's format. A record is a row that a run inserted (i), updated (u) or deleted (d). It
 * holds what the table no longer shows: the old service columns, and in _old other values as text.
 */
public record JournalSql(DimensionSql db) {
  /** The records that hold values. They are indexed by key. */
  public static final String WITH_VALUES = "_old IS NOT NULL";

  /** The rows s that a statement writes, each with its row d as it was. */
  private static final String WRITTEN =
      "written s, LATERAL (SELECT * FROM ${dimension} d WHERE ${d.is addressed} ${one key at a time}) d";

  /** All columns but the key's, in an order that wastes no space. */
  public Map<String, String> definitions() {
    Dimension dimension = db.dimension();
    Map<String, String> columns = new LinkedHashMap<>();
    columns.put("_run", "bigint");
    // Which row: its surrogate key, else its present start.
    columns.put(
        "_row",
        dimension.has(Service.SURROGATE) ? dimension.column(Service.SURROGATE).baseType() : "text");
    kept().forEach(role -> columns.put(was(role), dimension.column(role).baseType()));
    columns.put("_n", "integer");
    columns.put("_action", "\"char\"");
    columns.put("_old", "jsonb");
    return columns;
  }

  /** The service columns that an update may change, each kept as _was_ and its role. */
  List<Service> kept() {
    return Stream.of(
            Service.VALID_TO,
            Service.UPDATED_AT,
            Service.RUN_ID,
            Service.VERSION,
            Service.CURRENT,
            Service.STATUS)
        .filter(db.dimension()::has)
        .toList();
  }

  static String was(Service role) {
    return "_was_" + role.word();
  }

  /** What records call row d. */
  String row() {
    return row(db.term("d.from"), db.term("d.valid_to"));
  }

  private String row(String from, String to) {
    if (db.dimension().has(Service.SURROGATE)) {
      return db.term("d.surrogate");
    }
    // Only an adopted table can have two rows of one start, and then one of them is retired.
    return !db.dimension().history()
        ? "''::text"
        : "(%s::text || CASE WHEN %s = %s THEN ' retired' ELSE '' END)"
            .formatted(from, to, db.periods().lessGap(from));
  }

  /** Whether row d is the one that a record is about. */
  public String isRowOf(String record) {
    return db.sameKey("d", record) + " AND " + row() + " = " + record + "._row";
  }

  /** Records the rows s of a FROM list, and numbers them on from a counter. */
  private Template record(char action, String counter, Map<String, String> values, String from) {
    return db.sql(
            """
            INSERT INTO ${journal} (_run, _action, _n, ${key}, ${columns})
            SELECT @run, '${action}', ${counter} + row_number() OVER (), *
            FROM (SELECT ${s.key}, ${values}
                  FROM ${from} WHERE @journaled ${narrowed first}) record
            """)
        .with("action", action)
        .with("counter", Template.gap(counter))
        .with("columns", Sql.list(values.keySet()))
        .with("values", Sql.list(values.values()))
        .with("from", from);
  }

  /** Records the rows of a query that has their key and _row. */
  Template inserted(String rows) {
    return record('i', "added", Map.of("_row", "s._row"), rows);
  }

  /**
   * Records rows d as they are before an update with the rows s of "written".
   *
   * @param changing the other columns that the update may change, each with whether it does
   */
  Template updating(Map<String, String> changing) {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("_row", row("s._from", "s._to"));
    kept().forEach(role -> values.put(was(role), db.column("d.", role)));
    Map<String, String> all = new LinkedHashMap<>(changing);
    db.dimension().table().columns().values().stream()
        .filter(Column::computed)
        .forEach(column -> all.put(column.name(), "true"));
    if (!all.isEmpty()) {
      String pairs =
          Sql.list(
              all.entrySet(),
              each -> pair(each.getValue(), each.getKey(), "d." + Sql.name(each.getKey())));
      values.put("_old", "nullif(jsonb_object(ARRAY[" + pairs + "]) - '', '{}')");
    }
    return record('u', "written", values, db.text(WRITTEN));
  }

  /** A member of _old. Unless its condition holds, it has the empty name. */
  public static String pair(String condition, String name, String value) {
    return Sql.either(
        condition, "ARRAY[" + Sql.literal(name) + ", " + value + "::text]", "'{\"\",\"\"}'");
  }

  /** Records the whole of the rows of "written". The variable whole_row makes their text. */
  Template deleting() {
    return record(
        'd',
        "removed",
        new TreeMap<>(Map.of("_row", deletedRow(), "_old", db.text("@@whole_row"))),
        db.text(WRITTEN));
  }

  /**
   * Keeps the earlier records of the rows in "written" pointing at them, where that takes anything.
   */
  Template following() {
    return renaming(row("s._from", "s._to"));
  }

  /** The same for rows that are deleted, whose starts another row may take. */
  Template parting() {
    return renaming(deletedRow());
  }

  private String deletedRow() {
    return db.text("${d.row}${history?${not has surrogate? || ' deleted by ' || @run::bigint}}");
  }

  private Template renaming(String name) {
    return db.sql(
            db.dimension().has(Service.SURROGATE) || !db.dimension().history()
                ? ""
                : """
            followed AS (
              UPDATE ${journal} l SET _row = s._new_row
              FROM (SELECT ${s.key}, ${d.row} AS _row, ${new row} AS _new_row FROM ${written}) s
              WHERE s._row <> s._new_row AND ${l is s} AND l._row = s._row),
            """)
        .with("new row", name)
        .with("written", db.text(WRITTEN));
  }

  /**
   * For each row that was written from some run on: whether it was _absent before, and in _old each
   * value that it had then and may not have now. A run may delete a row and give its md5 surrogate
   * to another.
   */
  public Template writesSince(String run) {
    return db.sql(
            """
            SELECT ${key}, _row, (array_agg(_action ORDER BY _run, _action = 'i'))[1] = 'i' AS _absent, bool_or(_action = 'd') AS _deleted,
                   jsonb_object_agg(e._name, e._value ORDER BY _run DESC) FILTER (WHERE e._name IS NOT NULL) AS _old
            FROM ${journal} j
            LEFT JOIN jsonb_each(CASE WHEN _action = 'u' THEN jsonb_object(${names}, ARRAY[${values}]::text[]) || coalesce(_old, '{}')
                                      ELSE _old END) e (_name, _value) ON true
            WHERE _run >= ${run}
            GROUP BY ${key}, _row
            """)
        .with(
            "names",
            Sql.array(kept().stream().map(role -> db.dimension().column(role).name()).toList()))
        .with("values", Sql.list(kept(), role -> "j." + was(role) + "::text"))
        .with("run", db.text(run));
  }
}
