package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.JournalSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * Blanks one key's values in all that pgscd keeps, and leaves a mark that blanks them in every
 * later merge. Its arguments are key and replacement, as JSON, and columns, which is empty for all.
 */
public record ErasePlan(DimensionSql db) {
  /** The carried attributes, and those that an earlier declaration carried. */
  private List<Attribute> erasable() {
    Dimension dimension = db.dimension();
    List<Attribute> attributes = new ArrayList<>(dimension.attributes());
    for (Column column : dimension.table().columns().values()) {
      if (dimension.declaration().carried(column.name()).isEmpty()
          && !column.computed()
          && !dimension.declaration().service().containsValue(column.name())
          && dimension.ledger().columns().containsKey(Alias.workName(column.name()))) {
        attributes.add(
            new Attribute(
                new Carried(
                    column.name(), column.name(), Role.IGNORE, column.baseType(), false, null),
                column));
      }
    }
    return attributes;
  }

  public List<Step> steps() {
    RowWrites writes = new RowWrites(db);
    List<Attribute> attributes = erasable();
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
            .then(db.venue().enter())
            .then(refuseNulls(attributes))
            .then(writes.begin())
            .then(mark(attributes));
    if (db.dimension().history()) {
      steps.then(pinVersions());
    }
    return steps
        .then(blankLedger(attributes))
        .then(writes.update("Blank the key's rows.", blankedRows(attributes), attributes, false))
        .then(refuseSurvivors(attributes))
        .then(blankJournal(attributes))
        .then(blankLogs())
        .then(writes.end("erase"))
        .then(db.venue().leave(db.text("SELECT @@written AS written")));
  }

  private String chosen(Attribute attribute) {
    return db.text("(@columns = '{}' OR ")
        + " "
        + Sql.literal(attribute.name())
        + db.text(" = ANY (@columns::text[]))");
  }

  /**
   * A row of values from JSON, by the dimension's names and types. Unlike a cast, this never cuts
   * one to fit.
   */
  private String typed(String json, List<Attribute> attributes) {
    List<String> columns =
        attributes.stream()
            .map(attribute -> Sql.name(attribute.name()) + " " + attribute.column().baseType())
            .toList();
    List<String> values =
        attributes.stream()
            .map(
                attribute ->
                    Sql.name(attribute.name())
                        + Sql.collation(attribute.column())
                        + " AS "
                        + Alias.BARE.value(attribute))
            .toList();
    return "(SELECT "
        + Sql.list(values)
        + " FROM jsonb_to_record("
        + db.text(json)
        + ") given ("
        + Sql.list(columns)
        + "))";
  }

  /** The key as a row s. On a cluster, only the shard that it belongs to has it. */
  private String key() {
    return db.venue().own(typed("@key", db.dimension().key())) + " s";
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
            .with("replacement", typed("@replacement", attributes)));
  }

  private Step pinVersions() {
    return db.run(
        "Pin its versions, which may now look alike.",
        db.sql(
                """
                INSERT INTO ${ledger} (${key}, _at, _kind)
                SELECT ${d.key}, ${d.from}, 'pin' FROM ${the key} JOIN ${dimension} d ON ${d is s}
                WHERE ${d.version} AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at = ${d.from} AND l._kind = 'pin')
                  AND EXISTS (SELECT FROM ${dimension} n WHERE ${n is s} AND ${n.from} < ${d.from})
                """)
            .with("the key", key())
            .with("n is s", new Alias("n", true).matches(Alias.S, db.dimension().key()))
            .with("n.from", db.column("n.", Service.VALID_FROM)));
  }

  private Step blankLedger(List<Attribute> attributes) {
    Erasure erasure = new Erasure(db);
    Alias entry = Alias.work("e");
    List<String> assignments = new ArrayList<>();
    attributes.forEach(
        attribute ->
            assignments.add(
                Alias.BARE.value(attribute) + " = " + erasure.masked(attribute, entry)));
    // What is erased is neither inherited nor filled in later.
    for (String set : List.of("_nulls", "_unstated", "_lacks")) {
      assignments.add(
          set
              + " = "
              + db.ledger()
                  .setOf(
                      attributes,
                      attribute ->
                          db.ledger().isIn(attribute, "e." + set)
                              + " AND NOT "
                              + erasure.covers(attribute.name())));
    }
    return db.run(
        "Blank its entries.",
        db.sql(
                "UPDATE ${ledger} e SET ${assignments}\nFROM ${mark} WHERE ${e is s} AND e._kind ${is observation}")
            .with("assignments", Sql.list(assignments))
            .with("mark", keyAndMark())
            .with("e is s", db.sameKey("e", "s")));
  }

  private Template blankedRows(List<Attribute> attributes) {
    Erasure erasure = new Erasure(db);
    List<String> values = new ArrayList<>();
    List<String> differing = new ArrayList<>();
    for (Attribute attribute : attributes) {
      values.add(erasure.masked(attribute, Alias.D) + " AS " + Alias.BARE.value(attribute));
      differing.add(
          erasure.covers(attribute.name()) + " AND " + Alias.L.differs(Alias.D, attribute));
    }
    return db.sql(
            """
            SELECT ${s.key}, d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from, ${d.to} AS _to, ${d.status} AS _status, ${d.number} AS _number,
                   ${values}
            FROM ${mark} JOIN ${dimension} d ON ${d is s} WHERE ${differing}
            """)
        .with("values", Sql.list(values))
        .with("mark", keyAndMark())
        .with("differing", Sql.any(differing));
  }

  private List<Step> refuseSurvivors(List<Attribute> attributes) {
    return List.of(
        db.venue()
            .count(
                "Count the rows that a trigger kept as they were.",
                "SELECT count(*) AS survivors FROM (" + blankedRows(attributes) + ") s",
                List.of("survivors")),
        db.raiseIf(
            "@@survivors > 0",
            SqlState.WRONG_STATE,
            "a trigger on " + db.named() + " keeps values from being erased",
            "format('Triggers: %s.', @triggers)",
            "Disable it for this transaction, with ALTER TABLE ... DISABLE TRIGGER."));
  }

  /**
   * An old hash or generated value could give the erased ones away, so rows show their present
   * ones.
   */
  private Step blankJournal(List<Attribute> attributes) {
    Dimension dimension = db.dimension();
    Erasure erasure = new Erasure(db);
    List<String> derived = new ArrayList<>();
    dimension.table().columns().values().stream()
        .filter(Column::computed)
        .forEach(column -> derived.add(column.name()));
    if (dimension.has(Service.HASH)) {
      derived.add(dimension.column(Service.HASH).name());
    }
    List<String> pairs = new ArrayList<>();
    for (Attribute attribute : attributes) {
      pairs.add(
          "CASE WHEN %s THEN ARRAY[%s, %s::text] ELSE '{\"\",\"\"}' END"
              .formatted(
                  erasure.covers(attribute.name()),
                  Sql.literal(attribute.name()),
                  Alias.L.value(attribute)));
    }
    return db.run(
        "Blank its old values in the journal.",
        db.sql(
                """
                UPDATE ${journal} j SET _old = (coalesce(j._old, '{}') - ${derived}) || (jsonb_object(ARRAY[${pairs}]) - '')
                FROM ${mark} WHERE ${j is s} AND ${with values}
                """)
            .with("derived", Sql.array(derived))
            .with("pairs", Sql.list(pairs))
            .with("mark", keyAndMark())
            .with("j is s", db.sameKey("j", "s"))
            .with("with values", JournalSql.WITH_VALUES));
  }

  private Step blankLogs() {
    List<Attribute> key = db.dimension().key();
    return new Step.Run(
        "Blank its rejected rows, and the errors that may quote its values.",
        db.sql(
                """
                WITH errors AS (
                  UPDATE scd.run SET error = scd._without_values(error, dimension)
                  WHERE dimension = ${label} AND error <> scd._without_values(error, dimension)),
                progress AS (UPDATE scd._progress SET has_erased = true WHERE dimension = ${label})
                UPDATE scd.reject r SET source_row = ${masked}
                WHERE dimension = ${label} AND EXISTS (SELECT FROM ${given} s, ${rejected} l WHERE ${l is s})
                """)
            .with(
                "masked",
                new Erasure(db).maskedSourceRow("r.source_row", db.text("nullif(@columns, '{}')")))
            .with("given", typed("@key", key))
            .with(
                "rejected",
                "LATERAL (SELECT "
                    + Alias.BARE.values(key)
                    + " FROM jsonb_to_record(jsonb_build_object("
                    + Sql.list(
                        key.stream()
                            .map(
                                part ->
                                    Sql.literal(Alias.workName(part.name()))
                                        + ", scd._fitted(r.source_row -> "
                                        + Sql.literal(part.carried().source())
                                        + ", "
                                        + Sql.literal(part.column().baseType())
                                        + ")")
                            .toList())
                    + ")) k ("
                    + db.columns(key).definitions()
                    + "))"));
  }
}
