package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Creates a dimension's journal, or changes its columns to match the dimension's. */
public record JournalPlan(DimensionSql db) {
  private static final String COMMENT =
      "Kept by pgscd: what recent runs replaced in the dimension beside it, for as long as undo_for says. Do not edit.";

  /** It has the ledger's owner and rights. */
  public List<Step> create() {
    Dimension dimension = db.dimension();
    List<String> columns = new ArrayList<>();
    dimension.key().forEach(part -> columns.add(LedgerPlan.definition(part) + " NOT NULL"));
    db.journal().definitions().forEach((name, type) -> columns.add(name + " " + type));
    String table = Sql.name(dimension.journal().name());
    return List.of(
        new Step.Let(
            "Read the ledger's owner and rights.",
            db.sql(
                    """
                    SELECT relowner::regrole::text AS owner,
                           concat((SELECT string_agg(format('GRANT %s ON %s TO %s;', privilege_type, ${journal name},
                                                            coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')), ' ')
                                   FROM aclexplode(relacl) WHERE grantee <> relowner)) AS grants
                    FROM pg_class WHERE oid = ${ledger name}
                    """)
                .with("journal name", Sql.literal(table))
                .with("ledger name", Sql.oid(dimension.ledger().name()))),
        new Step.Run(
            "Create the journal.",
            db.sql(
                    """
                    CREATE TABLE ${table} (
                      ${columns},
                      PRIMARY KEY (_run, _action, _n${spread}));
                    CREATE INDEX ON ${table} (${key})${sought};
                    COMMENT ON TABLE ${table} IS ${comment};
                    SELECT scd._make_private(${oid});
                    ALTER TABLE ${table} OWNER TO @@owner; @@grants
                    """)
                .with("table", table)
                .with("oid", Sql.oid(dimension.journal().name()))
                .with("columns", Sql.list(columns))
                .with(
                    "spread",
                    dimension.distributedBy().map(part -> ", " + Alias.BARE.value(part)).orElse(""))
                // With no surrogate key, all of a row's records are sought when its start moves.
                .with(
                    "sought",
                    Sql.when(
                        dimension.has(Service.SURROGATE) || !dimension.history(),
                        " WHERE " + JournalSql.WITH_VALUES))
                .with("comment", Sql.literal(COMMENT))));
  }

  /** The steps that it takes, if any. */
  public List<Step> alter() {
    Table journal = db.dimension().journal();
    List<String> changes = new ArrayList<>();
    for (Attribute part : db.dimension().key()) {
      changes.add(
          LedgerPlan.fit(
              journal,
              Alias.workName(part.name()),
              LedgerPlan.type(part.column()),
              part.column().baseType()));
    }
    db.journal()
        .definitions()
        .forEach((name, type) -> changes.add(LedgerPlan.fit(journal, name, type, "text::" + type)));
    return LedgerPlan.alterations(journal, changes);
  }
}
