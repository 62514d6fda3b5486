package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.GivenValues;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * Blanks one key's values in all that pgscd keeps, and leaves a mark that blanks them in every
 * later merge. Its arguments are key and replacement, as JSON; columns, which is empty for all; and
 * those of scd._uncarried_columns.
 */
public record ErasePlan(DimensionSql db) {
  /** Brings the entries of keys s that were erased while they were removed up to their erasure. */
  public List<Step> ofRestoredKeys(String keys) {
    String marks = keys + db.text(" JOIN ${ledger} l ON ${l is s} AND l._kind = 'erased'");
    Steps steps =
        new Steps().then(new ErasedTraces(db, db.dimension().everCarried(), marks).blankLedger());
    return db.dimension().history()
        ? steps.then(pinVersions(db.text("(SELECT ${s.key} FROM ") + " " + marks + ") s"))
        : steps;
  }

  /** Blanks the erased keys of a table that was written by someone else. */
  public List<Step> again() {
    List<Attribute> carried = db.dimension().attributes();
    if (carried.isEmpty()) {
      return List.of();
    }
    RowWrites writes = new RowWrites(db);
    String marks =
        db.text(
            "(SELECT ${key} FROM ${ledger} WHERE _kind = 'erased') s JOIN ${ledger} l ON ${l is s} AND l._kind = 'erased'");
    Template rows = blankedRows(marks, "false");
    return List.of(
        db.count(
            "Look for erased values that have come back.",
            db.sql("SELECT count(*) AS survivors FROM (${rows}) s").with("rows", rows),
            "survivors"),
        Step.when(
            "@@survivors > 0",
            writes.begin(),
            writes.update("Blank them again.", rows, carried, false),
            new ErasedTraces(db, db.dimension().everCarried(), marks).blankJournal(),
            writes.end("erase")));
  }

  public List<Step> steps() {
    RowWrites writes = new RowWrites(db);
    List<Attribute> attributes = db.dimension().everCarried();
    if (attributes.isEmpty()) {
      return List.of(
          db.raiseIf(
              "true",
              SqlState.BAD_OPTION,
              db.named() + " has no column but its key",
              "'Rows and their keys stay.'",
              "There is nothing to erase."));
    }
    Steps steps =
        new Steps()
            .then(db.location().enter())
            .then(refuseNulls(attributes))
            .then(writes.begin())
            .then(new Adoption(db).ofUnrecordedKeys("SELECT * FROM " + key()))
            .then(mark(attributes));
    if (db.dimension().history()) {
      steps.then(pinVersions(key()));
    }
    List<Attribute> carried = db.dimension().attributes();
    ErasedTraces traces = new ErasedTraces(db, attributes, keyAndMark());
    steps.then(traces.blankLedger());
    if (writes.canUpdate(carried)) {
      steps.then(writes.update("Blank the key's rows.", unblankedRows(), carried, false));
    }
    return steps
        .then(
            Step.when(
                "@blank_uncarried <> ''",
                db.run(
                    "Blank their other columns.",
                    db.sql(
                            "UPDATE ${dimension} d SET @@blank_uncarried FROM ${the key} WHERE ${d is s} AND (@@uncarried_differ)")
                        .with("the key", key()))))
        .then(refuseSurvivors())
        // A deletion time waits for a change, which may now be gone.
        .then(new Rederivation(db).begin(new Cuts(db).whole("SELECT * FROM " + key())))
        .then(traces.blankJournal())
        .then(traces.blankLogs(new GivenValues(db).row("@key", db.dimension().key())))
        .then(traces.renewStatistics(key()))
        .then(writes.end("erase"))
        .then(db.location().leave(db.text("SELECT @@written AS written")));
  }

  private String chosen(Attribute attribute) {
    return db.text("(@columns = '{}' OR ")
        + " "
        + Sql.literal(attribute.name())
        + db.text(" = ANY (@columns::text[]))");
  }

  private String key() {
    return new GivenValues(db).key();
  }

  /** The key as a row s, and its mark as a row l. */
  private String keyAndMark() {
    return key() + db.text(" JOIN ${ledger} l ON ${l is s} AND l._kind = 'erased'");
  }

  private Step refuseNulls(List<Attribute> attributes) {
    return new Step.Raise(
        SqlState.NULL_VALUE,
        "cannot blank a column of " + db.named() + " that may not be NULL",
        db.sql(
                """
                SELECT format('There is no replacement for: %s.', string_agg(attname, ', ' ORDER BY attnum)) AS detail
                FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                WHERE attrelid = ${table} AND (attnotnull OR t.typnotnull) AND attname = ANY (${names})
                  AND (@columns = '{}' OR attname = ANY (@columns::text[])) AND @replacement::jsonb ->> attname::text IS NULL
                HAVING count(*) > 0
                """)
            .with("table", Sql.oid(db.options().table()))
            .with("names", Sql.array(attributes.stream().map(Attribute::name).toList()))
            .toString(),
        "Give each a value in replacement, or leave it out of columns.");
  }

  /** One mark a key: a second erasure adds its columns to the first's. */
  private Step mark(List<Attribute> attributes) {
    List<String> values = new ArrayList<>();
    for (Attribute attribute : attributes) {
      values.add(
          "CASE WHEN %s THEN %s ELSE %s END"
              .formatted(
                  chosen(attribute), Alias.work("r").value(attribute), Alias.L.value(attribute)));
    }
    return db.run(
        "Mark the key as erased, with the values that it has from now on.",
        db.sql(
                """
                WITH earlier AS (DELETE FROM ${ledger} l USING ${the key} WHERE ${l is s} AND l._kind = 'erased' RETURNING l.*)
                INSERT INTO ${ledger} (${key}, _at, _kind, _columns, ${columns})
                SELECT ${s.key}, 'infinity', 'erased',
                       CASE WHEN @columns <> '{}' AND (l._kind IS NULL OR l._columns IS NOT NULL) THEN l._columns || @columns::text[] END,
                       ${values}
                FROM ${the key} CROSS JOIN ${replacement} r LEFT JOIN earlier l ON true
                """)
            .with("the key", key())
            .with("columns", Alias.BARE.values(attributes))
            .with("values", Sql.list(values))
            .with("replacement", new GivenValues(db).row("@replacement", attributes)));
  }

  /** A rebuild may take back the pin of a version that still differs from the one before. */
  private Step pinVersions(String key) {
    List<Attribute> tracked = db.dimension().withRole(Role.TRACK);
    Columns.Row masked =
        db.columns(tracked).add("_from", db.term("time")).row().set("_from", db.term("d.from"));
    tracked.forEach(
        column -> masked.set(Alias.BARE.value(column), new Erasure(db).masked(column, Alias.D)));
    return db.run(
        "Pin its versions, which may now look alike.",
        db.sql(
                """
                INSERT INTO ${ledger} (${key}, _at, _kind, _origin)
                SELECT ${key}, _from, 'pin', CASE WHEN _differs THEN ${roles} END
                FROM (SELECT ${key}, _from, ${differs} AS _differs
                      FROM (SELECT ${d.key}, ${masked} FROM ${the key} JOIN ${ledger} l ON ${l is s} AND l._kind = 'erased' JOIN ${dimension} d ON ${d is s} WHERE ${d.version}) s
                      WINDOW w AS (ORDER BY _from) ORDER BY _from OFFSET 1) s
                WHERE NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at = s._from AND l._kind = 'pin' AND ${stands})
                """)
            .with("the key", key)
            .with("roles", Origin.ROLES.rank())
            .with("differs", Alias.BARE.differsFromPrevious(tracked))
            .with("masked", masked));
  }

  private Template unblankedRows() {
    return blankedRows(keyAndMark(), db.text("@@uncarried_differ"));
  }

  /**
   * The rows d of some keys s with marks l that still have an erased value, as they should be.
   *
   * @param orElse another condition under which a row has one
   */
  private Template blankedRows(String marks, String orElse) {
    Erasure erasure = new Erasure(db);
    List<Attribute> attributes = db.dimension().attributes();
    List<String> values =
        new ArrayList<>(List.of(db.text("${d.status} AS _status, ${d.number} AS _number")));
    for (Attribute attribute : attributes) {
      values.add(erasure.masked(attribute, Alias.D) + " AS " + Alias.BARE.value(attribute));
    }
    return db.sql(
            """
            SELECT ${s.key}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from, ${d.to} AS _to, ${values}
            FROM ${mark} JOIN ${dimension} d ON ${d is s} WHERE ${differing}
            """)
        .with("values", Sql.list(values))
        .with("mark", marks)
        .with("differing", Sql.any(erasure.survivesIn(attributes), orElse));
  }

  private List<Step> refuseSurvivors() {
    return List.of(
        db.location()
            .count(
                "Count the rows that a trigger kept as they were.",
                "SELECT count(*) AS survivors FROM (" + unblankedRows() + ") s",
                List.of("survivors")),
        db.raiseIf(
            "@@survivors > 0",
            SqlState.WRONG_STATE,
            "a trigger on " + db.named() + " keeps values from being erased",
            "format('Triggers: %s.', @triggers)",
            "Disable it for this transaction, with ALTER TABLE ... DISABLE TRIGGER."));
  }
}
