package org.pgscd.engine.plan.schema;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/** The indexes that a dimension needs, and its replica identity. */
public record IndexPlan(DimensionSql db, TableName keyIndex) {
  private Template sql(String template) {
    String table = Sql.name(db.options().table());
    return db.sql(template)
        .with("table", table)
        .with("oid", Sql.oid(db.options().table()))
        .with("index", Sql.name(keyIndex.name()))
        .with(
            "columns",
            Sql.list(db.dimension().key().stream().map(part -> Sql.name(part.name())).toList()));
  }

  /** The index that finds a key's rows and refuses a second current one. */
  public Step indexKey() {
    return new Step.Run(
        "Index the key.",
        sql("CREATE UNIQUE INDEX ${index} ON ${table} (${columns}${current})")
            .with(
                "current",
                Sql.when(db.dimension().history(), ", (" + db.periods().indexedCurrent("") + ")")));
  }

  /** A surrogate that a merge makes is looked up. One from a sequence must be ahead of the rows. */
  public List<Step> fitSurrogate() {
    if (!db.dimension().has(Service.SURROGATE)) {
      return List.of();
    }
    Column surrogate = db.dimension().column(Service.SURROGATE);
    if (surrogate.hasDefault()) {
      return List.of(
          new Step.Run(
              "Move its sequence on if need be.",
              sql("SELECT scd._catch_up_sequence(${oid}, ${name})")
                  .with("name", Sql.literal(surrogate.name()))));
    }
    return List.of(
        when(
            sql("""
                NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
                            WHERE indrelid = ${oid} AND attname = ${name} AND indpred IS NULL)
                """)
                .with("name", Sql.literal(surrogate.name())),
            new Step.Run(
                "Index the surrogate key.",
                sql("CREATE INDEX ON ${table} (${column})")
                    .with("column", Sql.name(surrogate.name())))));
  }

  /**
   * A publication refuses to update a table that has no replica identity. Whole rows are the last
   * resort.
   */
  public List<Step> identifyRows() {
    Dimension dimension = db.dimension();
    String unidentified =
        sql("""
            (SELECT relkind = 'r' AND relreplident IN ('d', 'i') FROM pg_class WHERE oid = ${oid})
            AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = ${oid} AND (indisprimary OR indisreplident))
            """)
            .toString();
    Steps steps = new Steps();
    if (!dimension.history()) {
      steps.then(
          when(
              unidentified
                  + sql(" AND (SELECT bool_and(attnotnull) FROM pg_attribute WHERE attrelid = ${oid} AND attname = ANY (${names}))")
                      .with("names", Sql.array(dimension.declaration().key())),
              new Step.Run(
                  "Identify rows by their key.",
                  sql("ALTER TABLE ${table} REPLICA IDENTITY USING INDEX ${index}"))));
    } else if (dimension.declaration().created() && !dimension.has(Service.SURROGATE)) {
      String from = db.column("", Service.VALID_FROM);
      steps.then(
          when(
              unidentified,
              when(
                  sql("NOT EXISTS (SELECT 1 FROM ${table} GROUP BY ${columns}, ${from} HAVING count(*) > 1 LIMIT 1)")
                      .with("from", from),
                  new Step.Run(
                      "Identify rows by their key and start.",
                      sql("ALTER TABLE ${table} ADD PRIMARY KEY (${columns}, ${from})")
                          .with("from", from)))));
    }
    if (dimension.table().columns().values().stream().anyMatch(Column::computed)) {
      steps.then(identifyByIndex(unidentified));
    }
    return steps.then(
        when(
            unidentified,
            new Step.Run(
                "Identify rows by all their values.",
                sql("ALTER TABLE ${table} REPLICA IDENTITY FULL"))));
  }

  /**
   * From PostgreSQL 18 on, a publication refuses whole rows as an identity if it leaves out their
   * generated columns, as it does by default.
   */
  private Step identifyByIndex(String unidentified) {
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
    Function<String, Template> sql =
        template ->
            sql(template)
                .with("identity", Sql.list(List.copyOf(columns)))
                .with("unidentified", unidentified)
                .with("name", Sql.literal(db.options().table().name()))
                .with(
                    "required",
                    Sql.list(
                        columns.stream()
                            .map(column -> "ALTER " + column + " SET NOT NULL")
                            .toList()));
    return when(
        sql.apply(
            """
            ${unidentified}
            OR current_setting('server_version_num')::int >= 180000
               AND (SELECT relreplident = 'f' FROM pg_class WHERE oid = ${oid})
               AND NOT EXISTS (SELECT FROM pg_publication p WHERE to_jsonb(p) ->> 'pubgencols' = 's')
            """),
        new Step.When(
            sql.apply(
                    "NOT EXISTS (SELECT 1 FROM ${table} GROUP BY ${identity} HAVING count(*) > 1 OR num_nulls(${identity}) > 0 LIMIT 1)")
                .toString(),
            List.of(
                new Step.Let(
                    "Name the index.",
                    sql.apply("SELECT quote_ident(scd._beside('_scdrow_', ${name})) AS identity")),
                new Step.Run(
                    "Identify rows by a unique index.",
                    sql.apply(
                        """
                        ALTER TABLE ${table} ${required};
                        CREATE UNIQUE INDEX IF NOT EXISTS @@identity ON ${table} (${identity});
                        ALTER TABLE ${table} REPLICA IDENTITY USING INDEX @@identity
                        """)))));
  }

  private static Step when(Object condition, Step step) {
    return new Step.When(condition.toString(), List.of(step));
  }
}
