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
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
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
        .with("d.old", Alias.D.values(db.dimension().key()))
        .with("d.added", Alias.D.values(added()))
        .with("added", Alias.BARE.values(added()));
  }

  public List<Step> refusals() {
    return List.of(
        db.offenders(
            SqlState.NULL_VALUE,
            "a new key column of " + db.named() + " is not filled",
            "Rows",
            sql("SELECT ${d.key} FROM ${dimension} d WHERE num_nulls(${d.added}) > 0"),
            "Give every row its value, also retired rows and the unknown member, and declare the dimension again."),
        db.offenders(
            SqlState.BAD_OPTION,
            "a new key column of " + db.named() + " differs between the rows of one key",
            "Keys",
            sql(
                "SELECT ${d.key} FROM ${dimension} d GROUP BY ${d.old} HAVING count(DISTINCT ROW(${d.added})) > 1"),
            "Give all rows of a key one value, and declare the dimension again."),
        db.offenders(
            SqlState.WRONG_STATE,
            "a new key column of " + db.named() + " was erased",
            "Keys",
            sql("SELECT ${key} FROM ${ledger} l WHERE _kind = 'erased' AND ${covered}")
                .with(
                    "covered",
                    Sql.any(
                        added().stream()
                            .filter(
                                part ->
                                    db.dimension()
                                        .ledger()
                                        .columns()
                                        .containsKey(Alias.workName(part.name())))
                            .map(part -> new Erasure(db).covers(part.name()))
                            .toList())),
            "A key cannot be erased, so the next merge would store those values again. Put a column in the key that holds nothing personal."),
        db.offenders(
            SqlState.WRONG_STATE,
            db.named() + " has erased keys with no row to take the new key column from",
            "Keys",
            sql(
                "SELECT ${key} FROM ${ledger} l WHERE _kind = 'erased' AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d})"),
            "Run DELETE FROM %s WHERE _kind = 'erased', declare the dimension again, and erase everyone again under the new key before the next merge."
                .formatted(Sql.name(db.dimension().ledger().name()))));
  }

  /** A table of ours with no surrogate key has a primary key on its key and start. */
  public List<Step> dropOwnIndexes(TableName keyIndex) {
    Dimension dimension = db.dimension();
    Steps steps =
        new Steps()
            .then(
                new Step.Run(
                    "Drop the index of the old key.",
                    "DROP INDEX IF EXISTS " + Sql.name(keyIndex)));
    return dimension.declaration().created() && !dimension.has(Service.SURROGATE)
        ? steps.then(dropPrimaryKey(dimension.table()))
        : steps;
  }

  private Step dropPrimaryKey(Table table) {
    return new Step.Run(
        "Drop the primary key.",
        "SELECT scd._execute(format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)) FROM pg_constraint WHERE contype = 'p' AND conrelid = "
            + Sql.oid(table.name()));
  }

  public List<Step> steps() {
    Dimension dimension = db.dimension();
    Steps steps =
        new Steps()
            .then(dropPrimaryKey(dimension.ledger()))
            .then(
                new Step.Run(
                    "Drop the ledger's other indexes.",
                    "SELECT scd._execute('DROP INDEX ' || indexrelid::regclass) FROM pg_index WHERE indrelid = "
                        + Sql.oid(dimension.ledger().name())))
            // A publication refuses to write a table that has no replica identity.
            .then(
                new Step.Run(
                    "Identify entries meanwhile.",
                    sql("ALTER TABLE ${ledger} REPLICA IDENTITY FULL")));
    for (Table table : List.of(dimension.ledger(), dimension.journal())) {
      List<String> columns =
          added().stream()
              .map(
                  part ->
                      LedgerPlan.fit(
                          table,
                          Alias.workName(part.name()),
                          LedgerPlan.type(part.column()),
                          part.column().baseType()))
              .toList();
      steps
          .then(LedgerPlan.alterations(table, columns))
          .then(
              new Step.Run(
                  "Give each key the values of its rows. A deletion with no row gets any, and is marked.",
                  sql("""
                      ${unplaced}
                      DELETE FROM ${table} l WHERE ${spared} NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d});
                      UPDATE ${table} l SET (${added}) = ROW(${d.added})
                      FROM (SELECT DISTINCT ON (${d.old}) * FROM ${dimension} d) d WHERE ${l is d}
                      """)
                      .with("table", Sql.name(table.name()))
                      .with("names", Sql.array(added().stream().map(Attribute::name).toList()))
                      .when("spared", table.equals(dimension.ledger()), "_kind <> 'unplaced' AND ")
                      .when(
                          "unplaced",
                          table.equals(dimension.ledger()),
"""
UPDATE ${table} l SET _kind = 'unplaced', _columns = _columns || ${names}, (${added}) = (SELECT ${d.added} FROM ${dimension} d LIMIT 1)
WHERE _kind IN ('deleted', 'unplaced') AND ${stands} AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d});
""")));
    }
    steps
        .then(new LedgerPlan(wider).index())
        .then(
            db.timing().sequenced()
                    && wider.timing().sequenced()
                    && dimension
                        .ledger()
                        .columns()
                        .keySet()
                        .containsAll(LedgerSql.orderNames(wider.options().reading()))
                ? new LedgerPlan(wider).indexPositions()
                : List.of());
    steps.then(
        new Step.Run(
            "Let the readers of its keys read the new columns.",
            sql("""
                SELECT scd._execute(format('GRANT SELECT (%s) ON %s TO %s', ${columns}, attrelid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')))
                FROM pg_attribute, aclexplode(attacl) WHERE attrelid = ${oid} AND attname = '_at'
                """)
                .with("columns", Sql.literal(Alias.BARE.values(added())))
                .with("oid", Sql.oid(dimension.ledger().name()))));
    return !dimension.declaration().created()
        ? steps
        : steps.then(
            LedgerPlan.alterations(
                dimension.table(),
                added().stream()
                    .map(part -> "ALTER " + Sql.name(part.name()) + " SET NOT NULL")
                    .toList()));
  }
}
