package org.pgscd.engine.plan.schema;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Copies the new columns of a key from the dimension's rows into its ledger and its journal.
 *
 * @param db the dimension under its old key
 * @param wider the same under the new one
 */
public record WiderKeyPlan(DimensionSql db, DimensionSql wider) {
  private List<Attribute> added() {
    List<String> before = db.dimension().declaration().key();
    return wider.dimension().key().stream().filter(part -> !before.contains(part.name())).toList();
  }

  private Template sql(String template) {
    return db.sql(template)
        .with("d.added", Alias.D.values(added()))
        .with("added", Alias.BARE.values(added()));
  }

  public Step refusals() {
    String covered =
        Sql.any(added(), part -> Sql.when(db.ledger().has(part), Erasure.covers(part)));
    String column = "a new key column of " + db.named();
    return Step.of(
        db.offenders(
            SqlState.NULL_VALUE,
            column + " is not filled",
            "Rows",
            sql("SELECT ${d.key} FROM ${dimension} d WHERE num_nulls(${d.added}) > 0"),
            "Give every row its value, also retired rows and the unknown member, and declare the dimension again."),
        db.offenders(
            SqlState.BAD_OPTION,
            column + " differs between the rows of one key",
            "Keys",
            sql(
                "SELECT ${d.key} FROM ${dimension} d GROUP BY ${d.key values} HAVING count(DISTINCT ROW(${d.added})) > 1"),
            "Give all rows of a key one value, and declare the dimension again."),
        db.offenders(
            SqlState.WRONG_STATE,
            column + " was erased",
            "Keys",
            sql("SELECT ${key} FROM ${ledger} l WHERE _kind = 'erased' AND ${covered}")
                .with("covered", covered),
            "A key cannot be erased, so the next merge would store those values again. Put a column in the key that holds nothing personal."),
        db.offenders(
            SqlState.WRONG_STATE,
            db.named() + " has erased keys with no row to take the new key column from",
            "Keys",
            "SELECT ${key} FROM ${ledger} l WHERE _kind = 'erased' AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d})",
            "Run DELETE FROM %s WHERE _kind = 'erased', declare the dimension again, and erase everyone again under the new key before the next merge."
                .formatted(db.term("ledger"))));
  }

  /** A table of ours with no surrogate key has a primary key on its key and start. */
  public Step dropOwnIndexes(TableName keyIndex) {
    Dimension dimension = db.dimension();
    boolean keyed = dimension.declaration().created() && !dimension.has(Service.SURROGATE);
    return Step.of(
        new Step.Run(
            "Drop the index of the old key.", "DROP INDEX IF EXISTS " + Sql.name(keyIndex)),
        keyed ? dropPrimaryKey(dimension.table()) : Step.NONE);
  }

  private Step dropPrimaryKey(Table table) {
    return new Step.Run(
        "Drop the primary key.",
        "SELECT scd._execute(format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)) FROM pg_constraint WHERE contype = 'p' AND conrelid = "
            + Sql.oid(table.name()));
  }

  public Step steps() {
    Dimension dimension = db.dimension();
    LedgerPlan ledger = new LedgerPlan(wider);
    Alterations required = new Alterations(dimension.table());
    added().forEach(part -> required.add("ALTER " + Sql.name(part.name()) + " SET NOT NULL"));
    return Step.of(
        dropPrimaryKey(dimension.ledger()),
        db.execute(
            "Drop the ledger's other indexes.",
            "SELECT scd._execute('DROP INDEX ' || indexrelid::regclass) FROM pg_index WHERE indrelid = ${ledger oid}"),
        // A publication refuses to write a table that has no replica identity.
        db.execute("Identify entries meanwhile.", "ALTER TABLE ${ledger} REPLICA IDENTITY FULL"),
        widen(dimension.ledger()),
        widen(dimension.journal()),
        ledger.index(),
        db.timing().sequenced() && ledger.hasOrder() ? ledger.indexPositions() : Step.NONE,
        db.execute(
                "Let the readers of its keys read the new columns.",
                """
                SELECT scd._execute(format('GRANT SELECT (%s) ON %s TO %s', ${columns}, attrelid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')))
                FROM pg_attribute, aclexplode(attacl) WHERE attrelid = ${ledger oid} AND attname = '_at'
                """)
            .with("columns", Sql.literal(Alias.BARE.values(added()))),
        dimension.declaration().created() ? required.step() : Step.NONE);
  }

  private Step widen(Table table) {
    Template fill =
        sql("""
                      ${of ledger?UPDATE ${table} l SET _kind = 'unplaced', _columns = _columns || ${names}, (${added}) = (SELECT ${d.added} FROM ${dimension} d LIMIT 1)
                      WHERE _kind IN ('deleted', 'unplaced') AND ${stands} AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d});}
                      DELETE FROM ${table} l WHERE ${of ledger?_kind <> 'unplaced' AND }NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d});
                      UPDATE ${table} l SET (${added}) = ROW(${d.added})
                      FROM (SELECT DISTINCT ON (${d.key values}) * FROM ${dimension} d) d WHERE ${l is d}
                      """)
            .with("table", Sql.name(table.name()))
            .with("names", Sql.array(added().stream().map(Attribute::name).toList()))
            .with("of ledger", table.equals(db.dimension().ledger()));
    return Step.of(
        new Alterations(table).fit(added()).step(),
        db.execute(
            "Give each key the values of its rows. A deletion with no row gets any, and is marked.",
            fill));
  }
}
