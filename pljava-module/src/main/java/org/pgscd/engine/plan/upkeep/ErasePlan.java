package org.pgscd.engine.plan.upkeep;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Blanks one key's values in all that pgscd keeps, and leaves a mark that blanks them in every
 * later merge. The argument columns is empty for all.
 */
public record ErasePlan(DimensionSql db) {
  /** Joins keys s to their marks l. */
  private static final String MARK = " JOIN ${ledger} l ON ${l is s} AND l._kind = 'erased'";

  /** Brings the entries of keys s that were erased while they were removed up to their erasure. */
  public Step ofRestoredKeys(String keys) {
    return Step.of(new ErasedTraces(db, keys + MARK).blankLedger(), pinVersions(keys));
  }

  /** Blanks the erased keys of a table that was written by someone else. */
  public Step again() {
    List<Attribute> carried = db.dimension().attributes();
    RowWrites writes = new RowWrites(db);
    String marks = "(SELECT ${key} FROM ${ledger} WHERE _kind = 'erased') s" + MARK;
    Template rows = blankedRows(marks, "false");
    return carried.isEmpty()
        ? Step.NONE
        : Step.of(
            db.count(
                    "Look for erased values that have come back.",
                    "SELECT count(*) AS @=survivors FROM (${rows}) s")
                .with("rows", rows),
            Step.when(
                "@@survivors > 0",
                writes.begin(),
                writes.update("Blank them again.", rows, carried, false),
                new ErasedTraces(db, marks).blankJournal(),
                writes.end("erase")));
  }

  public Step steps() {
    if (db.dimension().everCarried().isEmpty()) {
      return db.raiseIf(
          "true",
          SqlState.BAD_OPTION,
          db.named() + " has no column but its key",
          "'Rows and their keys stay.'",
          "There is nothing to erase.");
    }
    RowWrites writes = new RowWrites(db);
    List<Attribute> carried = db.dimension().attributes();
    String key = "SELECT * FROM ${the key}";
    ErasedTraces traces = new ErasedTraces(db, "${the key}" + MARK);
    Template unblanked = blankedRows(traces.marks(), "@@uncarried_differ");
    return Step.of(
        db.location().enter(),
        refuseNulls(),
        writes.begin(),
        new Adoption(db).ofUnrecordedKeys(key),
        mark(),
        pinVersions("${the key}"),
        traces.blankLedger(),
        writes.canUpdate(carried)
            ? writes.update("Blank the key's rows.", unblanked, carried, false)
            : Step.NONE,
        Step.when(
            "@blank_uncarried <> ''",
            db.run(
                "Blank their other columns.",
                "UPDATE ${dimension} d SET @@blank_uncarried FROM ${the key} WHERE ${d is s} AND (@@uncarried_differ)")),
        db.count(
                "Count the rows that a trigger kept as they were.",
                "SELECT count(*) AS @=survivors FROM (${rows}) s")
            .with("rows", unblanked),
        db.raiseIf(
            "@@survivors > 0",
            SqlState.WRONG_STATE,
            "a trigger on " + db.named() + " keeps values from being erased",
            "format('Triggers: %s.', @triggers)",
            "Disable it for this transaction, with ALTER TABLE ... DISABLE TRIGGER."),
        // A deletion time waits for a change, which may now be gone.
        new Rederivation(db).begin(key),
        traces.blankJournal(),
        traces.blankLogs(),
        traces.renewStatistics(),
        writes.end("erase"),
        db.leave("SELECT @@written AS written"));
  }

  private Step refuseNulls() {
    return db.raise(
            SqlState.NULL_VALUE,
            "cannot blank a column of " + db.named() + " that may not be NULL",
            """
            SELECT format('There is no replacement for: %s.', string_agg(attname, ', ' ORDER BY attnum)) AS detail
            FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = ${dimension oid} AND (attnotnull OR t.typnotnull) AND attname = ANY (${names})
              AND (@columns = '{}' OR attname = ANY (@columns::text[])) AND @replacement::jsonb ->> attname::text IS NULL
            HAVING count(*) > 0
            """,
            "Give each a value in replacement, or leave it out of columns.")
        .with(
            "names",
            Sql.array(db.dimension().everCarried().stream().map(Attribute::name).toList()));
  }

  /** One mark a key: a second erasure adds its columns to the first's. */
  private Step mark() {
    List<Attribute> attributes = db.dimension().everCarried();
    return db.run(
            "Mark the key as erased, with the values that it has from now on.",
            """
            WITH earlier AS (DELETE FROM ${ledger} l USING ${the key} WHERE ${l is s} AND l._kind = 'erased' RETURNING l.*)
            INSERT INTO ${ledger} (${key}, _at, _kind, _columns, ${columns})
            SELECT ${s.key}, 'infinity', 'erased',
                   CASE WHEN @columns <> '{}' AND (l._kind IS NULL OR l._columns IS NOT NULL) THEN ARRAY(SELECT DISTINCT unnest(l._columns || @columns::text[]) ORDER BY 1) END,
                   ${values}
            FROM ${the key} CROSS JOIN ${replacement} r LEFT JOIN earlier l ON true
            """)
        .with("columns", Alias.BARE.values(attributes))
        .with("values", Sql.list(attributes, this::replacement))
        .with("replacement", db.given("@replacement", attributes));
  }

  private Template replacement(Attribute attribute) {
    return db.sql(
            "CASE WHEN (@columns = '{}' OR ${name} = ANY (@columns::text[])) THEN r.${it} ELSE l.${it} END")
        .with("name", Sql.literal(attribute.name()))
        .with("it", Sql.workName(attribute));
  }

  /** A rebuild may take back the pin of a version that still differs from the one before. */
  private Step pinVersions(String keys) {
    List<Attribute> tracked = db.dimension().tracked();
    Columns.Row masked =
        new Columns(tracked)
            .add("_from", db.term("time"))
            .row()
            .setEach(tracked, each -> Erasure.masked(each, Alias.D));
    return !db.dimension().history()
        ? Step.NONE
        : db.run(
                "Pin its versions, which may now look alike.",
                """
                INSERT INTO ${ledger} (${key}, _at, _kind, _origin)
                SELECT ${key}, _from, 'pin', CASE WHEN _differs THEN ${roles} END
                FROM (SELECT ${key}, _from, ${differs} AS _differs
                      FROM (SELECT ${d.key}, ${masked} FROM ${keys} JOIN ${ledger} l ON ${l is s} AND l._kind = 'erased' JOIN ${dimension} d ON ${d is s} WHERE ${d.version}) s
                      WINDOW w AS (ORDER BY _from) ORDER BY _from OFFSET 1) s
                WHERE NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at = s._from AND l._kind = 'pin' AND ${stands})
                """)
            .with("keys", db.text(keys))
            .with("roles", Origin.ROLES.rank())
            .with("differs", Alias.BARE.differsFromPrevious(tracked, "true"))
            .with("masked", masked.set("_from", db.term("d.from")));
  }

  /**
   * The rows d of some keys s with marks l that still have an erased value, as they should be.
   *
   * @param orElse another condition under which a row has one
   */
  private Template blankedRows(String marks, String orElse) {
    List<Attribute> attributes = db.dimension().attributes();
    Columns.Row values =
        new Columns(attributes).row().setEach(attributes, each -> Erasure.masked(each, Alias.D));
    return db.sql(
            """
            SELECT ${s.key}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from, ${d.to} AS _to, ${values}
            FROM ${mark} JOIN ${dimension} d ON ${d is s} WHERE ${differing}
            """)
        .with(
            "values",
            Sql.list(db.text("${d.status} AS _status, ${d.number} AS _number"), values.toString()))
        .with("mark", db.text(marks))
        .with("differing", Sql.any(new Erasure(db).survives(), db.text(orElse)));
  }
}
