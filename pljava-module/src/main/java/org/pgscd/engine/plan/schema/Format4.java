package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * Migrates a ledger of format 3, in place and in the caller's transaction. This class is frozen: it
 * spells out both formats, and must not follow later changes of either.
 *
 * <p>No column is dropped, since sets of columns are kept by their places. What this gets wrong
 * shows when the caller derives every key afterwards.
 */
public record Format4(DimensionSql db) {

  private static final String OBSERVATION = "('live', 'reopened', 'deleted', 'absent')";

  /** The attributes that the ledger has a column for. */
  private List<Attribute> attributes() {
    return db.dimension().attributes().stream()
        .filter(attribute -> has(Alias.workName(attribute.name())))
        .toList();
  }

  private boolean has(String column) {
    return db.dimension().ledger().columns().containsKey(column);
  }

  /** A list with a pattern for each attribute, which starts with a comma. */
  private String each(Function<Attribute, String> pattern) {
    return attributes().stream()
        .map(attribute -> ", " + pattern.apply(attribute))
        .collect(Collectors.joining());
  }

  private String name(Attribute attribute) {
    return Alias.BARE.value(attribute);
  }

  private Template sql(String template) {
    return db.sql(template)
        .with("table", Sql.name(db.dimension().ledger().name()))
        .with("oid", Sql.oid(db.dimension().ledger().name()))
        .with("observation", OBSERVATION)
        .with("names", each(this::name))
        .with("first load", db.text("nullif(@first_run, '')::bigint"));
  }

  /** The columns that order the observations of one key and time. */
  private List<String> order() {
    Reading reading = db.options().reading();
    return reading.loadedAt() != null && !reading.dated()
        ? List.of()
        : LedgerSql.orderNames(reading).stream().filter(this::has).toList();
  }

  private boolean journalHasLosers() {
    return db.dimension().journal().columns().containsKey("_brought_by");
  }

  public List<Step> steps() {
    Steps steps =
        new Steps()
            .then(new Step.Run("Add the columns of format 4.", addColumns()))
            .then(
                db.let(
                    "Find the first load, and the times of the full extracts.",
                    """
                    SELECT (SELECT concat(max(run_id)) FROM scd._change WHERE dimension = ${label} AND first_load) AS first_run,
                           (SELECT coalesce(array_agg(run_id), '{}')::text FROM scd._change WHERE dimension = ${label} AND operation = 'prune') AS prunes,
                           (SELECT coalesce(array_agg(run_id), '{}')::text FROM scd._change WHERE dimension = ${label} AND operation = 'merge') AS merges,
                           (SELECT coalesce(jsonb_agg(e), '[]') FROM (SELECT run_time::${time} AS at, run_id AS run, scope FROM scd._extract WHERE dimension = ${label}) e) AS extracts
                    """))
            .then(db.run("Let no two entries of a key share a number.", renumber()))
            .then(db.run("Record the observations that only a row stood for.", recordImpliedRows()))
            .then(
                db.run(
                    "Keep the values that repeats have borrowed from a row.", recordSharedValues()))
            .then(db.run("Give each entry the values that it borrowed.", returnBorrowedValues()))
            .then(db.run("Say which columns each entry is older than.", markOlder()));
    if (journalHasLosers()) {
      steps.then(db.run("Bring the observations that lost back from the journal.", recordLosers()));
    }
    if (!attributes().isEmpty()) {
      steps
          .then(
              db.run(
                  "Give corrected observations the values that their source had.",
                  revertCorrections()))
          .then(db.run("Turn the marks of corrections into patches.", patches()));
    }
    return steps
        .then(db.run("Give each observation its own time.", retime()))
        .then(
            db.run(
                "Drop the marks that are needed no more.",
                sql(
                    "DELETE FROM ${ledger} WHERE _kind IN ('older', 'wrong', 'right', 'unobserved')")))
        .then(
            db.run(
                "The journal keeps only rows.", sql("DELETE FROM ${journal} WHERE _action = 'l'")))
        .then(new Step.Run("Name the format.", finish()));
  }

  private Template addColumns() {
    return sql(
        """
            SELECT scd._execute('DROP INDEX ' || indexrelid::regclass) FROM pg_index WHERE indrelid = ${oid} AND NOT indisprimary AND indpred IS NOT NULL;
            ALTER TABLE ${table} ADD _retracted_by bigint, ADD _like bigint, ADD _like_at ${time}, ADD _seen_at ${time}, ADD _ends_at ${time},
              ADD _renews boolean, ADD _overruled smallint, ADD _origin smallint, ADD _restored bigint[], ADD _patch text[]
            """);
  }

  /** Those of format 1 were numbered within their time, and that may move. */
  private Template renumber() {
    return sql(
        """
        UPDATE ${ledger} l SET _id = s._id
        FROM (SELECT ctid AS _entry, min(_id) OVER () - row_number() OVER (ORDER BY _id DESC) AS _id FROM ${ledger} WHERE _id <= 0) s
        WHERE l.ctid = s._entry
        """);
  }

  /** A key that has only one row, from the first load, stays unrecorded. */
  private Template recordImpliedRows() {
    return sql("""
            INSERT INTO ${ledger} (${key}, _at, _kind, _version_from, _opens, _shares, _run)
            SELECT ${s.key}, s._from, 'live', s._from, true, true, coalesce(${mover}, inserted._run, ${first load})
            FROM (SELECT ${d.key}, ${row} AS _row, ${d.from} AS _from, ${d.current} AS _current, count(*) OVER (PARTITION BY ${key of d}) AS _rows, ${d.version} AS _version
                  FROM ${dimension} d WHERE ${d.member}) s
            LEFT JOIN (${inserts}) inserted ON ${inserted is s} AND inserted._at = s._from
            LEFT JOIN (SELECT DISTINCT ${key}, ${opened} AS _from FROM ${ledger} WHERE ${opens}) opened ON ${opened is s} AND opened._from = s._from
            LEFT JOIN (SELECT DISTINCT ${key}, true AS _recorded FROM ${ledger} ${losers}) recorded ON ${recorded is s}
            ${moves}
            WHERE _version AND opened._from IS NULL AND (_recorded OR _rows > 1 OR _current IS NOT TRUE OR coalesce(${mover}, inserted._run) IS NOT NULL)
            ORDER BY ${s.key}
            """)
        .with("key of d", Alias.D.values(db.dimension().key()))
        .with("row", db.journal().row())
        .with(
            "start",
            db.dimension().history()
                ? Sql.literal(db.dimension().column(Service.VALID_FROM).name())
                : "NULL::text")
        // A merge that moved a row's start back brought the observation that the row stands for.
        .when(
            "moves",
            true,
            "LEFT JOIN (SELECT DISTINCT ON (${key}, _row) ${key}, _row, _run, (_old ->> ${start})::${time} AS _former FROM ${journal} WHERE _action = 'u' AND _old ? ${start}\n"
                + "           ORDER BY ${key}, _row, _run DESC) moved ON ${moved is s} AND moved._row = s._row")
        .when(
            "mover",
            true,
            "CASE WHEN moved._former > s._from AND moved._run = ANY (@merges::bigint[]) THEN moved._run END")
        .when(
            "inserts",
            true,
            journalHasLosers()
                ? "SELECT ${key}, _at, max(_run) AS _run FROM ${journal} WHERE _action = 'i' GROUP BY ${key}, _at"
                : "SELECT ${key}, _at, _run FROM ${ledger} WHERE false")
        .when("losers", true, "UNION SELECT ${key}, true FROM ${journal} WHERE _action = 'l'")
        .when("opened", true, db.dimension().history() ? "_version_from" : "'-infinity'::${time}")
        .when(
            "opens",
            true,
            db.dimension().history()
                ? "_opens"
                : "_opens OR _kind IN ${observation} OR _kind = 'retired'");
  }

  /** Whether entry l borrows every NULL that it has. */
  private String borrowsAll() {
    return "l._kind = 'live' AND l._opens IS NOT TRUE AND l._shares AND l._nulls IS NULL AND l._lacks IS NULL AND l._unstated IS NULL"
        + db.text(
            " AND NOT EXISTS (SELECT FROM ${ledger} mark WHERE ${mark is l} AND mark._at = 'infinity' AND mark._kind IN ('older', 'right'))");
  }

  private Template recordSharedValues() {
    return sql("""
            INSERT INTO ${ledger} (${key}, _at, _kind${names})
            SELECT ${d.key}, ${d.from}, 'values'${values} FROM ${dimension} d
            WHERE ${d.version} AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._version_from = ${d.from} AND ${borrows all})
            ORDER BY ${key of d}
            """)
        .with("values", each(Alias.D::value))
        .with("borrows all", borrowsAll())
        .with("key of d", Alias.D.values(db.dimension().key()));
  }

  private Template returnBorrowedValues() {
    Function<Attribute, String> value =
        attribute -> {
          String own = Alias.L.value(attribute);
          String lent = Alias.work("s").value(attribute);
          String whole =
              attribute.role() == Role.TRACK && !attribute.carried().addedLater()
                  ? lent
                  : "CASE WHEN l._shares AND NOT %s AND NOT %s THEN coalesce(%s, %s) ELSE %3$s END"
                      .formatted(
                          db.ledger().isIn(attribute, "l._nulls"),
                          db.ledger().isIn(attribute, "l._lacks"),
                          own,
                          lent);
          return "%s = CASE WHEN %s THEN NULL WHEN s._shared THEN %s ELSE %s END"
              .formatted(
                  name(attribute),
                  db.ledger().isIn(attribute, "l._unstated"),
                  attribute.role() == Role.TRACK && !attribute.carried().addedLater()
                      ? "NULL"
                      : own,
                  whole);
        };
    return sql("""
            UPDATE ${ledger} l SET _like_at = CASE WHEN s._shared THEN s._from END, _like = CASE WHEN s._shared THEN s._base END${values}
            FROM (SELECT l.ctid AS _entry, ${d.carried}, ${d.from} AS _from, base._id AS _base, (base._id IS NOT NULL AND ${borrows all}) IS TRUE AS _shared
                  FROM ${ledger} l JOIN ${dimension} d ON ${l is d} AND ${d.version} AND ${d.from} = l._version_from
                  LEFT JOIN ${ledger} base ON ${base is l} AND base._at = l._version_from AND base._kind = 'values'
                  WHERE l._kind IN ('live', 'reopened')) s
            WHERE l.ctid = s._entry
            """)
        .with("values", each(value))
        .with("borrows all", borrowsAll());
  }

  private Template markOlder() {
    List<Attribute> newer =
        attributes().stream().filter(attribute -> attribute.carried().addedLater()).toList();
    return sql("""
            UPDATE ${ledger} l SET _lacks = ${lacks}
            FROM (SELECT ${key}, array_agg(_name) AS _names FROM ${ledger}, unnest(_columns) _name WHERE _kind = 'older' GROUP BY ${key}) s
            WHERE ${l is s} AND l._kind IN ('live', 'reopened')
            """)
        .with(
            "lacks",
            db.ledger()
                .setOf(
                    newer,
                    attribute ->
                        "%s OR %s = ANY (_names) AND num_nulls(%s) = 1"
                            .formatted(
                                db.ledger().isIn(attribute, "l._lacks"),
                                Sql.literal(attribute.name()),
                                Alias.L.value(attribute))));
  }

  /**
   * The journal's observations l that lost, and that meet a condition. Each has as text the values
   * in which it differed from a row, and that row's later records have those that changed since.
   */
  Template losers(String condition) {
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
        .with("condition", condition)
        .with("lends", db.journal().isRowOf("l"))
        .with(
            "values",
            each(
                attribute ->
                    "CASE WHEN was._old ? %1$s THEN (was._old ->> %1$s)::%2$s ELSE %3$s END AS %4$s"
                        .formatted(
                            Sql.literal(attribute.name()),
                            attribute.column().baseType(),
                            Alias.D.value(attribute),
                            name(attribute))));
  }

  /** One that a whole history replaced or withdrew is retracted by the run that did so. */
  private Template recordLosers() {
    List<String> ordering = new ArrayList<>(order());
    Stream.of(db.timing().dated() ? "_row_at" : "_ended_at")
        .filter(this::has)
        .forEach(ordering::add);
    Table ledger = db.dimension().ledger();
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
                sql("l._kind IN ${observation} AND l._at IS NOT NULL AND l._run <> ALL (@prunes::bigint[])")
                    .toString()))
        .with("ordering", ordering.stream().map(name -> ", " + name).collect(Collectors.joining()))
        .with(
            "order",
            ordering.stream()
                .map(
                    name ->
                        ", l._order[%s]::%s"
                            .formatted(ordering.indexOf(name) + 1, ledger.require(name).baseType()))
                .collect(Collectors.joining()))
        .with("withdrawn", db.options().reading().wholeHistory() ? "l._run" : "NULL::bigint");
  }

  private String valueAsText(String mark) {
    return "CASE %s._columns[1] %s END"
        .formatted(
            mark,
            attributes().stream()
                .map(
                    attribute ->
                        "WHEN %s THEN %s::text"
                            .formatted(
                                Sql.literal(attribute.name()), Alias.work(mark).value(attribute)))
                .collect(Collectors.joining(" ")));
  }

  private Template corrections() {
    return sql("""
            SELECT ${wrong.key}, wrong._run, wrong._columns, wrong._stated_at AS _first, wrong._at AS _last, ${wrong value} AS _wrong, ${right value} AS _right
            FROM ${ledger} wrong JOIN ${ledger} put ON ${put is wrong} AND put._kind = 'right' AND put._run = wrong._run AND put._columns = wrong._columns
            WHERE wrong._kind = 'wrong'
            """)
        .with("wrong value", valueAsText("wrong"))
        .with("right value", valueAsText("put"));
  }

  /** The earliest correction of a column has the value that the source sent. */
  private Template revertCorrections() {
    return sql("""
            UPDATE ${ledger} l SET _kind = l._kind${values}
            FROM (SELECT entry.ctid AS _entry, jsonb_object_agg(mark._columns[1], _wrong ORDER BY mark._run DESC) AS _wrong, jsonb_object_agg(mark._columns[1], _right ORDER BY mark._run) AS _right
                  FROM (${corrections}) mark JOIN ${ledger} entry ON ${entry is mark} AND coalesce(entry._stated_at, entry._at) BETWEEN _first AND _last
                  WHERE entry._kind IN ('live', 'reopened') GROUP BY 1) s
            WHERE l.ctid = s._entry
            """)
        .with("corrections", corrections())
        .with(
            "values",
            each(
                attribute ->
                    "%1$s = CASE WHEN _right ? %2$s AND _right ->> %2$s IS NOT DISTINCT FROM l.%1$s::text THEN (_wrong ->> %2$s)::%3$s ELSE l.%1$s END"
                        .formatted(
                            name(attribute),
                            Sql.literal(attribute.name()),
                            attribute.column().baseType())));
  }

  private Template patches() {
    return sql("""
            INSERT INTO ${ledger} (${key}, _kind, _run, _columns, _patch, _at, _ends_at, _seen_at)
            SELECT ${key}, 'patch', _run, _columns, ARRAY[_wrong, _right], _first, _last + interval '1 microsecond',
                   least(_last, (SELECT max(_at) FROM ${ledger} entry WHERE ${entry is mark} AND _kind IN ${observation}))
            FROM (${corrections}) mark ORDER BY ${key}
            """)
        .with("corrections", corrections());
  }

  /** Format 3 had the time of effect in _at, and the source's own in _stated_at. */
  private Template retime() {
    Reading reading = db.options().reading();
    boolean timed = db.timing().timedDeletions();
    String own = "coalesce(_stated_at, _at)";
    String rowTime =
        timed && has("_row_at") && !reading.fullExtract() && reading.dated()
            ? "coalesce(_row_at, " + own + ")"
            : own;
    boolean loadsAreTimes =
        has("_loaded_at")
            && reading.loadedAt() != null
            && TimeType.of(db.dimension().ledger().require("_loaded_at").baseType()).isPresent();
    return sql("""
            UPDATE ${ledger} l
            SET _kind = CASE WHEN _kind = 'reopened' THEN 'live' WHEN _kind = 'absent' AND _run IS NULL AND ${adopted gap} THEN 'deleted' ELSE _kind END,
                _at = CASE WHEN _kind = 'placeholder' THEN _version_from WHEN _kind IN ('reopened', 'absent') AND ${dated} THEN _at WHEN _kind = 'deleted' THEN ${row time} ELSE ${own} END,
                _ends_at = CASE WHEN _kind = 'deleted' THEN ${ends} END,
                _seen_at = CASE WHEN ${turns} THEN coalesce(${loaded}, _at) END,
                _run = coalesce(_run, CASE WHEN _kind IN ${observation} THEN ${extract} END, CASE WHEN _kind = 'live' THEN coalesce(${inserted}, ${first load}) END),
                _stated_at = NULL, _version_from = NULL, _opens = NULL, _shares = NULL, _nulls = NULL
            WHERE _kind IN ${observation} OR _kind = 'placeholder'
            """)
        .when(
            "inserted",
            true,
            journalHasLosers()
                ? "(SELECT max(_run) FROM ${journal} j WHERE ${j is l} AND j._action = 'i' AND j._at = l._at)"
                : "NULL")
        .with("adopted gap", reading.dated())
        .with("dated", reading.dated())
        .with("own", own)
        .with("row time", rowTime)
        .with(
            "ends",
            !timed
                ? db.text("NULL::${time}")
                : has("_ended_at") && !reading.dated() ? "coalesce(_ended_at, _at)" : own)
        .with("turns", db.timing().turns())
        .when(
            "loaded",
            true,
            loadsAreTimes ? "CASE WHEN _kind <> 'reopened' THEN _loaded_at::${time} END" : "NULL")
        .when(
            "extract",
            true,
            reading.dated() || !reading.fullExtract()
                ? "NULL::bigint"
                : "(SELECT max(run) FROM jsonb_to_recordset(@extracts) e (at ${time}, run bigint, scope jsonb) WHERE e.at = coalesce(_stated_at, _at) AND e.scope = ${scope})");
  }

  private Template finish() {
    return sql("""
            ALTER TABLE ${table} DROP CONSTRAINT _scd_format_3;
            ALTER TABLE ${table} ADD CONSTRAINT _scd_format_4 CHECK (true);
            CREATE INDEX ON ${table} (${key}) WHERE _kind IN ('patch', 'placeholder', 'floor', 'retired', 'erased', 'unplaced') OR _ends_at IS NOT NULL OR _renews;
            CREATE INDEX ON ${table} (_retracted_by) WHERE _retracted_by IS NOT NULL;
            ${positions}
            SELECT scd._execute(format('GRANT SELECT (_ends_at, _seen_at, _retracted_by, _overruled) ON %s TO %s', attrelid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')))
            FROM pg_attribute, aclexplode(attacl) WHERE attrelid = ${oid} AND attname = '_at'
            """)
        .with("order", Sql.list(order().stream().map(name -> name + " NULLS FIRST").toList()))
        .when(
            "positions",
            db.timing().sequenced() && !order().isEmpty(),
            "CREATE INDEX ON ${table} (${key}, ${order});");
  }
}
