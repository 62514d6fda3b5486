package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.history.Differences;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Duplicates;
import org.pgscd.engine.plan.source.GeneralRows;
import org.pgscd.engine.plan.source.Observations;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.source.TextOrder;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.Corrections;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * The path for keys with a row that is late, bad or in competition with another. It gathers what is
 * stored of them, and derives their versions again.
 */
record GeneralPath(DimensionSql db, Source source, SourceRows rows, WorkTable batch) {
  /** Adds to the table of writes. It writes nothing itself, but for rejected rows. */
  List<Step> find(Writes writes) {
    KeyHistories histories = new KeyHistories(db, source);
    GeneralRows general = new GeneralRows(rows, batch);
    Duplicates duplicates = new Duplicates(db, rows, batch);
    Observations observations = source.observe(general, histories);
    return db.joiningByHash(
        new Steps()
            .then(maskErased())
            .then(histories.gather(general.keys(), true))
            .then(new Corrections(db).ifAny(histories.table(), this::applyCorrections))
            .then(duplicates.find())
            .then(new TextOrder(db, rows).refusals(batch, histories.table()))
            .then(duplicates.findDeletionTies(histories.table()))
            .then(source.markBadRows(batch, histories))
            .then(new Guards(db, rows, batch).badRows())
            .then(duplicates.dropLosers(histories.table()))
            .then(observations.steps())
            .then(
                new Differences(db, histories, writes)
                    .add(observations.placed(), observations.unplaced(), "false")));
  }

  /** Gives the general route to every row of the keys that {@link Appends} handed over. */
  Step takeOver(WorkTable writes) {
    return db.run(
        "Take up the keys that could not be appended to.",
        db.sql(
                """
                UPDATE ${batch} s SET _route = 'general'
                WHERE EXISTS (SELECT FROM ${writes} WHERE _write = 'general') AND _route <> 'general' AND EXISTS (SELECT FROM ${writes} l WHERE ${l is s} AND l._write = 'general')
                """)
            .with("batch", batch)
            .with("writes", writes));
  }

  private List<Step> applyCorrections() {
    Corrections corrections = new Corrections(db);
    return new Steps()
        .then(
            source.storesOnlyChanges()
                ? List.of(corrections.endWhereSourceMovedOn(batch))
                : List.of())
        .then(corrections.apply(batch, "_at", "s._route = 'general'"));
  }

  /** Gives the rows of erased keys the values that those keys have now. */
  private Step maskErased() {
    Erasure erasure = new Erasure(db);
    List<String> assignments = new ArrayList<>();
    for (Attribute attribute : db.dimension().attributes()) {
      assignments.add(Alias.BARE.value(attribute) + " = " + erasure.masked(attribute, Alias.S));
    }
    if (db.dimension().inherits()) {
      assignments.add("_unstated = " + erasure.without(db.dimension().inheriting(), "s._unstated"));
    }
    assignments.add(
        db.options().limits().rejects()
            ? "_source_row = " + erasure.maskedSourceRow("s._source_row", "l._columns")
            : "_route = s._route");
    return Step.when(
        "@erased",
        db.run(
            "Blank what was erased, although the source sends it again.",
            db.sql(
                    "UPDATE ${batch} s SET ${assignments}\nFROM ${ledger} l WHERE ${l is s} AND l._kind = 'erased' AND s._kind <> 'absent'")
                .with("batch", batch)
                .with("assignments", Sql.list(assignments))));
  }
}
