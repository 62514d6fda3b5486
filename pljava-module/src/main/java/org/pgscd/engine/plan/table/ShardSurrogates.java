package org.pgscd.engine.plan.table;

import java.util.function.Function;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Numbers new rows where no shard has a sequence. Of n shards each takes every n-th number past the
 * highest, so the numbers stay unique wherever a shard is moved or restored.
 */
record ShardSurrogates(DimensionSql db) {
  boolean apply() {
    return db.location() instanceof Shards
        && db.dimension().has(Service.SURROGATE)
        && Capacity.fits("smallint", db.dimension().column(Service.SURROGATE).baseType());
  }

  /** The number of a row that the insert of {@link #around} adds. */
  String next() {
    return db.text("@@numbered + (row_number() OVER () - 1) * @@shard_count + @@shard_place + 1");
  }

  Step around(Step insert) {
    Function<String, Template> sql =
        template ->
            db.sql(template)
                .with("table", Sql.name(db.options().table()))
                .with("column", db.column("", Service.SURROGATE))
                .with(
                    "named",
                    Sql.literal(Sql.name(db.options().table()))
                        + ", "
                        + Sql.literal(db.dimension().column(Service.SURROGATE).name()));
    return Step.when(
        "true",
        new Step.Let(
            "Find the highest surrogate key.",
            sql.apply("SELECT coalesce(max(${column}), 0) AS numbered FROM ${table}")),
        new Step.Let(
            "That of a row that is gone is not given again.",
            sql.apply(
                """
                SELECT greatest(@@numbered, 0, max(coalesce(pg_sequence_last_value(seqrelid), seqstart - 1))) AS numbered
                FROM pg_sequence WHERE seqrelid = scd._sequence_of(${named})
                """)),
        insert,
        new Step.Run(
            "Move the sequence on.", sql.apply("SELECT scd._catch_up_sequence(${named})")));
  }
}
