package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.schema.WiderKeyPlan;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.run.Runner;

/** Adds to a dimension's key the columns that its owner has added to the table and filled. */
record WiderKey(Session session, Declaration declaration, Declaration prior) {
  void widen() throws SQLException {
    Options options = declaration.options();
    new Distribution(session, options).refuseInPlace("gain a key column");
    Catalog catalog = new Catalog(session);
    DimensionSql before = new DimensionSql(catalog.dimension(prior));
    WiderKeyPlan plan = new WiderKeyPlan(before, new DimensionSql(catalog.dimension(declaration)));
    Runner.run(session, plan.refusals());
    Runner.run(session, plan.dropOwnIndexes(catalog.keyIndex(options.table())));
    List<String> others = new ArrayList<>(declaration.key());
    others.removeAll(prior.key());
    Optional.ofNullable(declaration.service().get(Service.SURROGATE)).ifPresent(others::add);
    new UniqueKeys(session, options)
        .refuseThoseWithout(prior.key(), others, "two keys that differ only in the new column");
    Runner.run(session, plan.steps());
  }
}
