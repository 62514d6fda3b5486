package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalQueries;
import org.pgscd.engine.plan.table.PeriodSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Rule 6: works out all that must be written for what is stored to follow the timeline. Each step
 * fills a work table, since the planner knows a table's size and can only guess at a join's.
 */
public final class Differences {
  private final DimensionSql db;
  private final KeyHistories histories;
  private final WorkTable history;
  private final Writes writes;
  private final Pipeline stages;
  private final Versions versions;
  private final WorkTable timeline;
  private final WorkTable paired;

  public Differences(DimensionSql db, KeyHistories histories, Writes writes) {
    this.db = db;
    this.histories = histories;
    this.writes = writes;
    history = histories.table();
    stages = histories.timeline().cut(null);
    versions = new Versions(db, histories.rules(), stages);
    timeline = db.workTable("timeline", new Columns());
    paired = db.workTable("paired", new Columns());
  }

  /**
   * Adds to the table of writes.
   *
   * @param arrivals new observations at their places, each with the _row_from that it belongs to,
   *     if known
   * @param unplaced observations that are lost with no place, if any
   * @param removes whether a row with no version is deleted, and not retired
   */
  public List<Step> add(Object arrivals, Object unplaced, String removes) {
    return List.of(
        db.count(
            "Look for marks that hold a version's start.",
            db.sql(
                    "SELECT count(*) AS marks FROM ${history} WHERE _kind IN ('pin', 'floor', 'placeholder')")
                .with("history", history),
            "marks"),
        Step.when("@@marks = 0", new Deferred(() -> derive(arrivals, false))),
        Step.when("@@marks > 0", new Deferred(() -> derive(arrivals, true))),
        compare(unplaced, removes),
        Step.lazily(
            () ->
                histories.rules().identityOfLosers().isEmpty()
                    ? List.of()
                    : List.of(dropRepeatedLosers())),
        Step.when(
            "@@marks > 0",
            new Deferred(
                () ->
                    List.of(
                        insert(
                            "Move the marks of placeholders.",
                            "",
                            new Marks(db, history, writes).takeovers())))));
  }

  private List<Step> derive(Object arrivals, boolean marked) {
    Pipeline cut = marked ? histories.timeline().cut(history) : stages;
    return List.of(
        db.fill(
            "Put each key's observations, old and new, in order"
                + Sql.when(marked, ", minding the marks")
                + ".",
            timeline,
            db.sql(
                    """
                    WITH candidate AS (
                      ${stored}
                      UNION ALL
                      ${arrived}),
                    ${stages}
                    SELECT ${columns} FROM ${last}
                    """)
                .with(
                    "stored",
                    histories.observations("s._origin <> 'arrived' AND s._withdrawn IS NULL"))
                .with("arrived", new NewObservations(db, histories).candidates(arrivals))
                .with("stages", cut)
                .with("columns", Sql.list(stages.columns()))
                .with("last", cut.last())),
        db.fill(
            "Cut them into versions, and pair each with its row.",
            paired,
            db.sql("WITH timeline AS NOT MATERIALIZED (TABLE ${timeline}),\n${pairing}")
                .with("timeline", timeline)
                .with("pairing", new Pairing(db, versions, history, marked).query())));
  }

  /** A row that loses each time that it is sent belongs to the run that sent it first. */
  private Step dropRepeatedLosers() {
    TimeRules rules = histories.rules();
    String lost =
        "SELECT * FROM " + writes.table() + db.text(" WHERE _write = 'lost' AND _run = @run");
    return db.run(
        "Do not journal again what has lost before.",
        db.sql(
                """
                WITH last_loser AS MATERIALIZED (
                  SELECT DISTINCT ON (${key}, ${identity}) * FROM (
                    ${losers}) s
                  ORDER BY ${key}, ${identity}, _lost_in DESC, _run DESC NULLS LAST)
                DELETE FROM ${writes} s USING last_loser l
                WHERE s._write = 'lost' AND s._run = @run AND ${l is s} AND (l._at IS NULL) = (s._at IS NULL) AND ${same}
                """)
            .with("identity", Sql.list(rules.identityOfLosers(), "_at IS NULL"))
            .with(
                "losers",
                new JournalQueries(db)
                    .losers(db.text("(SELECT DISTINCT ${key} FROM (") + lost + ") k)", "true"))
            .with("writes", writes.table())
            .with("same", new NewObservations(db, histories).isStored()));
  }

  private Step insert(String comment, Object tables, Object rows) {
    return db.run(
        comment,
        db.sql(
                """
                WITH timeline AS NOT MATERIALIZED (TABLE ${timeline}), paired AS NOT MATERIALIZED (TABLE ${paired})${tables}
                INSERT INTO ${writes}
                ${rows}
                """)
            .with("timeline", timeline)
            .with("paired", paired)
            .with("tables", tables)
            .with("writes", writes.table())
            .with("rows", rows));
  }

  private Step compare(Object unplaced, String removes) {
    List<Object> parts =
        new ArrayList<>(List.of(rows(removes), entries(), losers(unplaced), endings()));
    parts.add(
        histories.rules().storesOnlyChanges() && stages.has("_lacks")
            ? new Marks(db, history, writes).stillOlder()
            : "");
    parts.add(db.dimension().has(Service.TOMBSTONE) ? tombstones() : "");
    parts.add(db.dimension().history() ? replacements() : "");
    parts.add(new Marks(db, history, writes).retirements(removes));
    return insert(
        "Find what differs from what is stored.",
        db.sql(
                """
                ,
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
                  LEFT JOIN paired v ON ${v is s} AND v._stretch = s._version
                  WHERE (${implied}) IS NOT TRUE)
                """)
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
            .with("kept", versions.kept())
            .with("v is s", db.sameKey("v", "s"))
            .with(
                "implied",
                Sql.all(
                    versions.standsFor(Alias.work("v")),
                    !histories.rules().findsRunsByTime()
                        ? knownRun()
                        :
                        // Only the runs' numbers order two scopes that have a key at one time.
                        Sql.when(db.dimension().scoped(), "s._first_in_slot"))),
        Sql.unionAll(parts));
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
        "h._opens IS NOT DISTINCT FROM CASE WHEN s._version IS NOT NULL AND s._visible THEN s._starts_stretch END",
        Alias.S.same(Alias.work("h"), db.dimension().inheriting()));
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
            writes
                .row("CASE WHEN _address IS NULL THEN 'insert' ELSE 'update' END")
                .from("s", versions.columns())
                .from("s", "_table", "_address", "_revalued"))
        .with(
            "left over",
            writes
                .row("CASE WHEN " + removes + " THEN 'delete' ELSE 'update' END")
                .from("s", db.columns(db.dimension().attributes()))
                .from("s", "_table", "_address")
                .set("_from", "s._at")
                .set(
                    "_to",
                    versioned ? db.periods().lessGap("s._at") : db.periods().time("infinity"))
                .set("_status", "'H'"))
        .with("still open", Sql.when(!versioned, " WHERE _to IS NULL OR " + removes));
  }

  private Template entries() {
    return db.sql(
            """
            SELECT ${new} FROM entry s WHERE NOT _stays
            UNION ALL
            SELECT ${spent}
            FROM (SELECT _entry FROM ${history} WHERE _entry IS NOT NULL AND ${replaceable} EXCEPT SELECT _entry FROM entry WHERE _stays) s
            """)
        .with("new", writes.row("'entry'").from("s", db.ledger().entry()))
        .with("spent", writes.table().row().set("_write", "'spent'").from("s", "_entry"))
        .with("replaceable", Sql.likely("_origin = 'entry' OR _kind = 'older'"))
        .with("history", history);
  }

  private String losers(Object unplaced) {
    Columns observation = db.ledger().observation();
    return Sql.unionAll(
        List.of(
            db.sql(
                    "SELECT ${lost} FROM timeline s LEFT JOIN ${history} h ON h.ctid = s._stored WHERE ${is lost}")
                .with(
                    "lost",
                    writes.row("'lost'").from("s", observation).from("h", "_table", "_address"))
                .with("history", history)
                .with("is lost", versions.isLost()),
            unplaced.toString().isEmpty()
                ? ""
                : db.sql("SELECT ${lost} FROM (\n  ${unplaced}) s")
                    .with(
                        "lost",
                        writes
                            .row("'lost'")
                            .from("s", observation)
                            .set("_at", db.periods().time(null)))
                    .with("unplaced", unplaced)));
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
        .with("ended", writes.row("'ended'"));
  }

  private String replacements() {
    return "SELECT "
        + writes.row("'replaced'")
        + " FROM timeline s WHERE _visible AND _displaces = _at";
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
            writes
                .row("'update'")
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
