package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Rule 8: full extracts with effective_at. The rows are events, and each run also observes who
 * exists: a key can go missing, or come back, at the run's time.
 */
final class DatedExtracts extends Events {
  DatedExtracts(DimensionSql db) {
    super(db);
  }

  @Override
  public boolean findsAbsences() {
    return true;
  }

  @Override
  public boolean recordsReturns() {
    return true;
  }

  @Override
  boolean placedByRuns() {
    return true;
  }

  /** Whether new tracked values under an old time make a bad row. */
  private boolean hasStaleTimes() {
    return !db.ledger().ordered() && db.dimension().history();
  }

  @Override
  public Comparison comparison() {
    KnownEvents events = new KnownEvents(db, true);
    return new Comparison(
        events.joins(Sql.all(db.term("d is s"), standing())),
        true,
        events.isKnown(),
        needsFullHistory(),
        db.ledger().keepsEndsOnly()
            ? olderRowsOfTypeOne(Optional.empty())
            : new Comparison.Companions.AllUnlessOlder(
                events.joinsByVersion(), events.isKnown(), Optional.empty()));
  }

  @Override
  public Optional<Template> absences(SourceRows rows) {
    return Optional.of(new Absences(db, rows, standing()).tables(""));
  }

  @Override
  public Set<BadRow> badRows() {
    Set<BadRow> kinds = EnumSet.copyOf(super.badRows());
    if (hasStaleTimes()) {
      kinds.add(BadRow.STALE);
    }
    return kinds;
  }

  @Override
  public List<Step> markBadRows(WorkTable batch, KeyHistories histories) {
    return hasStaleTimes() ? List.of(markStale(batch, histories)) : List.of();
  }

  private Step markStale(WorkTable rows, KeyHistories histories) {
    LedgerSql ledger = db.ledger();
    List<String> same = new ArrayList<>();
    for (Attribute attribute : db.dimension().withRole(Role.TRACK)) {
      String unfilled =
          ledger.isIn(attribute, "l._lacks")
              + " AND num_nulls("
              + Alias.L.value(attribute)
              + ") = 1";
      same.add(
          Sql.any(
              ledger.sameWhereStated(Alias.S, Alias.L, List.of(attribute)),
              Sql.when(attribute.carried().addedLater(), unfilled)));
    }
    return db.run(
        "Mark stale times: a key's newest row has new values, but is no later than its last observation.",
        db.sql(
                """
                WITH ${prior},
                newest AS (SELECT DISTINCT ON (${key}) * FROM ${rows} s WHERE _route = 'general' ORDER BY ${key}, _at DESC NULLS LAST, _kind),
                stale AS MATERIALIZED (
                  SELECT ${s.key}, s._at FROM newest s JOIN last l ON ${l is s}
                  WHERE s._kind = 'live' AND s._problem IS NULL AND l._kind ${is live} AND s._at <= l._at
                    AND NOT (${same}) AND NOT (${moves}))
                UPDATE ${rows} s SET _problem = ${problem}
                FROM stale l WHERE ${l is s} AND l._at = s._at AND s._kind = 'live' AND _route = 'general'
                """)
            .with("prior", new RunTimePlacement(db, histories).prior("s._withdrawn IS NULL"))
            .with("rows", rows)
            .with("same", Sql.all(same))
            .with("moves", movesScope("s"))
            .with("problem", BadRow.STALE.literal()));
  }

  /**
   * Whether a row is its key's last observation l in another scope, with a time that has not moved.
   */
  private String movesScope(String row) {
    return !db.dimension().scoped()
        ? "false"
        : db.sql("l._kind ${is live} AND ${row}._at >= l._stated_at AND ${scope} <> ${l.scope}")
            .with("row", row)
            .with("scope", db.scope(Alias.work(row)))
            .with("l.scope", db.scope(Alias.L))
            .toString();
  }

  /** A stale row is journaled, since an undo of an earlier run may make it good. */
  @Override
  public Observations observe(GeneralRows rows, KeyHistories histories) {
    return Observations.addedBy(
        super.observe(rows, histories).steps(),
        histories,
        !hasStaleTimes()
            ? ""
            : db.sql("SELECT DISTINCT ON (${key}) * FROM (${rows}) s")
                .with("rows", rows.where("s._problem = " + BadRow.STALE.literal())));
  }

  @Override
  Step placeByRun(Object rows, KeyHistories histories, String ends) {
    return new RunTimePlacement(db, histories)
        .add(
            rows,
            presence(ends),
            Sql.unionAll(List.of(placed(rowsBesidePresence(), histories), "TABLE presence")));
  }

  /** The WITH query "presence": the keys that go missing in this run, or that come back. */
  private Template presence(String ends) {
    Columns.Row absent =
        RunTimePlacement.like(db, "n")
            .set("_at", RunTimePlacement.after(db, "l"))
            .set("_stated_at", RunTimePlacement.after(db, "l"))
            .set("_kind", "'absent'::text");
    db.ledger().order().forEach(column -> absent.set(column.name(), "NULL::" + column.baseType()));
    Columns.Row reopened =
        RunTimePlacement.like(db, "n")
            .set(
                "_at",
                "CASE WHEN l._kind = 'reopened' AND NOT (%s) THEN l._at ELSE\n%s END"
                    .formatted(movesScope("n"), RunTimePlacement.after(db, "l")))
            .set("_kind", "'reopened'");
    return db.sql(
            """
            newest AS (SELECT DISTINCT ON (${key}) * FROM source ORDER BY ${key}, _at DESC${loaded}, _kind),
            presence AS (
              SELECT ${absent}
              FROM newest n JOIN last l ON ${l is n}
              WHERE n._kind = 'absent' AND ${ends}
                 OR n._kind = 'deleted' AND l._kind = 'reopened' AND n._at <= l._at AND NOT ${older}
              UNION ALL
              SELECT ${reopened}
              FROM newest n JOIN last l ON ${l is n}
              WHERE n._kind = 'live' AND n._at <= l._at AND (${has ended} OR (l._kind = 'reopened' OR ${moves}) AND NOT ${older})),
            """)
        .when("loaded", db.ledger().ordered(), ", _loaded_at DESC NULLS LAST")
        .with("ends", Sql.all(db.text("l._kind ${is live}"), ends))
        .with("absent", absent)
        .with("moves", movesScope("n"))
        // With no loaded_at, only an extract can show that a deletion's time was taken back.
        .with(
            "has ended",
            kind.timing() == SourceKind.Timing.STATED_OR_DELETED_AT && !db.ledger().ordered()
                ? db.text("l._kind ${is deletion}")
                : "l._kind = 'absent'")
        .with("reopened", reopened)
        .with("l is n", db.sameKey("l", "n"))
        .with("older", "(n._at = l._stated_at AND " + db.ledger().after("l", "n") + ")");
  }

  /**
   * With nothing to order the two, a returning row must not replace what was true before it left.
   * Nor must one that has moved to another scope.
   */
  private String rowsBesidePresence() {
    return db.sql("(SELECT * FROM source s WHERE _kind <> 'absent'${unless stale}${unless moved})")
        .with("p is s", db.sameKey("p", "s"))
        .with("scope", db.scope(Alias.S))
        .with("l.scope", db.scope(Alias.L))
        .when(
            "unless moved",
            db.ledger().ordered() && db.dimension().scoped(),
            """
             AND NOT EXISTS (
              SELECT FROM presence p, prior l
              WHERE ${p is s} AND ${l is s} AND p._kind = 'reopened' AND p._stated_at = s._at AND s._kind = 'live'
                AND l._kind = 'live' AND l._stated_at = s._at AND ${l.scope} <> ${scope})
            """)
        .when(
            "unless stale",
            !db.ledger().ordered(),
            """
             AND NOT EXISTS (
              SELECT FROM presence p, last l
              WHERE ${p is s} AND ${l is s} AND p._kind = 'reopened' AND p._stated_at = s._at AND s._kind = 'live'
                AND p._stated_at <= l._live_at)
            """)
        .toString();
  }

  @Override
  public boolean endsReturnedKeys() {
    return db.options().reading().deleted() != null;
  }

  @Override
  String identified() {
    return FROM_A_ROW;
  }

  @Override
  public String strongestLast() {
    return Sql.list(
        "CASE WHEN NOT " + FROM_A_ROW + " THEN coalesce(_run, 0) END NULLS FIRST",
        super.strongestLast());
  }

  @Override
  public String replaceable() {
    return hasIdentity() ? "NOT " + FROM_A_ROW : "true";
  }
}
