package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * A removed key's entries, as records of kind "removed" in the journal. The values are in _old,
 * where an erasure finds them. _order has the entry's other columns as JSON, and then its _columns.
 * One record has no entry, and only says that the key was removed.
 */
public record RemovedEntries(DimensionSql db) {
  private static final String OF_UNDONE_RUN =
      "_run = @undone AND _action = 'l' AND _kind = 'removed'";

  /** The columns with values, also those that are no longer carried. */
  private List<Attribute> values() {
    return db.dimension().everCarried();
  }

  /** pgscd's own, but for _id, which is drawn anew. */
  private List<String> others() {
    return db.dimension().ledger().columns().keySet().stream()
        .filter(name -> name.matches("_[a-z].*") && !name.equals("_id") && !name.equals("_columns"))
        .toList();
  }

  public Step moveToJournal(String key) {
    return db.run(
        "Move its entries from the ledger to the journal.",
        db.sql(
                """
                WITH taken AS (DELETE FROM ${ledger} l USING ${the key} WHERE ${l is s} AND l._kind <> 'erased' RETURNING l.*)
                INSERT INTO ${journal} (_run, _action, _kind, _n, ${key}, _order, _old)
                SELECT @run::bigint, 'l'::"char", 'removed', 0, ${s.key}, NULL, NULL FROM ${the key} WHERE @journaled
                UNION ALL
                SELECT @run, 'l', 'removed', row_number() OVER (ORDER BY _id), ${l.key},
                       (SELECT to_jsonb(o.*)::text FROM (SELECT ${others}) o) || _columns, jsonb_object(${names}, ARRAY[${texts}]::text[])
                FROM taken l WHERE @journaled
                """)
            .with("the key", key)
            .with("others", Sql.list(others().stream().map(name -> "l." + name).toList()))
            .with("names", Sql.array(values().stream().map(Attribute::name).toList()))
            .with(
                "texts",
                Sql.list(
                    values().stream()
                        .map(attribute -> Alias.L.value(attribute) + "::text")
                        .toList())));
  }

  /** The key that the run undone removed. */
  public Template keys() {
    return db.sql("SELECT ${key} FROM ${journal} WHERE " + OF_UNDONE_RUN + " AND _n = 0");
  }

  public Step moveBack() {
    Table ledger = db.dimension().ledger();
    List<String> read = new ArrayList<>();
    others().forEach(name -> read.add("o." + name));
    values()
        .forEach(
            attribute ->
                read.add(
                    "(j._old ->> %s)::%s"
                        .formatted(Sql.literal(attribute.name()), attribute.column().baseType())));
    return db.run(
        "Move its entries back to the ledger.",
        db.sql(
                """
                WITH taken AS (DELETE FROM ${journal} WHERE ${of the run} RETURNING *)
                INSERT INTO ${ledger} (${key}, _columns, ${columns})
                SELECT ${j.key}, nullif(j._order[2:], '{}'), ${read}
                FROM taken j, jsonb_to_record(j._order[1]::jsonb) o (${types})
                WHERE j._n > 0 ORDER BY j._n
                """)
            .with("of the run", db.text(OF_UNDONE_RUN))
            .with("columns", Sql.list(Sql.list(others()), Alias.BARE.values(values())))
            .with("j.key", Alias.work("j").values(db.dimension().key()))
            .with("read", Sql.list(read))
            .with(
                "types",
                Sql.list(
                    others().stream()
                        .map(name -> name + " " + ledger.require(name).baseType())
                        .toList())));
  }
}
