package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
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

  /** The service columns that an update may change, each kept as _was_ and its role. */
  private static final List<Service> KEPT =
      List.of(
          Service.VALID_TO,
          Service.UPDATED_AT,
          Service.RUN_ID,
          Service.VERSION,
          Service.CURRENT,
          Service.STATUS);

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

  List<Service> kept() {
    return KEPT.stream().filter(db.dimension()::has).toList();
  }

  static String was(Service role) {
    return "_was_" + role.word();
  }

  /** What records call row d. */
  public String row() {
    return row(db.term("d.from"), db.periods().of(Service.VALID_TO));
  }

  private String row(String from, String to) {
    if (db.dimension().has(Service.SURROGATE)) {
      return db.column("d.", Service.SURROGATE);
    }
    // Only an adopted table can have two rows of one start, and then one of them is retired.
    return !db.dimension().history()
        ? "''::text"
        : "(%s::text || CASE WHEN %s = %s THEN ' retired' ELSE '' END)"
            .formatted(from, to, db.periods().lessGap(from));
  }

  /** Whether row d is the one that a record is about. */
  public String isRowOf(String record) {
    return Alias.D.matches(Alias.work(record), db.dimension().key())
        + " AND "
        + row()
        + " = "
        + record
        + "._row";
  }

  /**
   * Records the rows of a query, which gives the other columns, and numbers them on from a counter.
   */
  private Template record(char action, String counter, Map<String, String> values, Object from) {
    return db.sql(
            """
            INSERT INTO ${journal} (_run, _action, _n, ${key}, ${columns})
            SELECT @run, '${action}', ${counter} + row_number() OVER (), *
            FROM (SELECT ${s.key}, ${values}
                  FROM ${from} ${narrowed first}) record
            """)
        .with("action", action)
        .with("counter", db.text("@@" + counter))
        .with("columns", Sql.list(new ArrayList<>(values.keySet())))
        .with("values", Sql.list(new ArrayList<>(values.values())))
        .with("from", from);
  }

  /** Records the rows of a query that has their key and _row. */
  Template inserted(Object rows) {
    return record('i', "added", Map.of("_row", "s._row"), rows + db.text(" WHERE @journaled"));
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
      values.put("_old", texts(all, name -> "d." + Sql.name(name)));
    }
    return record('u', "written", values, lookedUp("written s") + db.text(" WHERE @journaled"));
  }

  /**
   * Keeps the earlier records of the rows in "written" pointing at them, where that takes anything.
   */
  String following() {
    return renaming(row("s._from", "s._to"));
  }

  /** The same for rows that are deleted, whose starts another row may take. */
  String parting() {
    return renaming(deletedRow());
  }

  private boolean namesRowsByStart() {
    return !db.dimension().has(Service.SURROGATE) && db.dimension().history();
  }

  private String deletedRow() {
    return row() + Sql.when(namesRowsByStart(), db.text(" || ' deleted by ' || @run::bigint"));
  }

  private String renaming(String name) {
    if (!namesRowsByStart()) {
      return "";
    }
    return db.sql(
            """
            followed AS (
              UPDATE ${journal} l SET _row = s._new_row
              FROM (SELECT ${s.key}, ${row} AS _row, ${new row} AS _new_row FROM ${written}) s
              WHERE s._row <> s._new_row AND ${l is s} AND l._row = s._row),
            """)
        .with("row", row())
        .with("new row", name)
        .with("written", lookedUp("written s"))
        .toString();
  }

  /** Records the whole of the rows of "written". The variable whole_row makes their text. */
  Template deleting() {
    return record(
        'd',
        "removed",
        new TreeMap<>(Map.of("_row", deletedRow(), "_old", db.text("@@whole_row"))),
        lookedUp("written s") + db.text(" WHERE @journaled"));
  }

  private String lookedUp(String rows) {
    return rows
        + db.text(
            ", LATERAL (SELECT * FROM ${dimension} d WHERE ${d is addressed} ${one key at a time}) d");
  }

  /** An object of the columns whose condition holds, or NULL if there are none. */
  private static String texts(Map<String, String> conditions, UnaryOperator<String> value) {
    List<String> pairs = new ArrayList<>();
    conditions.forEach(
        (name, condition) ->
            pairs.add(
                "CASE WHEN %s THEN ARRAY[%s, %s::text] ELSE '{\"\",\"\"}' END"
                    .formatted(condition, Sql.literal(name), value.apply(name))));
    return pairs.isEmpty()
        ? "NULL::jsonb"
        : "nullif(jsonb_object(ARRAY[" + Sql.list(pairs) + "]) - '', '{}')";
  }
}
