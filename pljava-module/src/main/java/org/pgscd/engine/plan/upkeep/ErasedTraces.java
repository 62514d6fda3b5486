package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.JournalSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Blanks what is kept of erased keys outside the dimension's own rows.
 *
 * @param marks the template of the keys as rows s, joined to their marks as rows l
 */
record ErasedTraces(DimensionSql db, String marks) {
  /** What is erased is neither inherited nor filled in later. */
  Step blankLedger() {
    List<Attribute> all = db.dimension().everCarried();
    return db.run(
            "Blank its entries, the retracted ones too, and let the corrections of those columns cover nothing.",
            """
            UPDATE ${ledger} e SET ${values},
              _patch = CASE WHEN (e._columns[1] = ANY (l._columns)) IS FALSE THEN e._patch END,
              _ends_at = CASE WHEN e._kind = 'patch' AND (e._columns[1] = ANY (l._columns)) IS NOT FALSE THEN e._at ELSE e._ends_at END
            FROM ${mark} WHERE ${e is s} AND e._kind NOT IN ('erased', 'pin', 'retired')
            """)
        .with(
            "values",
            Sql.list(
                Sql.list(
                    all,
                    each -> Sql.workName(each) + " = " + Erasure.masked(each, Alias.named("e"))),
                "_unstated = " + new Erasure(db).without(all, "e._unstated"),
                "_lacks = " + new Erasure(db).without(all, "e._lacks")))
        .with("mark", db.text(marks));
  }

  /**
   * Only the columns that the dimension writes stay. An old hash, or the old value of any other
   * column, could give the erased ones away, so there rows show their present ones.
   */
  Step blankJournal() {
    List<Attribute> all = db.dimension().everCarried();
    List<String> kept = new ArrayList<>(db.dimension().declaration().key());
    all.forEach(attribute -> kept.add(attribute.name()));
    kept.addAll(db.dimension().declaration().service().values());
    kept.remove(db.dimension().declaration().service().get(Service.HASH));
    return db.run(
            "Blank its old values in the journal.",
            """
            UPDATE ${journal} j SET _old = (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(j._old) WHERE key = ANY (${kept}))
                                           || (jsonb_object(ARRAY[${pairs}]) - '')
            FROM ${mark} WHERE ${j is s} AND ${with values}
            """)
        .with("kept", Sql.array(kept))
        .with(
            "pairs",
            Sql.list(
                all,
                each -> JournalSql.pair(Erasure.covers(each), each.name(), Alias.L.value(each))))
        .with("mark", db.text(marks))
        .with("with values", JournalSql.WITH_VALUES);
  }

  /** ANALYZE keeps the old statistics of an empty table, so the journal has a record meanwhile. */
  Step renewStatistics() {
    return Step.of(
        db.run(
            "Give the journal a record to find.",
            "INSERT INTO ${journal} (_run, _action, _n, ${key}) SELECT @run, 'x', 0, ${s.key} FROM ${the key}"),
        db.run(
            "Renew the planner's statistics, which quote values.",
            "ANALYZE ${dimension}, ${ledger}, ${journal}"),
        db.run(
            "Take that record out.", "DELETE FROM ${journal} WHERE _run = @run AND _action = 'x'"));
  }

  Step blankLogs() {
    List<Attribute> key = db.dimension().key();
    return db.execute(
            "Blank its rejected rows, and the errors that may quote its values.",
            """
            WITH errors AS (
              UPDATE scd.run SET error = scd._without_values(error, dimension)
              WHERE dimension = ${label} AND error <> scd._without_values(error, dimension)),
            progress AS (UPDATE scd._progress SET has_erased = true WHERE dimension = ${label})
            UPDATE scd.reject r SET source_row = ${masked}
            WHERE dimension = ${label} AND EXISTS (SELECT FROM ${given} s,
              LATERAL (SELECT ${key} FROM jsonb_to_record(jsonb_build_object(${parts})) k (${columns})) l WHERE ${l is s})
            """)
        .with(
            "masked",
            new Erasure(db).maskedSourceRow("r.source_row", db.text("nullif(@columns, '{}')")))
        .with("given", db.given("@key", key))
        .with("parts", Sql.list(key, this::partOfRejectedKey))
        .with("columns", new Columns(key).definitions());
  }

  /** A row from before the key had this column may be that key's. */
  private Template partOfRejectedKey(Attribute part) {
    return db.sql(
            "${work name}, scd._fitted(coalesce(r.source_row -> ${source}, @key::jsonb -> ${name}), ${type})")
        .with("work name", Sql.literal(part.workName()))
        .with("source", Sql.literal(part.source()))
        .with("name", Sql.literal(part.name()))
        .with("type", Sql.literal(part.type()));
  }
}
