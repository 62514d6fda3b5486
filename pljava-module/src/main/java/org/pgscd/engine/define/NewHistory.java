package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.plan.schema.FirstVersionsPlan;
import org.pgscd.engine.plan.schema.LedgerPlan;
import org.pgscd.engine.plan.schema.TablePlan;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.run.Runner;
import org.pgscd.engine.sql.Sql;

/** Gives a type 1 table the service columns of type 2, before its new declaration is settled. */
record NewHistory(Session session, Options options, SourceTable sourceTable) {
  boolean isWanted(ExistingTable existingTable) {
    Declaration prior = existingTable.prior();
    return prior != null
        && !prior.options().history()
        && options.history()
        && !existingTable.malleable();
  }

  void begin(Table table, Declaration prior) throws SQLException {
    new Distribution(session, options).refuseInPlace("become type 2");
    Catalog catalog = new Catalog(session);
    Declaration fresh =
        new DeclarationResolver(
                session, options, sourceTable, new ExistingTable(null, false, null, false))
            .settle(false, Set.of());
    Map<Service, String> service = new EnumMap<>(Service.class);
    service.putAll(prior.service());
    Map<Service, String> added = new EnumMap<>(Service.class);
    fresh
        .service()
        .forEach(
            (role, name) -> {
              if (role.needsHistory() || (role == Service.CURRENT && !service.containsKey(role))) {
                added.put(role, name);
              }
            });
    for (String name : added.values()) {
      if (table.find(name).isPresent()) {
        throw Refusal.badOption(
            "column \"%s\" of %s is in the way of type 2".formatted(name, table.name()),
            "Rename or drop it, or give the service column another name in columns.");
      }
    }
    new UniqueKeys(session, options)
        .refuseThoseWithout(
            prior.key(),
            Stream.ofNullable(service.get(Service.SURROGATE)).toList(),
            "a second version");
    service.putAll(added);
    Declaration midway =
        new Declaration(
            options,
            service,
            prior.carried(),
            fresh.periods(),
            prior.flag(),
            prior.created(),
            prior.widened(),
            false,
            prior.timing(),
            prior.unknownMembers());
    new Pgcrypto(session).installFor(midway);
    TablePlan columns =
        new TablePlan(midway, sourceTable.source(), new ExistingTable(table, true, prior, false));
    Runner.run(session, columns.addEmpty(added));
    DimensionSql db = new DimensionSql(catalog.dimension(midway));
    Runner.run(session, new LedgerPlan(db).retime());
    db = new DimensionSql(catalog.dimension(midway));
    Runner.run(session, new FirstVersionsPlan(db, prior).steps(), columns.requireValues(added));
    // Its records are of rows that had no periods.
    session.execute("DROP TABLE " + Sql.name(db.dimension().journal().name()));
  }
}
