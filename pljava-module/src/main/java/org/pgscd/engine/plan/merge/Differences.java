package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PeriodSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Rule 6: works out, in one statement, all that must be written for what is stored to follow the
 * timeline.
 */
final class Differences {
  private final DimensionSql db;
  private final KeyHistories histories;
  private final WorkTable history;
  private final WorkTable table;
  private final Versions versions;

  Differences(DimensionSql db, KeyHistories histories) {
    this.db = db;
    this.histories = histories;
    history = histories.table();
    versions = new Versions(db);
    table =
        db.workTable(
            "change",
            new RowWrites(db)
                .columns()
                .add(db.ledger().entry())
                // insert, update or delete a row; entry or spent; lost; or just counted: ended,
                // replaced
                .add("_write", "text")
                .add(
                    "_revalued",
                    "boolean") // whether an update changes the row's start or its values
                .add("_entry", "tid")); // the address of a spent entry
  }

  WorkTable table() {
    return table;
  }

  /**
   * Fills the table.
   *
   * @param arrivals new observations at their places, with the columns of {@link Arrivals}
   * @param rejected observations that are lost with no place, if any
   * @param removes whether a row with no version is deleted, and not retired
   */
  List<Step> find(Object arrivals, Object rejected, String removes) {
    return List.of(
        db.count(
            "Look for marks that hold a version's start.",
            db.sql(
                    "SELECT count(*) AS marks FROM ${history} WHERE _kind IN ('pin', 'floor', 'placeholder')")
                .with("history", history),
            "marks"),
        Step.when(
            "@@marks = 0", new Deferred(() -> List.of(fill(arrivals, rejected, removes, false)))),
        Step.when(
            "@@marks > 0", new Deferred(() -> List.of(fill(arrivals, rejected, removes, true)))));
  }

  private Step fill(Object arrivals, Object rejected, String removes, boolean marked) {
    Pipeline timeline = new Timeline(db, histories.candidate()).cut(marked ? history : null);
    List<Object> writes =
        new ArrayList<>(List.of(rows(removes), entries(), losers(rejected), endings()));
    writes.add(marked ? takeovers() : "");
    writes.add(db.dimension().has(Service.TOMBSTONE) ? tombstones() : "");
    writes.add(db.dimension().history() ? replacements() : "");
    return db.fill(
        "Put each key's observations, old and new, in order"
            + Sql.when(marked, ", minding the marks")
            + ". Find what differs from what is stored.",
        table,
        db.sql(
                """
                WITH candidate AS (
                  ${stored}
                  UNION ALL
                  ${arrived}),
                ${stages},
                timeline AS MATERIALIZED (TABLE ${last}),
                ${pairing},
                left_over AS (
                  SELECT * FROM ${history} r WHERE _state = 'version' AND NOT EXISTS (SELECT FROM paired s WHERE s._row = r.ctid)),
                entry AS MATERIALIZED (
                  SELECT ${entry}, ${stays} AS _stays
                  FROM (
                    SELECT s.*, h._entry, h._origin, ${entry fits} AS _entry_fits,
                           h._version_from AS _entry_from, h._table AS _entry_table, h._address AS _entry_address
                    FROM (${kept}) s
                    LEFT JOIN ${history} h ON h.ctid = s._stored
                    ${narrowed first}) s
                  LEFT JOIN paired v ON ${v is s} AND v._stretch = s._lender
                  WHERE (${implied}) IS NOT TRUE)
                ${writes}
                """)
            .with(
                "stored", histories.observations("s._origin <> 'arrived' AND s._withdrawn IS NULL"))
            .with("arrived", new Newcomers(db, histories).candidates(arrivals))
            .with("stages", timeline)
            .with("last", timeline.last())
            .with("pairing", new Pairing(db, history, marked).tables())
            .with("history", history)
            .with(
                "entry",
                versions
                    .entry(db.ledger().entry().add("_entry", "tid"), Alias.work("v"))
                    .set("_entry", "s._entry"))
            .with("entry fits", entryFits())
            .with(
                "stays",
                "s._entry_fits AND (s._entry_from, s._entry_table, s._entry_address) IS NOT DISTINCT FROM (v._from, v._table, v._address)")
            .with("kept", versions.kept(timeline.has("_repeats")))
            .with("v is s", db.sameKey("v", "s"))
            .with(
                "implied",
                Sql.all(
                    versions.standsFor(Alias.work("v")),
                    !db.kind().restates()
                        ? knownRun()
                        :
                        // Only the runs' numbers order two scopes that have a key at one time.
                        Sql.when(db.kind().scoped(), "s._alone")))
            .with("writes", Sql.unionAll(writes)));
  }

  /**
   * With no entry, only the journal's record of a row's insert can say which run brought an
   * observation.
   */
  private String knownRun() {
    return "CASE WHEN s._stored IS NULL THEN v._address IS NULL AND v._implies ELSE s._origin = 'row' AND s._stored = v._row END";
  }

  /** Whether the stored entry h of observation s is still right, its version aside. */
  private String entryFits() {
    return Sql.all(
        "h._entry IS NOT NULL AND h._outdated IS NOT TRUE",
        "h._at IS NOT DISTINCT FROM s._at",
        "h._opens IS NOT DISTINCT FROM CASE WHEN s._lender IS NOT NULL AND s._visible THEN s._breaks END",
        Alias.S.same(Alias.work("h"), db.dimension().inheriting()));
  }

  private Columns.Row write(String write) {
    return table.row().from("s", db.columns(db.dimension().key())).set("_write", write);
  }

  private Template rows(String removes) {
    boolean versioned = db.dimension().history();
    return db.sql(
            """
            SELECT ${version} FROM paired s WHERE _address IS NULL OR _moved OR _revalued
            UNION ALL
            SELECT ${left over} FROM left_over s${still open}
            """)
        .with(
            "version",
            write("CASE WHEN _address IS NULL THEN 'insert' ELSE 'update' END")
                .from("s", versions.columns())
                .from("s", "_table", "_address", "_revalued"))
        .with(
            "left over",
            write(db.text("CASE WHEN " + removes + " THEN 'delete' ELSE 'update' END"))
                .from("s", db.columns(db.dimension().attributes()))
                .from("s", "_table", "_address")
                .set("_from", "s._at")
                .set(
                    "_to",
                    versioned ? db.periods().lessGap("s._at") : db.periods().time("infinity"))
                .set("_status", "'H'"))
        .when("still open", !versioned, " WHERE _to IS NULL OR " + removes);
  }

  private Template entries() {
    return db.sql(
            """
            SELECT ${new} FROM entry s WHERE NOT _stays
            UNION ALL
            SELECT ${spent} FROM ${history} s
            WHERE (_origin = 'entry' OR _kind = 'older') AND _entry IS NOT NULL AND NOT EXISTS (SELECT FROM entry e WHERE _stays AND e._entry = s._entry)
            """)
        .with("new", write("'entry'").from("s", db.ledger().entry()))
        .with("spent", write("'spent'").from("s", "_entry"))
        .with("history", history);
  }

  private String losers(Object rejected) {
    Columns observation = db.ledger().observation();
    return Sql.unionAll(
        List.of(
            db.sql(
                    "SELECT ${lost} FROM timeline s LEFT JOIN ${history} h ON h.ctid = s._stored WHERE ${is lost}")
                .with(
                    "lost", write("'lost'").from("s", observation).from("h", "_table", "_address"))
                .with("history", history)
                .with("is lost", versions.isLost()),
            rejected.toString().isEmpty()
                ? ""
                : db.sql("SELECT ${lost} FROM (\n  ${rejected}) s")
                    .with(
                        "lost",
                        write("'lost'").from("s", observation).set("_at", db.periods().time(null)))
                    .with("rejected", rejected)));
  }

  /**
   * A key ends if it is left with no open version, and had one or gets one that is past all the
   * others.
   */
  private Template endings() {
    return db.sql(
            """
            SELECT ${ended}
            FROM (SELECT ${key}, _to IS NULL AS _open, _was_open, CASE WHEN _address IS NULL THEN _from END AS _new_from, _old_to FROM paired
                  UNION ALL SELECT ${key}, false, _to IS NULL, NULL, _to FROM left_over) s
            WHERE EXISTS (SELECT FROM timeline WHERE _kind ${is deletion}) OR EXISTS (SELECT FROM left_over)
            GROUP BY ${key} HAVING NOT bool_or(_open) AND (bool_or(_was_open) OR max(_new_from) >= coalesce(max(_old_to), '-infinity'))
            """)
        .with("ended", write("'ended'"));
  }

  private String replacements() {
    return "SELECT " + write("'replaced'") + " FROM timeline s WHERE _visible AND _displaces = _at";
  }

  /**
   * A placeholder that a version takes over leaves its start and its values as a floor. That turns
   * back into a placeholder if the key loses its last version.
   */
  private Template takeovers() {
    Columns.Row floor =
        write("_step")
            .from("s", db.columns(db.dimension().attributes()))
            .from("s", "_entry")
            .set("_kind", "'floor'")
            .set("_at", "s._version_from");
    Columns.Row placeholder =
        write("_step")
            .from("s", "_entry")
            .set("_kind", "'placeholder'")
            .set("_at", db.periods().time("infinity"))
            .set("_version_from", "s._at")
            .set("_opens", "true");
    return db.sql(
            """
            SELECT ${floor}
            FROM ${history} s, unnest('{spent,entry}'::text[]) _step
            WHERE s._kind = 'placeholder' AND EXISTS (SELECT FROM paired l WHERE ${l is s} AND l._stretch > 0)
            UNION ALL
            SELECT ${placeholder}
            FROM ${history} s, unnest('{spent,entry}'::text[]) _step
            WHERE s._kind = 'floor' AND EXISTS (SELECT FROM paired l WHERE ${l is s} AND l._stretch = 0)
            """)
        .with("floor", floor)
        .with("placeholder", placeholder)
        .with("history", history);
  }

  /** A tombstone ends where its key lives again. */
  private Template tombstones() {
    PeriodSql periods = db.periods();
    return db.sql(
            """
            SELECT ${write}
            FROM (SELECT s.ctid AS _row, min(l._from) AS _end FROM ${history} s
                  JOIN paired l ON ${l is s} AND coalesce(l._to > s._at, true) AND coalesce(l._from < s._to, true)
                  WHERE s._state = 'tombstone' GROUP BY 1) t
            JOIN ${history} s ON s.ctid = t._row
            """)
        .with(
            "write",
            write("'update'")
                .from("s", db.columns(db.dimension().attributes()))
                .from("s", "_table", "_address", "_number")
                .set("_from", "s._at")
                .set(
                    "_to",
                    "CASE WHEN t._end > s._at THEN "
                        + periods.validTo("s._at", "t._end")
                        + " ELSE "
                        + periods.lessGap("s._at")
                        + " END")
                .set("_status", "'H'"))
        .with("history", history);
  }
}
