package org.pgscd.engine.plan.schema;

import java.util.LinkedHashSet;
import java.util.Set;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** The indexes that a dimension needs, and its replica identity. */
public record IndexPlan(DimensionSql db, TableName keyIndex) {
  private static final String UNIDENTIFIED =
      """
      (SELECT relkind = 'r' AND relreplident IN ('d', 'i') FROM pg_class WHERE oid = ${dimension oid})
      AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = ${dimension oid} AND (indisprimary OR indisreplident))
      """;

  private Template sql(String template) {
    return db.sql(template)
        .with("table", db.term("whole dimension"))
        .with("index", Sql.name(keyIndex.name()))
        .with("columns", Sql.list(db.dimension().declaration().key(), Sql::name));
  }

  /** The index that finds a key's rows and refuses a second current one. */
  public Step indexKey() {
    return db.execute(
            "Index the key.",
            sql("CREATE UNIQUE INDEX ${index} ON ${table} (${columns}${history?, (${current})})"))
        .with("current", db.periods().indexedCurrent(""));
  }

  /** A surrogate that a merge makes is looked up. One from a sequence must be ahead of the rows. */
  public Step fitSurrogate() {
    Column surrogate = db.dimension().service().get(Service.SURROGATE);
    if (surrogate == null) {
      return Step.NONE;
    }
    String name = Sql.literal(surrogate.name());
    if (surrogate.hasDefault()) {
      return db.execute(
              "Move its sequence on if need be.",
              "SELECT scd._catch_up_sequence(${dimension oid}, ${name})")
          .with("name", name);
    }
    return when(
        sql("""
                NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
                            WHERE indrelid = ${dimension oid} AND attname = ${name} AND indpred IS NULL)
                """)
            .with("name", name),
        db.execute("Index the surrogate key.", sql("CREATE INDEX ON ${table} (${column})"))
            .with("column", Sql.name(surrogate.name())));
  }

  /**
   * A publication refuses to update a table that has no replica identity. Whole rows are the last
   * resort.
   */
  public Step identifyRows() {
    Dimension dimension = db.dimension();
    boolean hasNoKey = dimension.declaration().created() && !dimension.has(Service.SURROGATE);
    boolean generates = dimension.table().columns().values().stream().anyMatch(Column::computed);
    return Step.of(
        !dimension.history() ? identifyByKey() : hasNoKey ? identifyByStart() : Step.NONE,
        generates ? identifyByIndex() : Step.NONE,
        when(
            sql(UNIDENTIFIED),
            db.execute(
                "Identify rows by all their values.",
                sql("ALTER TABLE ${table} REPLICA IDENTITY FULL"))));
  }

  private Step identifyByKey() {
    Template required =
        sql(
            UNIDENTIFIED
                + " AND (SELECT bool_and(attnotnull) FROM pg_attribute WHERE attrelid = ${dimension oid} AND attname = ANY (${names}))");
    return when(
        required.with("names", Sql.array(db.dimension().declaration().key())),
        db.execute(
            "Identify rows by their key.",
            sql("ALTER TABLE ${table} REPLICA IDENTITY USING INDEX ${index}")));
  }

  private Step identifyByStart() {
    String from = db.column("", Service.VALID_FROM);
    Template unique =
        sql(
            "NOT EXISTS (SELECT 1 FROM ${table} GROUP BY ${columns}, ${from} HAVING count(*) > 1 LIMIT 1)");
    Template add = sql("ALTER TABLE ${table} ADD PRIMARY KEY (${columns}, ${from})");
    Step identify = db.execute("Identify rows by their key and start.", add.with("from", from));
    return when(sql(UNIDENTIFIED), when(unique.with("from", from), identify));
  }

  /**
   * From PostgreSQL 18 on, a publication refuses whole rows as an identity if it leaves out their
   * generated columns, as it does by default.
   */
  private Step identifyByIndex() {
    Dimension dimension = db.dimension();
    Set<String> columns = new LinkedHashSet<>();
    if (dimension.has(Service.SURROGATE) && !dimension.column(Service.SURROGATE).computed()) {
      columns.add(db.column("", Service.SURROGATE));
      dimension.distributedBy().ifPresent(part -> columns.add(Sql.name(part.name())));
    } else {
      dimension.key().forEach(part -> columns.add(Sql.name(part.name())));
      if (dimension.history()) {
        columns.add(db.column("", Service.VALID_FROM));
      }
    }
    Template unique =
        sql(
            "NOT EXISTS (SELECT 1 FROM ${table} GROUP BY ${identity} HAVING count(*) > 1 OR num_nulls(${identity}) > 0 LIMIT 1)");
    Step identify =
        Step.of(
            db.let(
                    "Name the index.",
                    "SELECT quote_ident(scd._beside('_scdrow_', ${name})) AS @=identity")
                .with("name", Sql.literal(db.options().table().name())),
            db.executeEach(
                "Identify rows by a unique index.",
                sql("ALTER TABLE ${table} ${required}")
                    .with("required", Sql.list(columns, each -> "ALTER " + each + " SET NOT NULL")),
                sql("CREATE UNIQUE INDEX IF NOT EXISTS @@identity ON ${table} (${identity})")
                    .with("identity", Sql.list(columns)),
                sql("ALTER TABLE ${table} REPLICA IDENTITY USING INDEX @@identity")));
    return when(
        sql("""
            ${unidentified}
            OR current_setting('server_version_num')::int >= 180000
               AND (SELECT relreplident = 'f' FROM pg_class WHERE oid = ${dimension oid})
               AND NOT EXISTS (SELECT FROM pg_publication p WHERE to_jsonb(p) ->> 'pubgencols' = 's')
            """)
            .with("unidentified", sql(UNIDENTIFIED)),
        when(unique.with("identity", Sql.list(columns)), identify));
  }

  private static Step when(Template condition, Step step) {
    return new Step.When(condition.toString(), step);
  }
}
