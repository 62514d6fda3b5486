package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Migrates a ledger of format 3, in place and in the caller's transaction. This class is frozen: it
 * spells out both formats, and must not follow later changes of either.
 *
 * <p>No column is dropped, since sets of columns are kept by their places. What this gets wrong
 * shows when the caller derives every key afterwards.
 */
public record Format4(DimensionSql db) {
  /** The attributes that the ledger has a column for. */
  private List<Attribute> attributes() {
    return db.dimension().where(db.ledger()::has);
  }

  private boolean has(String column) {
    return db.dimension().ledger().columns().containsKey(column);
  }

  /** A list with a pattern for each attribute, which starts with a comma. */
  private String each(Function<Attribute, String> pattern) {
    return more(Sql.list(attributes(), pattern));
  }

  private static String more(String list) {
    return Sql.when(!list.isEmpty(), ", " + list);
  }

  private Template sql(String template) {
    return db.sql(template)
        .with("observation", "('live', 'reopened', 'deleted', 'absent')")
        .with("names", each(Sql::workName))
        .with("first load", db.text("nullif(@first_run, '')::bigint"))
        .with("has losers", journalHasLosers());
  }

  /** The columns that order the observations of one key and time. */
  private List<String> order() {
    return db.reading().loadedAt() != null && !db.reading().dated()
        ? List.of()
        : db.ledger().orderNames().stream().filter(this::has).toList();
  }

  boolean journalHasLosers() {
    return db.dimension().journal().columns().containsKey("_brought_by");
  }

  public Step steps() {
    return Step.of(
        db.executeEach(
            "Add the columns of format 4.",
            "SELECT scd._execute('DROP INDEX ' || indexrelid::regclass) FROM pg_index WHERE indrelid = ${ledger oid} AND NOT indisprimary AND indpred IS NOT NULL",
            """
            ALTER TABLE ${whole ledger} ADD _retracted_by bigint, ADD _like bigint, ADD _like_at ${time}, ADD _seen_at ${time}, ADD _ends_at ${time},
              ADD _renews boolean, ADD _overruled smallint, ADD _origin smallint, ADD _restored bigint[], ADD _patch text[]
            """),
        db.let(
            "Find the first load, and the times of the full extracts.",
            """
            SELECT (SELECT concat(max(run_id)) FROM scd._change WHERE dimension = ${label} AND first_load) AS @=first_run,
                   (SELECT coalesce(array_agg(run_id), '{}')::text FROM scd._change WHERE dimension = ${label} AND operation = 'prune') AS @=prunes,
                   (SELECT coalesce(array_agg(run_id), '{}')::text FROM scd._change WHERE dimension = ${label} AND operation = 'merge') AS @=merges,
                   (SELECT coalesce(jsonb_agg(e), '[]') FROM (SELECT run_time::${time} AS at, run_id AS run, scope FROM scd._extract WHERE dimension = ${label}) e) AS @=extracts
            """),
        db.run(
            "Let no two entries of a key share a number, as those of format 1 did.",
            """
            UPDATE ${ledger} l SET _id = s._id
            FROM (SELECT ctid AS _entry, min(_id) OVER () - row_number() OVER (ORDER BY _id DESC) AS _id FROM ${ledger} WHERE _id <= 0) s
            WHERE l.ctid = s._entry
            """),
        db.run("Record the observations that only a row stood for.", recordImpliedRows()),
        db.run("Keep the values that repeats have borrowed from a row.", recordSharedValues()),
        db.run("Give each entry the values that it borrowed.", returnBorrowedValues()),
        db.run("Say which columns each entry is older than.", markOlder()),
        journalHasLosers()
            ? db.run("Bring the observations that lost back from the journal.", recordLosers())
            : Step.NONE,
        db.timing().sequenced() && !db.reading().dated() && order().equals(db.ledger().orderNames())
            ? db.run("Without a time, a position that had been passed is a repeat.", dropPassed())
            : Step.NONE,
        attributes().isEmpty() ? Step.NONE : turnCorrectionsIntoPatches(),
        db.run("Give each observation its own time and values.", retime()),
        attributes().isEmpty() ? Step.NONE : widenPatches(),
        db.reading().dated() ? Step.NONE : overruleUnderPlaceholders(),
        db.run(
            "Drop the marks that are needed no more.",
            "DELETE FROM ${ledger} WHERE _kind IN ('older', 'wrong', 'right', 'unobserved')"),
        db.run("The journal keeps only rows.", "DELETE FROM ${journal} WHERE _action = 'l'"),
        finish());
  }

  /**
   * A key that has only one row, from the first load, stays unrecorded. A merge that moved a row's
   * start back brought the observation that the row stands for. A row whose start an undo moved
   * forward gets no run here, so that {@link #retime} gives it the extract of that time.
   */
  private Template recordImpliedRows() {
    return sql("""
            INSERT INTO ${ledger} (${key}, _at, _kind, _version_from, _opens, _shares, _run)
            SELECT ${s.key}, s._from, 'live', s._from, true, true, coalesce(${mover}, inserted._run, CASE WHEN (moved._former < s._from) IS NOT TRUE OR ${at first load} THEN ${first load} END)
            FROM (SELECT ${d.key}, ${d.row} AS _row, ${d.from} AS _from, ${d.current} AS _current, count(*) OVER (PARTITION BY ${d.key values}) AS _rows, ${d.version} AS _version
                  FROM ${dimension} d WHERE ${d.member}) s
            LEFT JOIN (${has losers?SELECT ${key}, _at, max(_run) AS _run FROM ${journal} WHERE _action = 'i' GROUP BY ${key}, _at}
                       ${not has losers?SELECT ${key}, _at, _run FROM ${ledger} WHERE false}) inserted ON ${inserted is s} AND inserted._at = s._from
            LEFT JOIN (SELECT DISTINCT ${key}, ${history?_version_from}${not history?'-infinity'::${time}} AS _from FROM ${ledger} WHERE _opens${not history? OR _kind IN ${observation} OR _kind = 'retired'}) opened ON ${opened is s} AND opened._from = s._from
            LEFT JOIN (SELECT DISTINCT ${key}, true AS _recorded FROM ${ledger} UNION SELECT ${key}, true FROM ${journal} WHERE _action = 'l') recorded ON ${recorded is s}
            LEFT JOIN (SELECT DISTINCT ON (${key}, _row) ${key}, _row, _run, (_old ->> ${start})::${time} AS _former FROM ${journal}
                       WHERE _action = 'u' AND _old ? ${start} ORDER BY ${key}, _row, _run DESC) moved ON ${moved is s} AND moved._row = s._row
            WHERE _version AND opened._from IS NULL AND (_recorded OR _rows > 1 OR _current IS NOT TRUE OR coalesce(${mover}, inserted._run) IS NOT NULL OR moved._former < s._from)
            ORDER BY ${s.key}
            """)
        .with(
            "at first load",
            sql(
                "s._from IN (SELECT at FROM jsonb_to_recordset(@extracts) e (at ${time}, run bigint) WHERE run = ${first load})"))
        .with(
            "start",
            db.dimension().history()
                ? Sql.literal(db.dimension().column(Service.VALID_FROM).name())
                : "NULL::text")
        .with(
            "mover",
            db.text(
                "CASE WHEN moved._former > s._from AND moved._run = ANY (@merges::bigint[]) THEN moved._run END"));
  }

  /** Whether entry l borrows every NULL that it has. */
  private String borrowsAll() {
    return db.text(
        "l._kind = 'live' AND l._opens IS NOT TRUE AND l._shares AND l._nulls IS NULL AND l._lacks IS NULL AND l._unstated IS NULL"
            + " AND NOT EXISTS (SELECT FROM ${ledger} mark WHERE ${mark is l} AND mark._at = 'infinity' AND mark._kind IN ('older', 'right'))");
  }

  private Template recordSharedValues() {
    return sql("""
            INSERT INTO ${ledger} (${key}, _at, _kind${names})
            SELECT ${d.key}, ${d.from}, 'values'${values} FROM ${dimension} d
            WHERE ${d.version} AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._version_from = ${d.from} AND ${borrows all})
            ORDER BY ${d.key values}
            """)
        .with("values", each(Alias.D::value))
        .with("borrows all", borrowsAll());
  }

  private Template returnBorrowedValues() {
    return sql("""
            UPDATE ${ledger} l SET _like_at = CASE WHEN s._shared THEN s._from END, _like = CASE WHEN s._shared THEN s._base END${values}
            FROM (SELECT l.ctid AS _entry, ${d.carried}, ${d.from} AS _from, base._id AS _base, (base._id IS NOT NULL AND ${borrows all}) IS TRUE AS _shared
                  FROM ${ledger} l JOIN ${dimension} d ON ${l is d} AND ${d.version} AND ${d.from} = l._version_from
                  LEFT JOIN ${ledger} base ON ${base is l} AND base._at = l._version_from AND base._kind = 'values'
                  WHERE l._kind IN ('live', 'reopened')) s
            WHERE l.ctid = s._entry
            """)
        .with("values", each(this::borrowed))
        .with("borrows all", borrowsAll());
  }

  private String borrowed(Attribute attribute) {
    String pattern =
        attribute.role() == Role.TRACK && !attribute.addedLater()
            ? "%1$s = CASE WHEN NOT s._shared THEN s.%1$s END"
            : "%1$s = CASE WHEN NOT s._shared AND l._shares AND NOT %2$s THEN coalesce(l.%1$s, s.%1$s) ELSE l.%1$s END";
    return pattern.formatted(Sql.workName(attribute), db.ledger().isIn(attribute, "l._nulls"));
  }

  /** Format 3 kept in an entry the value that it had inherited, or been filled with. */
  private String own(Attribute attribute) {
    String silent = db.ledger().isIn(attribute, "l._unstated || l._lacks");
    return "%1$s = CASE WHEN NOT %2$s THEN l.%1$s END".formatted(Sql.workName(attribute), silent);
  }

  private Template markOlder() {
    List<Attribute> newer = attributes().stream().filter(Attribute::addedLater).toList();
    Function<Attribute, CharSequence> lacks =
        each ->
            "%s OR %s = ANY (_names) AND num_nulls(%s) = 1"
                .formatted(
                    db.ledger().isIn(each, "l._lacks"),
                    Sql.literal(each.name()),
                    Alias.L.value(each));
    return sql("""
            UPDATE ${ledger} l SET _lacks = ${lacks}
            FROM (SELECT ${key}, array_agg(_name) AS _names FROM ${ledger}, unnest(_columns) _name WHERE _kind = 'older' GROUP BY ${key}) s
            WHERE ${l is s} AND l._kind IN ('live', 'reopened')
            """)
        .with("lacks", db.ledger().setOf(newer, lacks));
  }

  /**
   * The journal's observations l that lost, and that meet a condition. Each has as text the values
   * in which it differed from a row, and that row's later records have those that changed since.
   */
  Template losers(String condition) {
    String pattern =
        "CASE WHEN was._old ? %1$s THEN (was._old ->> %1$s)::%2$s ELSE %3$s END AS %4$s";
    return sql("""
            SELECT ${l.key}, l._run, l._brought_by, l._kind, l._at, l._stated_at, l._order, l._unstated, l._lacks${values}
            FROM ${journal} l
            LEFT JOIN LATERAL (SELECT * FROM ${dimension} d WHERE ${lends} ${one key at a time}) d ON true
            CROSS JOIN LATERAL (
              SELECT coalesce(jsonb_object_agg(e._name, e._value ORDER BY later._run DESC), '{}') || coalesce(l._old, '{}') AS _old
              FROM ${journal} later, jsonb_each(later._old) e (_name, _value)
              WHERE ${later is l} AND later._old IS NOT NULL AND later._row = l._row AND later._action <> 'l' AND later._run >= l._run) was
            WHERE l._action = 'l' AND ${condition}
              AND NOT EXISTS (SELECT FROM ${journal} removal WHERE ${removal is l} AND removal._action = 'l' AND removal._kind = 'removed' AND removal._run >= l._run)
            """)
        .with("condition", sql(condition))
        .with("lends", db.journal().isRowOf("l"))
        .with(
            "values",
            each(
                it ->
                    pattern.formatted(
                        Sql.literal(it.name()), it.type(), Alias.D.value(it), Sql.workName(it))));
  }

  /** One that a whole history replaced or withdrew is retracted by the run that did so. */
  private Template recordLosers() {
    List<String> ordering = new ArrayList<>(order());
    Stream.of(db.reading().dated() ? "_row_at" : "_ended_at")
        .filter(this::has)
        .forEach(ordering::add);
    Function<String, String> typed =
        name ->
            "l._order[%s]::%s"
                .formatted(
                    ordering.indexOf(name) + 1, db.dimension().ledger().require(name).baseType());
    return sql("""
            INSERT INTO ${ledger} (${key}, _kind, _at, _stated_at, _run, _retracted_by, _unstated, _lacks${ordering}${names})
            SELECT ${l.key}, l._kind, l._at, l._stated_at, coalesce(nullif(l._brought_by, 0), inserted._run, ${first load}), ${withdrawn}, l._unstated, l._lacks${order}${names}
            FROM (${losers}) l
            LEFT JOIN (SELECT ${key}, _at, min(_run) AS _run FROM ${journal} WHERE _action = 'i' GROUP BY ${key}, _at) inserted
              ON ${inserted is l} AND inserted._at = l._stated_at AND inserted._run < l._run AND l._kind = 'live'
            ORDER BY ${l.key}
            """)
        .with(
            "losers",
            losers(
                "l._kind IN ${observation} AND l._at IS NOT NULL AND l._run <> ALL (@prunes::bigint[])"))
        .with("ordering", more(Sql.list(ordering)))
        .with("order", more(Sql.list(ordering, typed)))
        .with("withdrawn", db.reading().wholeHistory() ? "l._run" : "NULL::bigint");
  }

  private Template dropPassed() {
    return sql("""
            DELETE FROM ${ledger} l USING ${ledger} earlier
            WHERE ${earlier is l} AND l._kind IN ${observation} AND earlier._kind IN ${observation} AND earlier._run < l._run AND ${passed}
            """)
        .with("passed", db.ledger().compare("l", "<=", "earlier"));
  }

  private String valueAsText(String mark) {
    return db.byName(
        mark + "._columns[1]",
        each -> db.ledger().has(each) ? Alias.named(mark).value(each) + "::text" : "NULL");
  }

  /** The earliest correction of a column has the value that the source sent. */
  private Step turnCorrectionsIntoPatches() {
    Template corrections =
        sql("""
            SELECT ${wrong.key}, wrong._run, wrong._columns, wrong._stated_at AS _first, wrong._at AS _last, ${wrong value} AS _wrong, ${right value} AS _right
            FROM ${ledger} wrong JOIN ${ledger} put ON ${put is wrong} AND put._kind = 'right' AND put._run = wrong._run AND put._columns = wrong._columns
            WHERE wrong._kind = 'wrong'
            """)
            .with("wrong value", valueAsText("wrong"))
            .with("right value", valueAsText("put"));
    String pattern =
        "%1$s = CASE WHEN _right ? %2$s AND _right ->> %2$s IS NOT DISTINCT FROM l.%1$s::text THEN (_wrong ->> %2$s)::%3$s ELSE l.%1$s END";
    return Step.of(
        db.run(
                "Give corrected observations the values that their source had.",
                """
                UPDATE ${ledger} l SET _kind = l._kind${values}
                FROM (SELECT entry.ctid AS _entry, jsonb_object_agg(mark._columns[1], _wrong ORDER BY mark._run DESC) AS _wrong, jsonb_object_agg(mark._columns[1], _right ORDER BY mark._run) AS _right
                      FROM (${corrections}) mark JOIN ${ledger} entry ON ${entry is mark} AND coalesce(entry._stated_at, entry._at) BETWEEN _first AND _last
                      WHERE entry._kind IN ('live', 'reopened') GROUP BY 1) s
                WHERE l.ctid = s._entry
                """)
            .with("corrections", corrections)
            .with(
                "values",
                each(it -> pattern.formatted(Sql.workName(it), Sql.literal(it.name()), it.type()))),
        db.run(
                "Turn the marks of corrections into patches.",
                sql(
                    """
                    INSERT INTO ${ledger} (${key}, _kind, _run, _columns, _patch, _at, _ends_at, _seen_at)
                    SELECT ${key}, 'patch', _run, _columns, ARRAY[_wrong, _right], _first, _last + interval '1 microsecond',
                           least(_last, (SELECT max(_at) FROM ${ledger} entry WHERE ${entry is mark} AND _kind IN ${observation}))
                    FROM (${corrections}) mark ORDER BY ${key}
                    """))
            .with("corrections", corrections));
  }

  /**
   * Format 3 marked only the observations that were wrong. A patch covers their whole version, so
   * one of the first starts with that row, and one of the last has no end.
   */
  private Step widenPatches() {
    return db.run(
            "Let each patch reach as far as a correction does.",
            """
            UPDATE ${ledger} l
            SET _at = CASE WHEN ${spans} THEN '-infinity' ELSE least(${slot of l._at}, (
                  SELECT min(${d.from}) FROM ${dimension} d WHERE ${d is l} AND ${d.version} AND NOT EXISTS (
                    SELECT FROM ${ledger} earlier WHERE ${earlier is l} AND earlier._at < l._at AND earlier._kind IN ('live', 'deleted', 'absent')
                      AND (coalesce(earlier._run, 0) < l._run OR ${slot of earlier._at} = ${d.from})))) END,
                _ends_at = CASE WHEN NOT EXISTS (
                  SELECT FROM ${ledger} later WHERE ${later is l} AND later._at >= l._ends_at AND coalesce(later._run, 0) < l._run
                    AND (later._kind = 'live' OR later._kind IN ('deleted', 'absent') AND NOT ${spans})) THEN 'infinity' ELSE _ends_at END
            WHERE _kind = 'patch'
            """)
        .with(
            "spans",
            db.byName(
                "l._columns[1]",
                each -> "" + (each.role().spansVersions() || !db.dimension().history())));
  }

  /** Format 3 had the time of effect in _at, and the source's own in _stated_at. */
  private Template retime() {
    Reading reading = db.reading();
    boolean timed = db.timing().timedDeletions();
    String own = "coalesce(_stated_at, _at)";
    boolean hasRowTime = timed && has("_row_at") && !reading.fullExtract() && reading.dated();
    String ends = has("_ended_at") && !reading.dated() ? "coalesce(_ended_at, _at)" : own;
    boolean loadsAreTimes =
        has("_loaded_at")
            && reading.loadedAt() != null
            && TimeType.of(db.dimension().ledger().require("_loaded_at").baseType()).isPresent();
    String extract =
        "(SELECT max(run) FROM jsonb_to_recordset(@extracts) e (at ${time}, run bigint, scope jsonb) WHERE e.at = coalesce(_stated_at, _at) AND e.scope = ${scope})";
    String inserted =
        "(SELECT max(_run) FROM ${journal} j WHERE ${j is l} AND j._action = 'i' AND j._at = l._at)";
    return sql("""
            UPDATE ${ledger} l
            SET _kind = CASE WHEN _kind = 'reopened' THEN 'live' WHEN _kind = 'absent' AND _run IS NULL AND ${dated} THEN 'deleted' ELSE _kind END,
                _at = CASE WHEN _kind = 'placeholder' THEN _version_from WHEN _kind IN ('reopened', 'absent') AND ${dated} THEN _at WHEN _kind = 'deleted' THEN ${row time} ELSE ${own} END,
                _ends_at = CASE WHEN _kind = 'deleted' THEN ${ends} END,
                _seen_at = CASE WHEN ${turns} THEN coalesce(${loaded}, _at) END,
                _run = coalesce(_run, CASE WHEN _kind IN ${observation} THEN ${extract} END, CASE WHEN _kind = 'live' THEN coalesce(${inserted}, ${first load}) END),
                _stated_at = NULL, _version_from = NULL, _opens = NULL, _shares = NULL, _nulls = NULL${values}
            WHERE _kind IN ${observation} OR _kind = 'placeholder'
            """)
        .with("inserted", journalHasLosers() ? db.text(inserted) : "NULL")
        .with("own", own)
        .with("values", each(this::own))
        .with("row time", hasRowTime ? "coalesce(_row_at, " + own + ")" : own)
        .with("ends", timed ? ends : db.text("NULL::${time}"))
        .with(
            "loaded",
            db.text(
                loadsAreTimes
                    ? "CASE WHEN _kind <> 'reopened' THEN _loaded_at::${time} END"
                    : "NULL"))
        .with(
            "extract",
            reading.dated() || !reading.fullExtract() ? "NULL::bigint" : db.text(extract));
  }

  /** Format 3 did not record the absence that replaced such a key's only observation. */
  private Step overruleUnderPlaceholders() {
    return db.run(
        "An inferred member has no version.",
        """
        UPDATE ${ledger} l SET _overruled = 4 FROM ${ledger} mark
        WHERE ${mark is l} AND mark._kind = 'placeholder' AND l._kind = 'live'
          AND NOT EXISTS (SELECT FROM ${ledger} ending WHERE ${ending is l} AND ending._at = l._at AND ending._kind IN ('deleted', 'absent'))
        """);
  }

  private Step finish() {
    Step positions =
        db.execute("Index the positions.", "CREATE INDEX ON ${whole ledger} (${key}, ${order})")
            .with("order", Sql.list(order(), name -> name + " NULLS FIRST"));
    return Step.of(
        db.executeEach(
            "Name the format.",
            "ALTER TABLE ${whole ledger} DROP CONSTRAINT _scd_format_3",
            "ALTER TABLE ${whole ledger} ADD CONSTRAINT _scd_format_4 CHECK (true)",
            "CREATE INDEX ON ${whole ledger} (${key}) WHERE _kind IN ('patch', 'placeholder', 'floor', 'retired', 'erased', 'unplaced') OR _ends_at IS NOT NULL OR _renews",
            "CREATE INDEX ON ${whole ledger} (_retracted_by) WHERE _retracted_by IS NOT NULL",
            """
            SELECT scd._execute(format('GRANT SELECT (_ends_at, _seen_at, _retracted_by, _overruled) ON %s TO %s', attrelid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')))
            FROM pg_attribute, aclexplode(attacl) WHERE attrelid = ${ledger oid} AND attname = '_at'
            """),
        db.timing().sequenced() && !order().isEmpty() ? positions : Step.NONE);
  }
}
