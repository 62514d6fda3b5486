package org.pgscd.engine.plan.source;

import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Rule 8: the part of the batch's statement that finds the keys that a full extract lacks. */
public record Absences(DimensionSql db, SourceRows source, String standing) {
  /** The batch's absences that end a row. The others are only noted, in case the past changes. */
  public static final String ENDING = "_kind IN ('absent', 'unobserved') AND _address IS NOT NULL";

  /** Where row d is, and what an update of it must know. */
  public static String ofRow(DimensionSql db) {
    return db.text(
        "d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _current_from, ${d.number} AS _current_number");
  }

  /**
   * The tables totals, absent and balanced; with a mark also returned, the keys whose old rows must
   * be judged again.
   *
   * @param others more absences, as UNION ALL queries
   */
  Template tables(String others) {

    return db.sql(
            """
            totals AS MATERIALIZED (
              SELECT count(*) AS _rows, count(*) FILTER (WHERE _kind = 'live') AS _live, sum(${s.digest}) FILTER (WHERE _kind = 'live') AS _digest FROM source s),
            standing AS MATERIALIZED (SELECT sum(${d.digest}) AS _digest FROM ${dimension} d WHERE ${standing}),
            -- If no row differs and the keys add up, none is absent.
            doubt AS MATERIALIZED (SELECT WHERE EXISTS (SELECT FROM differing) OR (SELECT _digest FROM totals) IS DISTINCT FROM (TABLE standing)),
            absent AS MATERIALIZED (
              SELECT ${absence}, ${facts}
              FROM ${dimension} d
              WHERE EXISTS (TABLE doubt) AND ${standing}${in scope}
                AND NOT EXISTS (SELECT FROM source s WHERE ${d is s})
                AND ${observed}${others}),
            -- If they add up with the absent and the new ones, none is repeated or back unnoticed.
            balanced AS MATERIALIZED (
              SELECT FROM totals WHERE _live = _rows AND _digest = (TABLE standing)
                - (SELECT coalesce(sum(${s.digest}), 0) FROM absent s WHERE _address IS NOT NULL)
                + (SELECT coalesce(sum(${s.digest}), 0) FROM (SELECT DISTINCT ${key} FROM differing WHERE _address IS NULL) s)),
            ${returned}
            """)
        .with("s.digest", digest(Alias.S))
        .with("d.digest", digest(Alias.D))
        .with("standing", standing)
        .with("absence", absence(Alias.D))
        .with("in scope", Sql.when(db.dimension().scoped(), "\n  AND " + inScope(Alias.D)))
        .with("facts", ofRow(db))
        .with("observed", isObserved())
        .with("others", others)
        .with("still bad", rejectedBefore())
        .when(
            "returned",
            source.table().mark() != null,
            """
            returned AS (
              SELECT ${key} FROM source s
              WHERE EXISTS (TABLE doubt) AND NOT EXISTS (TABLE balanced) AND NOT _fresh AND _kind = 'live'
                AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND ${standing})${still bad}),
            """);
  }

  /**
   * Bad rows that lie below the mark leave their key unobserved by this extract too, and one that
   * the last extract rejected may be good now.
   */
  private String rejectedBefore() {
    return !db.options().limits().rejects() || db.options().reading().dated()
        ? ""
        : db.sql(
                """

                  UNION SELECT ${key} FROM source WHERE _problem IS NOT NULL AND NOT _fresh AND num_nulls(${key}) = 0
                  UNION SELECT ${key} FROM source WHERE NOT EXISTS (TABLE balanced) AND num_nulls(${key}) = 0 GROUP BY ${tied} HAVING least(count(*), 2) = 2
                  UNION SELECT ${key} FROM ${ledger} WHERE _kind = 'unobserved'${last extract}""")
            .with("tied", Sql.list(db.term("key"), Sql.list(source.orderNames())))
            .when("last extract", !db.dimension().scoped(), " AND _at >= @last_at::${time}")
            .toString();
  }

  /** Whether row d is no placeholder. That has no observation for an extract to confirm or end. */
  private String isObserved() {
    return db.sql(
            "NOT EXISTS (SELECT FROM ${ledger} p WHERE ${p is d} AND p._kind = 'placeholder')")
        .with("p is d", Alias.work("p").matches(Alias.D, db.dimension().key()))
        .toString();
  }

  /** Whether the absence of row d's key would end it. */
  private String wouldEnd() {
    return standing + " AND " + isObserved();
  }

  /** The absences that extracts without effective_at must note, in case the past changes. */
  String thatEndNoRow(boolean timedEndings) {
    return Sql.when(db.dimension().scoped(), "\n" + formerScopes())
        + Sql.when(db.periods().coarse(), "\n" + withinSlot())
        + Sql.when(db.options().limits().rejects(), "\n" + rejectedByEarlierTry())
        + Sql.when(timedEndings, "\n" + onceDeleted());
  }

  /** An earlier extract may lack a key in a scope that only its ledger remembers. */
  private Template formerScopes() {
    return db.sql(
            """
            UNION ALL
            SELECT DISTINCT ON (${l.key}, ${scope}) ${absence}, NULL, NULL, NULL, NULL FROM ${ledger} l
            WHERE ${run_at} <= @last_at::${time} AND l._kind = 'live' AND l._version_from IS NULL AND ${in scope}
              AND NOT EXISTS (SELECT FROM source s WHERE ${l is s})
            """)
        .with("scope", db.scope(Alias.L))
        .with("absence", absence(Alias.L))
        .with("in scope", inScope(Alias.L));
  }

  /**
   * An extract that stores nothing of a key is taken to repeat its deletion, with that one's time.
   * So it is noted when the deleted row goes, or was not there yet.
   */
  private Template onceDeleted() {
    return db.sql(
            """
            UNION ALL
            SELECT ${absence}, NULL, NULL, NULL, NULL
            FROM (SELECT DISTINCT ON (${key}, ${scope}) * FROM ${ledger} l
                  WHERE _kind = 'deleted' OR _kind = 'absent' AND ${run_at} > @last_at::${time}
                  ORDER BY ${key}, ${scope}, coalesce(_stated_at, _at) DESC) l
            WHERE l._kind = 'deleted'${in scope} AND NOT EXISTS (SELECT FROM source s WHERE ${l is s})
              AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${would end} AND ${d.scope} = ${scope})
            """)
        .with("scope", db.scope(Alias.L))
        .with("d.scope", db.scope(Alias.D))
        .with("absence", absence(Alias.L))
        .with("would end", wouldEnd())
        .with("in scope", Sql.when(db.dimension().scoped(), " AND " + inScope(Alias.L)));
  }

  /** A retry that lacks a key observes it, where the first try had only bad rows for it. */
  private Template rejectedByEarlierTry() {
    return db.sql(
            """
            UNION ALL
            SELECT ${absence}, NULL, NULL, NULL, NULL FROM ${ledger} l
            WHERE ${run_at} <= @last_at::${time} AND l._kind = 'unobserved' AND l._at = ${run_at}${in scope}
              AND NOT EXISTS (SELECT FROM source s WHERE ${l is s}) AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${would end})
            """)
        .with("absence", absence(Alias.L))
        .with("would end", wouldEnd())
        .with("in scope", Sql.when(db.dimension().scoped(), " AND " + inScope(Alias.L)));
  }

  /**
   * An absence that no row can show stops what a later observation of its slot inherits, and counts
   * if that one is undone. A key may have lived within the slot alone, with no row at all.
   */
  private Template withinSlot() {
    return db.sql(
            """
            UNION ALL
            SELECT DISTINCT ON (${its key}, ${scope}) ${absence}, NULL, NULL, NULL, NULL FROM ${dimension} d
            WHERE @backfill AND ${touches slot} AND NOT (${standing})${in scope}
              AND NOT EXISTS (SELECT FROM source s WHERE ${d is s})
            ${with no row}
            """)
        .with(
            "touches slot",
            db.sql(
                    "${d.version} AND ${d.from} <= ${run_at} AND coalesce(${d.end} >= ${slot}, true) AND ${observed}")
                .with("observed", isObserved())
                .with("slot", db.periods().slot(db.term("run_at"))))
        .with("l.absence", absence(Alias.L))
        .with("its key", Alias.D.values(db.dimension().key()))
        .with("scope", db.scope(Alias.D))
        .with("absence", absence(Alias.D))
        .with("slot", db.periods().slot(db.term("run_at")))
        .with("standing", standing)
        .with("in scope", Sql.when(db.dimension().scoped(), " AND " + inScope(Alias.D)))
        .when(
            "with no row",
            !db.dimension().scoped(),
            """
            UNION ALL
            SELECT DISTINCT ON (${l.key}) ${l.absence}, NULL, NULL, NULL, NULL FROM ${ledger} l
            WHERE @backfill AND l._kind = 'live' AND l._at >= ${slot} AND l._at < ${run_at}
              AND NOT EXISTS (SELECT FROM source s WHERE ${l is s}) AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${touches slot})
            """);
  }

  private String inScope(Alias row) {
    return db.scope(row) + db.text(" IN (SELECT jsonb_array_elements(@scopes))");
  }

  /** An absence has its key, and the scope that lacks it. */
  private Columns.Row absence(Alias of) {
    Columns.Row row =
        source.columns().row().set("_kind", "'absent'::text").set("_at", db.term("run_at"));
    Stream.concat(db.dimension().key().stream(), db.dimension().scope().stream())
        .forEach(attribute -> row.set(Alias.BARE.value(attribute), of.value(attribute)));
    return row;
  }

  private String digest(Alias row) {
    String digest = "0";
    for (Attribute part : db.dimension().key()) {
      boolean whole =
          Capacity.fits(part.column().baseType(), "bigint")
              && !part.column().baseType().startsWith("numeric");
      // hashint8 would fold the halves of a number together.
      digest =
          whole
              ? "hashint4extended((%1$s::bigint >> 32)::int, hashint8extended(%1$s::bigint & 4294967295, %2$s))"
                  .formatted(row.value(part), digest)
              : "hashtextextended(%s::text COLLATE \"C\", %s)".formatted(row.value(part), digest);
    }
    return digest;
  }
}
