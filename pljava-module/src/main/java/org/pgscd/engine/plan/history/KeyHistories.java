package org.pgscd.engine.plan.history;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Gathers what is stored of some keys: their rows, their entries with all values filled in, and
 * their marks.
 */
public final class KeyHistories {
  private final DimensionSql db;
  private final TimeRules rules;
  private final WorkTable table;

  public KeyHistories(DimensionSql db, TimeRules rules) {
    this.db = db;
    this.rules = rules;
    table =
        db.workTable(
            "history",
            db.ledger()
                .observation() // A row that stands for no observation has no _kind.
                .add(
                    "_origin",
                    "text") // row, entry or mark; or arrived, for one that is not stored yet
                .add("_withdrawn", "boolean") // whether an undo has taken the observation away
                .add("_partial", "boolean") // whether only part of the key's history is here
                .add("_skipped", "bigint") // how many of the key's first versions are not
                .add(
                    "_row_from",
                    db.term("time")) // the start of the row whose version it has been part of
                .add("_entry", "tid") // the entry's address
                .add("_version_from", db.term("time")) // as the entry has it
                .add("_opens", "boolean") // as the entry has it
                .add(
                    "_outdated",
                    "boolean") // whether the entry does not yet say which columns it lacks
                .add(
                    "_table",
                    "oid") // with _address, the row, or the one that the entry borrows from
                .add("_address", "tid")
                .add("_age", "int") // of a row, in transactions since it was written
                .add("_state", "text") // of a row: version, retired or tombstone
                .add("_to", db.term("time")) // of a row, as are the next two
                .add("_status", "text")
                .add("_number", "bigint"));
  }

  public WorkTable table() {
    return table;
  }

  TimeRules rules() {
    return rules;
  }

  /** A timeline over a query named candidate, which has the columns of {@link #observations}. */
  Timeline timeline() {
    return new Timeline(db, rules, candidate());
  }

  /** Its stages up to the one that has each observation at its place, with its values. */
  public Pipeline resolved() {
    return timeline().resolved(table);
  }

  /**
   * Fills the table.
   *
   * @param bounded whether the keys have the _first and _last times of their new rows, and for a
   *     sequence their _lowest position
   */
  public Step gather(Object keys, boolean bounded) {
    Dimension dimension = db.dimension();
    boolean thins =
        bounded
            && dimension.history()
            && dimension.addedLater().isEmpty()
            && rules.reach() != TimeRules.Reach.EVERYTHING;
    return db.fill(
        "Gather what is stored of the keys that need the general rules.",
        table,
        db.sql(
                """
                WITH keys AS MATERIALIZED (
                  ${keys}),
                dimension_row AS MATERIALIZED (
                  SELECT s._partial, s._skipped, d.* FROM keys s, LATERAL (
                    SELECT ${d.values}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _at, ${d.to} AS _to, ${d.end} AS _end,
                           CASE WHEN ${d.retired} THEN 'retired' WHEN ${d.tombstone} THEN 'tombstone' ELSE 'version' END AS _state,
                           ${d.status} AS _status, ${d.number} AS _number, age(d.xmin) AS _age
                    FROM ${dimension} d WHERE ${d is s} AND ${d.member}${recent} ${one key at a time}) d),
                entry AS MATERIALIZED (
                  SELECT s._partial, s._skipped, l.* FROM keys s, LATERAL (SELECT ctid AS _entry, * FROM ${ledger} l WHERE ${l is s} ${one key at a time}) l
                  WHERE NOT s._partial${nearby}),
                stored AS (
                  SELECT ${row}
                  FROM dimension_row r
                  LEFT JOIN (SELECT DISTINCT ${key}, ${opened} AS _opened FROM entry WHERE ${opening}) l ON ${l is r} AND l._opened = r._at
                  UNION ALL
                  SELECT ${entry}
                  FROM entry l LEFT JOIN dimension_row r ON ${l is r} AND r._state = 'version' AND r._at = l._version_from
                  WHERE l._version_from IS NULL OR r._at IS NOT NULL${ended})
                ${with lacks}
                """)
            .with(
                "keys",
                thins
                    ? new PartialHistories(db, rules.reach()).keys(keys)
                    : db.sql(
                            "SELECT *, false AS _partial, NULL::bigint AS _skipped FROM (\n  ${keys}) s")
                        .with("keys", keys))
            .when("recent", thins, " AND (${d.from} < s._cut) IS NOT TRUE")
            .with("d.values", Alias.D.selected(dimension.carried()))
            .with(
                "nearby",
                thins ? "\n" + new PartialHistories(db, rules.reach()).nearbyEntries() : "")
            .with("row", row())
            .with("opened", dimension.history() ? "_version_from" : db.periods().time("-infinity"))
            .with(
                "opening",
                db.text(
                    dimension.history()
                        ? "_opens"
                        : "_opens OR _kind ${is observation} OR _kind = 'retired'"))
            .with("l is r", db.sameKey("l", "r"))
            .with("entry", entry())
            .with("ended", dimension.history() ? "" : "\n" + endedBeforeUs())
            .with("with lacks", withLacks()));
  }

  private Columns.Row row() {
    String implies = "CASE WHEN r._state = 'version' AND l._opened IS NULL THEN %s END";
    return table
        .row()
        .from("r", db.columns(db.dimension().carried()))
        .from(
            "r",
            "_at",
            "_partial",
            "_skipped",
            "_table",
            "_address",
            "_age",
            "_state",
            "_to",
            "_status",
            "_number")
        .set("_stated_at", "r._at")
        .set("_origin", "'row'::text")
        .set("_kind", implies.formatted("'live'"))
        .set("_row_from", implies.formatted("r._at"));
  }

  private Columns.Row entry() {
    LedgerSql ledger = db.ledger();
    Columns.Row entry =
        table
            .row()
            .from("l", ledger.observation())
            .from("l", "_partial", "_skipped", "_entry", "_version_from", "_opens")
            .from("r", "_table", "_address")
            .set("_stated_at", "coalesce(l._stated_at, l._at)")
            .set(
                "_origin",
                db.text("CASE WHEN l._kind ${is observation} THEN 'entry' ELSE 'mark' END"))
            .set(
                "_row_from",
                db.text("CASE WHEN l._opens IS NOT NULL AND l._kind ${is live} THEN r._at END"));
    for (Attribute attribute : db.dimension().attributes()) {
      String value = ledger.value(attribute, Alias.work("r"));
      entry.set(
          Alias.BARE.value(attribute),
          attribute.carried().addedLater()
              ? "CASE WHEN NOT " + ledger.isIn(attribute, "l._lacks") + " THEN " + value + " END"
              : value);
    }
    return entry;
  }

  /** A type 1 row that came to us already ended has no time for that. */
  private Template endedBeforeUs() {
    String longAgo = db.periods().time("4713-01-01 BC");
    return db.sql(
            """
            UNION ALL
            SELECT ${absence} FROM dimension_row r
            WHERE r._to IS NOT NULL AND NOT EXISTS (SELECT FROM entry l WHERE ${l is r} AND (l._kind ${is observation} OR l._kind = 'retired'))
            """)
        .with(
            "absence",
            table
                .row()
                .from("r", db.columns(db.dimension().key()))
                .set("_origin", "'entry'")
                .set("_kind", "'absent'")
                .set("_at", longAgo)
                .set("_stated_at", longAgo))
        .with("l is r", db.sameKey("l", "r"));
  }

  /** A mark of kind older says that all of its key's observations are older than some columns. */
  private String withLacks() {
    List<Attribute> late = db.dimension().addedLater();
    if (late.isEmpty()) {
      return "TABLE stored";
    }
    LedgerSql ledger = db.ledger();
    String lacks =
        ledger.setOf(
            late,
            attribute ->
                Sql.any(
                    ledger.isIn(attribute, "s._lacks"),
                    Sql.literal(attribute.name())
                        + " = ANY (l._columns) AND num_nulls("
                        + Alias.S.value(attribute)
                        + ") = 1"));
    return db.sql(
            """
            SELECT ${row} FROM stored s
            LEFT JOIN (SELECT ${key}, array_agg(_name) AS _columns FROM entry, unnest(_columns) _name WHERE _kind = 'older' GROUP BY ${key}) l
                   ON ${l is s}
            """)
        .with(
            "row",
            table
                .row()
                .from("s", table.columns())
                .set("_lacks", db.text("CASE WHEN s._kind ${is live} THEN ") + " " + lacks + " END")
                .set("_outdated", "l._columns IS NOT NULL"))
        .toString();
  }

  /** The columns with which an observation enters the {@link Timeline}. */
  Columns candidate() {
    return db.ledger()
        .observation()
        .add("_stored", "tid") // its address here, unless it is new
        .add("_row_from", db.term("time"))
        .addIf(db.dimension().inherits(), "_partial", "boolean")
        .addIf(db.dimension().history(), "_skipped", "bigint")
        .add(
            "_displaces",
            db.term("time")); // the time of a stored one in its slot that has other values
  }

  /** The observations here that meet a condition, as candidates. */
  public Template observations(String condition) {
    return db.sql("SELECT ${row} FROM ${history} s WHERE ${condition}")
        .with("row", candidate().row().from("s", table.columns()).set("_stored", "s.ctid"))
        .with("history", table)
        .with("condition", Sql.likely(db.text("s._kind ${is observation}") + " AND " + condition));
  }

  /** Takes away the observations s that meet a condition. */
  public Step withdraw(String comment, String condition) {
    return db.run(
        comment,
        db.sql(
                "UPDATE ${history} s SET _withdrawn = true WHERE s._kind ${is observation} AND ${condition}")
            .with("history", table)
            .with("condition", condition));
  }

  /** Whether a live observation of the key of a row s was withdrawn. */
  public String hasLostRow() {
    return db.sql(
            "(${s.key}) IN (SELECT ${key} FROM ${history} WHERE _withdrawn AND _kind ${is live})")
        .with("history", table)
        .toString();
  }

  /** Comes once the rows are written. */
  public Step dropPinsOfLostVersions() {
    return db.run(
        "Drop the pins of the versions that are gone.",
        db.sql(
                """
                DELETE FROM ${ledger} WHERE ctid = ANY (ARRAY(
                  SELECT s._entry FROM ${history} s JOIN ${history} l ON ${l is s} AND l._at = s._at AND l._state = 'version'
                  WHERE s._kind = 'pin'
                    AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND ${d.version} AND ${d.from} = s._at ${one key at a time})))
                """)
            .with("history", table));
  }

  /** Puts in the observations of a query. */
  public Step add(String comment, Object observations) {
    return db.run(
        comment,
        db.sql("INSERT INTO ${history} SELECT ${row} FROM (\n  ${observations}) s")
            .with("history", table)
            .with(
                "row", table.row().from("s", db.ledger().observation()).set("_origin", "'arrived'"))
            .with("observations", observations));
  }

  /** The observations here that are not stored yet. */
  public String arrived() {
    return "SELECT * FROM " + table + " WHERE " + Sql.likely("_origin = 'arrived'");
  }
}
