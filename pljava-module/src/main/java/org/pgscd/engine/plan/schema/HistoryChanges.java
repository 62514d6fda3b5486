package org.pgscd.engine.plan.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Changes;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.upkeep.ErasePlan;
import org.pgscd.engine.sql.Step;

/**
 * Decides what a declaration means for the rows that its table already has.
 *
 * @param markedLate the columns that the ledger already marks as having come late
 * @param foreignRows whether the table has rows that were not written under the prior declaration
 */
public record HistoryChanges(
    DimensionSql db,
    ExistingTable existingTable,
    Set<String> markedLate,
    boolean newLedger,
    boolean foreignRows) {
  private Declaration now() {
    return db.dimension().declaration();
  }

  private Declaration prior() {
    return requireNonNullElse(existingTable.prior(), now());
  }

  private Changes changes() {
    return Changes.between(prior(), now().carried());
  }

  private boolean wasInTable(String column) {
    return requireNonNull(existingTable.table()).columns().containsKey(column);
  }

  public Step steps() {
    return Step.of(
        newLedger || existingTable.prior() == null ? startAfresh() : Step.NONE,
        existingTable.filled() ? Step.of(followColumns(), carryOver(), noteLimits()) : Step.NONE,
        writeRows());
  }

  /** Runs are numbered by installation, so a ledger that outlived one must forget their numbers. */
  private Step startAfresh() {
    boolean alwaysEmpty = existingTable.table() == null && db.options().unknownMembers().isEmpty();
    Step renumber =
        db.run(
            "Keep only the order of their numbers.",
            "UPDATE ${ledger} SET _run = _run - (1::bigint << 40), _retracted_by = _retracted_by - (1::bigint << 40) WHERE num_nonnulls(_run, _retracted_by) > 0");
    return Step.of(
        db.execute("Forget earlier runs.", "SELECT scd._forget_runs(${label}, ${since})")
            .with("since", alwaysEmpty ? "'-infinity'" : "clock_timestamp()"),
        newLedger ? Step.NONE : renumber);
  }

  private Step followColumns() {
    // A column that is left out gets no value in new rows.
    List<String> leftOut = new ArrayList<>(prior().service().values());
    leftOut.remove(prior().service().get(Service.SURROGATE));
    leftOut.removeAll(now().service().values());
    changes().moved().stream()
        .map(Carried::name)
        .filter(name -> now().carried(name).isEmpty())
        .forEach(leftOut::add);
    List<Carried> added = changes().added();
    Predicate<Attribute> isNew =
        column ->
            existingTable.prior() == null
                ? !markedLate.contains(column.name())
                : added.contains(column.carried());
    List<Attribute> newer = db.dimension().addedLater().stream().filter(isNew).toList();
    List<Attribute> returning = newer.stream().filter(each -> wasInTable(each.name())).toList();
    return Step.of(
        Step.of(leftOut.stream().map(new AdoptionPlan(db)::allowNull).toList()),
        returning.isEmpty() ? Step.NONE : new RedeclarationPlan(db).fillFromRows(returning),
        newer.isEmpty() ? Step.NONE : new RedeclarationPlan(db).markOlder(newer));
  }

  private boolean readsOtherwise() {
    return !prior().options().reading().meansTheSameAs(db.reading());
  }

  private Step carryOver() {
    AdoptionPlan adoption = new AdoptionPlan(db);
    boolean gainsTimes = existingTable.gainsTimes(db.options());
    boolean meansOtherwise =
        foreignRows
            || readsOtherwise()
            || movesFirstStarts()
            || changes().added().stream().anyMatch(column -> wasInTable(column.name()));
    Origin origin =
        meansOtherwise
            ? Origin.TABLE
            : followsUnrecordedColumn() ? Origin.UNRECORDED_ROLES : Origin.ROLES;
    boolean derivesOtherwise = meansOtherwise || !changes().moved().isEmpty();
    return Step.of(
        gainsTimes ? new RedeclarationPlan(db).forgetTimesOfRuns() : Step.NONE,
        foreignRows || !prior().service().equals(now().service())
            ? adoption.refuseIfUnsound()
            : Step.NONE,
        foreignRows
            ? Step.of(new ErasePlan(db).again(), adoption.adopt(newLedger || gainsTimes))
            : Step.NONE,
        derivesOtherwise && !newLedger && !gainsTimes ? keepRows(origin) : Step.NONE,
        timesBecomeCaptures()
            ? db.run(
                "Let a row that lands again be known by its time.",
                "UPDATE ${ledger} SET _seen_at = _at WHERE _kind ${is observation} AND _run IS NOT NULL AND _seen_at IS DISTINCT FROM _at")
            : Step.NONE,
        Step.of(changes().moved().stream().map(this::notice).toList()));
  }

  private boolean timesBecomeCaptures() {
    Reading before = prior().options().reading();
    String capturedAt = db.reading().capturedAt();
    return !before.landed()
        && capturedAt != null
        && capturedAt.equalsIgnoreCase(before.effectiveAt());
  }

  private Step keepRows(Origin origin) {
    Dimension underOldStarts = db.dimension().withFirstStart(prior().periods().minValidFrom());
    return Step.of(
        db.dimension().history() ? new RedeclarationPlan(db).pinEqualNeighbours(origin) : Step.NONE,
        new RedeclarationPlan(new DimensionSql(underOldStarts)).adoptWhereRowsDiffer(origin));
  }

  /** Notes what can no longer be done with the past. */
  private Step noteLimits() {
    Options before = prior().options();
    boolean meansTheSame =
        now().key().equals(prior().key())
            && db.options().history() == before.history()
            && (!readsOtherwise() || (before.feed() != null && !before.reading().landed()))
            && prior().periods().equals(now().periods())
            && prior().unknownMembers().equals(now().unknownMembers());
    return Step.of(
        progress(
            foreignRows || followsUnrecordedColumn(),
            "The ledger does not say all that happened until now.",
            "exact_from = last_run_time"),
        progress(
            !before.reading().missingWithin().equals(db.reading().missingWithin()),
            "Earlier extracts were of other scopes, so no backfill can go behind this point.",
            "horizon = last_run_time"),
        progress(
            foreignRows || !meansTheSame,
            "No earlier run can be undone.",
            "undo_from = (SELECT coalesce(max(run_id), 0) + 1 FROM scd._change WHERE dimension = ${label})"));
  }

  /** Without a time of its own, a row that differs only in ignore or fixed is not recorded. */
  private boolean followsUnrecordedColumn() {
    List<String> following = db.dimension().following().stream().map(Attribute::name).toList();
    return (db.reading().landed() || !(db.reading().dated() || db.timing().sequenced()))
        && changes().moved().stream()
            .anyMatch(column -> column.role().takesFirst() && following.contains(column.name()));
  }

  private boolean movesFirstStarts() {
    return !Objects.equals(prior().periods().minValidFrom(), now().periods().minValidFrom());
  }

  private Step progress(boolean applies, String comment, String assignment) {
    String update = "UPDATE scd._progress SET " + assignment + " WHERE dimension = ${label}";
    return applies ? db.execute(comment, update) : Step.NONE;
  }

  /** The writes to the table itself, which are journaled like any other. */
  private Step writeRows() {
    boolean filled = existingTable.filled();
    boolean redeclares =
        filled && !prior().options().unknownMembers().equals(db.options().unknownMembers());
    Step writes =
        Step.of(
            filled && movesFirstStarts()
                ? new RedeclarationPlan(db).moveFirstStarts(prior().periods())
                : Step.NONE,
            redeclares ? UnknownRow.each(db, row -> row.redeclare(prior())) : Step.NONE);
    // Those that are not redeclared are as old as the journal, so they need no record there.
    Step members = redeclares ? Step.NONE : UnknownRow.each(db, UnknownRow::insert);
    Step now =
        db.let(
            "Note the time.", "SELECT 0 AS @=run, clock_timestamp() AS @=run_time, 0 AS @=added");
    return Step.of(
        writes.isEmpty()
            ? writes
            : Step.of(new RowWrites(db).begin(), writes, new RowWrites(db).end("declare")),
        members.isEmpty() ? members : Step.of(now, members));
  }

  private Step notice(Carried before) {
    String role =
        now().carried(before.name()).map(column -> "in " + column.role().word()).orElse("left out");
    return db.raise(
        SqlState.NOTICE,
        "column \"%s\" of %s is %s from now on".formatted(before.name(), db.named(), role),
        "SELECT 'Stored versions are not restated: none is split or joined, and each keeps the value that it has.' AS detail",
        "It was in %s. To restate them, call scd.rebuild. Old rows that the source sends again are judged by the new role."
            .formatted(before.role().word()));
  }
}
