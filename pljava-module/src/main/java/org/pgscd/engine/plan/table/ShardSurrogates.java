package org.pgscd.engine.plan.table;

import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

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
    String named =
        Sql.literal(db.term("whole dimension"))
            + ", "
            + Sql.literal(db.dimension().column(Service.SURROGATE).name());
    return Step.of(
        db.let(
            "Find the highest surrogate key.",
            "SELECT coalesce(max(${d.surrogate}), 0) AS @=numbered FROM ${whole dimension} d"),
        db.let(
                "That of a row that is gone is not given again.",
                """
                SELECT greatest(@@numbered, 0, max(coalesce(pg_sequence_last_value(seqrelid), seqstart - 1))) AS @=numbered
                FROM pg_sequence WHERE seqrelid = scd._sequence_of(${named})
                """)
            .with("named", named),
        insert,
        db.execute("Move the sequence on.", "SELECT scd._catch_up_sequence(${named})")
            .with("named", named));
  }
}
