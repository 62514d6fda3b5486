package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.JournalSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Blanks what is kept of erased keys outside the dimension's own rows.
 *
 * @param marks the keys as rows s, joined to their marks as rows l
 */
record ErasedTraces(DimensionSql db, List<Attribute> attributes, String marks) {
  Step blankLedger() {
    Erasure erasure = new Erasure(db);
    Alias entry = Alias.work("e");
    List<String> assignments = new ArrayList<>();
    attributes.forEach(
        attribute ->
            assignments.add(
                Alias.BARE.value(attribute) + " = " + erasure.masked(attribute, entry)));
    // What is erased is neither inherited nor filled in later.
    for (String set : List.of("_unstated", "_lacks")) {
      assignments.add(set + " = " + erasure.without(attributes, "e." + set));
    }
    assignments.add(
        "_patch = CASE WHEN (e._columns[1] = ANY (l._columns)) IS FALSE THEN e._patch END");
    assignments.add(
        "_ends_at = CASE WHEN e._kind = 'patch' AND (e._columns[1] = ANY (l._columns)) IS NOT FALSE THEN e._at ELSE e._ends_at END");
    return db.run(
        "Blank its entries, the retracted ones too, and let the corrections of those columns cover nothing.",
        db.sql(
                "UPDATE ${ledger} e SET ${assignments}\nFROM ${mark} WHERE ${e is s} AND e._kind NOT IN ('erased', 'pin', 'retired')")
            .with("assignments", Sql.list(assignments))
            .with("mark", marks)
            .with("e is s", db.sameKey("e", "s")));
  }

  /**
   * Only the columns that the dimension writes stay. An old hash, or the old value of any other
   * column, could give the erased ones away, so there rows show their present ones.
   */
  Step blankJournal() {
    Dimension dimension = db.dimension();
    Erasure erasure = new Erasure(db);
    List<String> kept = new ArrayList<>();
    Stream.concat(dimension.key().stream(), attributes.stream())
        .forEach(attribute -> kept.add(attribute.name()));
    dimension
        .service()
        .forEach(
            (role, column) -> {
              if (role != Service.HASH) {
                kept.add(column.name());
              }
            });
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
                UPDATE ${journal} j SET _old = (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(j._old) WHERE key = ANY (${kept}))
                                               || (jsonb_object(ARRAY[${pairs}]) - '')
                FROM ${mark} WHERE ${j is s} AND ${with values}
                """)
            .with("kept", Sql.array(kept))
            .with("pairs", Sql.list(pairs))
            .with("mark", marks)
            .with("j is s", db.sameKey("j", "s"))
            .with("with values", JournalSql.WITH_VALUES));
  }

  /** ANALYZE keeps the old statistics of an empty table, so the journal has a record meanwhile. */
  List<Step> renewStatistics(String key) {
    return List.of(
        db.run(
            "Give the journal a record to find.",
            db.sql(
                    "INSERT INTO ${journal} (_run, _action, _n, ${key}) SELECT @run, 'x', 0, ${s.key} FROM ${the key}")
                .with("the key", key)),
        db.run(
            "Renew the planner's statistics, which quote values.",
            db.sql("ANALYZE ${dimension}, ${ledger}, ${journal}")),
        db.run(
            "Take that record out.",
            db.sql("DELETE FROM ${journal} WHERE _run = @run AND _action = 'x'")));
  }

  Step blankLogs(String given) {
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
            .with("given", given)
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
                                        + // A row from before the key had this column may be that
                                        // key's.
                                        ", scd._fitted(coalesce(r.source_row -> "
                                        + Sql.literal(part.carried().source())
                                        + db.text(", @key::jsonb -> ")
                                        + Sql.literal(part.name())
                                        + "), "
                                        + Sql.literal(part.column().baseType())
                                        + ")")
                            .toList())
                    + ")) k ("
                    + db.columns(key).definitions()
                    + "))"));
  }
}
