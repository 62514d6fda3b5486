package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Creates a dimension's journal, or changes its columns to match the dimension's. */
public record JournalPlan(DimensionSql db) {
  private static final String COMMENT =
      "Kept by pgscd: what recent runs replaced in the dimension beside it, for as long as undo_for says. Do not edit.";

  /** It has the ledger's owner and rights. */
  public Step create() {
    Dimension dimension = db.dimension();
    List<String> columns = new ArrayList<>(List.of(new LedgerPlan(db).keyDefinitions()));
    db.journal().definitions().forEach((name, type) -> columns.add(name + " " + type));
    String table = Sql.name(dimension.journal().name());
    return Step.of(
        db.let(
                "Read the ledger's owner and rights.",
                """
                SELECT relowner::regrole::text AS @=owner,
                       concat((SELECT string_agg(format('GRANT %s ON %s TO %s;', privilege_type, ${journal name},
                                                        coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')), ' ')
                               FROM aclexplode(relacl) WHERE grantee <> relowner)) AS @=grants
                FROM pg_class WHERE oid = ${ledger oid}
                """)
            .with("journal name", Sql.literal(table)),
        db.execute(
                "Create the journal.",
                """
                CREATE TABLE ${table} (
                  ${columns},
                  PRIMARY KEY (_run, _action, _n${spread}));
                CREATE INDEX ON ${table} (${key})${not named by start? WHERE ${with values}};
                COMMENT ON TABLE ${table} IS ${comment};
                SELECT scd._make_private(${oid});
                ALTER TABLE ${table} OWNER TO @@owner; @@grants
                """)
            .with("table", table)
            .with("oid", Sql.oid(dimension.journal().name()))
            .with("columns", Sql.list(columns))
            .with(
                "spread",
                dimension.distributedBy().map(part -> ", " + Sql.workName(part)).orElse(""))
            // All of such a row's records are sought when its start moves.
            .with("named by start", dimension.history() && !dimension.has(Service.SURROGATE))
            .with("with values", JournalSql.WITH_VALUES)
            .with("comment", Sql.literal(COMMENT)));
  }

  public Step alter() {
    Alterations journal = new Alterations(db.dimension().journal()).fit(db.dimension().key());
    db.journal().definitions().forEach((name, type) -> journal.fit(name, type, "text::" + type));
    return journal.step();
  }
}
