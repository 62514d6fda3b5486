package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Finds a table that was filled again from an older copy, while its ledger went on. It lacks what
 * the latest run wrote, and has no row that is older than that run, as an edit by hand would leave.
 */
public record LostWrites(DimensionSql db) {
  /** An older copy lacks all of a run's writes, so a few will show it. */
  private static final int SAMPLE = 50;

  public Step findLastWrite() {
    return db.let(
        "Find the latest run that wrote rows.", "SELECT scd._last_write(${label}) AS @=last_write");
  }

  public Step refusal() {
    return Step.of(findLastWrite(), Step.when("@@last_write > 0", this::refuseIfLost));
  }

  private Step refuseIfLost() {
    return Step.of(
        db.count(
                "See that the table still has what that run wrote.",
                "SELECT count(*) AS @=recorded, count(*) FILTER (WHERE _lost) AS @=lost_writes FROM (\n  ${sample}) s")
            .with("sample", sample()),
        Step.when(
            "@@recorded = 0",
            db.execute(
                "The journal was restored too, so the mark may be ahead of them both.",
                "SELECT scd._forget_mark(${label})")),
        Step.when(
            "@@lost_writes > 0",
            db.offenders(
                SqlState.WRONG_STATE,
                "the rows of " + db.named() + " are older than its ledger",
                "Rows that lack their latest write",
                keys(),
                "Restore the table, its ledger and its journal from one moment. Or adopt the rows as they stand: run SELECT scd.undefine(%s, purge => true), and declare the dimension again."
                    .formatted(db.term("label")))));
  }

  /** The keys whose latest write is lost. */
  public Template keys() {
    return db.sql("SELECT ${key} FROM (\n  ${sample}) s WHERE _lost").with("sample", sample());
  }

  private Template sample() {
    return db.sql(
            """
            WITH written AS MATERIALIZED (
              SELECT ${s.key}, s.xmin AS _written_by, d.xmin = s.xmin AS _untouched,
                     CASE WHEN d.ctid IS NULL THEN s._action <> 'd'
                          WHEN l._kind = 'erased' THEN ${unerased}
                          ELSE s._action = 'u' AND ${as before} END AS _missing
              FROM (SELECT xmin, * FROM ${journal} WHERE _run = @@last_write LIMIT ${sample}) s
              LEFT JOIN LATERAL (SELECT ctid, xmin, * FROM ${dimension} d WHERE ${its row} LIMIT 1) d ON true
              LEFT JOIN LATERAL (SELECT * FROM ${ledger} l WHERE ${l is s} AND _at = 'infinity' AND _kind = 'erased' LIMIT 1) l ON true)
            SELECT ${key}, _missing AND NOT EXISTS (SELECT FROM written WHERE _untouched AND NOT _missing)
                   AND NOT EXISTS (SELECT FROM ${dimension} d
                                   WHERE ${d.member} AND age(d.xmin) > (SELECT max(age(_written_by)) FROM written)) AS _lost
            FROM written
            """)
        .with("sample", SAMPLE)
        .with("its row", db.journal().isRowOf("s"))
        .with("unerased", new Erasure(db).survives())
        .with("as before", asBefore());
  }

  /** Whether row d is as the record s says that it was before an update, or older still. */
  private String asBefore() {
    List<String> names = new ArrayList<>();
    db.dimension().attributes().forEach(attribute -> names.add(attribute.name()));
    if (db.dimension().history()) {
      names.add(db.dimension().column(Service.VALID_FROM).name());
    }
    return Sql.any(
        Sql.all(
            Sql.all(
                db.journal().kept(),
                role -> db.column("d.", role) + " IS NOT DISTINCT FROM s." + JournalSql.was(role)),
            Sql.all(
                names,
                name ->
                    "(s._old -> %1$s IS NULL OR s._old ->> %1$s IS NOT DISTINCT FROM d.%2$s::text)"
                        .formatted(Sql.literal(name), Sql.name(name)))),
        db.dimension().has(Service.UPDATED_AT)
            ? db.column("d.", Service.UPDATED_AT) + " < s." + JournalSql.was(Service.UPDATED_AT)
            : "");
  }
}
