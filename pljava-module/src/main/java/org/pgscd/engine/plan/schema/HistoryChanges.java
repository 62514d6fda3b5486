package org.pgscd.engine.plan.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Changes;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.upkeep.ErasePlan;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * Decides what a declaration means for the rows that its table already has.
 *
 * @param markedLate the columns that the ledger already marks as having come late
 */
public record HistoryChanges(DimensionSql db, ExistingTable existingTable, Set<String> markedLate) {

  /**
   * The steps that it takes, if any.
   *
   * @param foreignRows whether the table has rows that were not written under the prior declaration
   */
  public List<Step> steps(boolean newLedger, boolean foreignRows) {
    Declaration now = db.dimension().declaration();
    Declaration prior = requireNonNullElse(existingTable.prior(), now);
    Steps steps = new Steps();
    if (newLedger || existingTable.prior() == null) {
      steps.then(startAfresh(newLedger));
    }
    if (existingTable.filled()) {
      steps.then(carryOver(prior, newLedger, foreignRows));
    }
    return steps.then(writeRows(prior));
  }

  /** Runs are numbered by installation, so a ledger that outlived one must forget their numbers. */
  private List<Step> startAfresh(boolean newLedger) {
    boolean alwaysEmpty = !existingTable.filled() && db.options().unknownMembers().isEmpty();
    Steps steps =
        new Steps()
            .then(
                new Step.Run(
                    "Forget earlier runs.",
                    db.text(
                        "SELECT scd._forget_runs(${label}, "
                            + (alwaysEmpty && existingTable.table() == null
                                ? "'-infinity'"
                                : "clock_timestamp()")
                            + ")")));
    return newLedger
        ? steps
        : steps.then(
            db.run(
                "Keep only the order of their numbers.",
                db.sql(
                    "UPDATE ${ledger} SET _run = _run - (1::bigint << 40), _retracted_by = _retracted_by - (1::bigint << 40) WHERE num_nonnulls(_run, _retracted_by) > 0")));
  }

  private List<Step> carryOver(Declaration prior, boolean newLedger, boolean foreignRows) {
    Dimension dimension = db.dimension();
    Declaration now = dimension.declaration();
    AdoptionPlan adoption = new AdoptionPlan(db);
    RedeclarationPlan redeclaration = new RedeclarationPlan(db);
    Changes changes = Changes.between(prior, now.carried());
    Steps steps = new Steps();
    prior
        .service()
        .forEach(
            (role, name) -> {
              if (role != Service.SURROGATE && !now.service().containsValue(name)) {
                steps.then(adoption.allowNull(name));
              }
            });
    // A column that is left out gets no value in new rows.
    changes.moved().stream()
        .filter(column -> now.carried(column.name()).isEmpty())
        .forEach(column -> steps.then(adoption.allowNull(column.name())));

    List<Attribute> newer =
        dimension.addedLater().stream()
            .filter(
                column ->
                    existingTable.prior() == null
                        ? !markedLate.contains(column.name())
                        : changes.added().contains(column.carried()))
            .toList();
    Table table = requireNonNull(existingTable.table());
    List<Attribute> returning =
        newer.stream().filter(column -> table.columns().containsKey(column.name())).toList();
    if (!returning.isEmpty()) {
      steps.then(redeclaration.fillFromRows(returning));
    }
    if (!newer.isEmpty()) {
      steps.then(redeclaration.markOlder(newer));
    }
    boolean gainsTimes = existingTable.gainsTimes(now.options());
    if (gainsTimes) {
      steps.then(redeclaration.forgetTimesOfRuns());
    }
    if (foreignRows || !prior.service().equals(now.service())) {
      steps.then(adoption.refuseIfUnsound());
    }
    if (foreignRows) {
      steps.then(new ErasePlan(db).again()).then(adoption.adopt(newLedger || gainsTimes));
    }
    Reading before = prior.options().reading();
    boolean readsOtherwise = !before.meansTheSameAs(now.options().reading());
    Origin origin =
        foreignRows
                || readsOtherwise
                || movesFirstStarts(prior)
                || changes.added().stream()
                    .anyMatch(column -> table.columns().containsKey(column.name()))
            ? Origin.TABLE
            : followsUnrecordedColumn(changes) ? Origin.UNRECORDED_ROLES : Origin.ROLES;
    if (foreignRows || followsUnrecordedColumn(changes)) {
      steps.then(
          progress(
              "The ledger does not say all that happened until now.",
              "exact_from = last_run_time"));
    }
    if (!newLedger && !gainsTimes && (origin == Origin.TABLE || !changes.moved().isEmpty())) {
      RedeclarationPlan underOldStarts =
          new RedeclarationPlan(
              new DimensionSql(dimension.withFirstStart(prior.periods().minValidFrom())));
      steps
          .then(dimension.history() ? List.of(redeclaration.pinEqualNeighbours(origin)) : List.of())
          .then(underOldStarts.adoptWhereRowsDiffer(origin));
    }
    if (!prior
        .options()
        .reading()
        .missingWithin()
        .equals(now.options().reading().missingWithin())) {
      steps.then(
          progress(
              "Earlier extracts were of other scopes, so no backfill can go behind this point.",
              "horizon = last_run_time"));
    }
    changes.moved().forEach(column -> steps.then(notice(column)));

    boolean meansTheSame =
        now.key().equals(prior.key())
            && now.options().history() == prior.options().history()
            && (!readsOtherwise || (prior.options().feed() != null && !before.landed()))
            && prior.periods().equals(now.periods())
            && prior.unknownMembers().equals(now.unknownMembers());
    if (foreignRows || !meansTheSame) {
      steps.then(
          progress(
              "No earlier run can be undone.",
              "undo_from = (SELECT coalesce(max(run_id), 0) + 1 FROM scd._change WHERE dimension = ${label})"));
    }
    return steps;
  }

  /** Without a time of its own, a row that differs only in ignore or fixed is not recorded. */
  private boolean followsUnrecordedColumn(Changes changes) {
    Reading reading = db.options().reading();
    return (reading.landed() || !(reading.dated() || db.timing().sequenced()))
        && changes.moved().stream()
            .filter(column -> column.role().takesFirst())
            .anyMatch(
                column ->
                    db.dimension().following().stream()
                        .anyMatch(now -> now.name().equals(column.name())));
  }

  private boolean movesFirstStarts(Declaration prior) {
    return !Objects.equals(prior.periods().minValidFrom(), db.dimension().periods().minValidFrom());
  }

  private Step progress(String comment, String assignment) {
    return new Step.Run(
        comment, db.text("UPDATE scd._progress SET " + assignment + " WHERE dimension = ${label}"));
  }

  /** The writes to the table itself, which are journaled like any other. */
  private List<Step> writeRows(Declaration prior) {
    Declaration now = db.dimension().declaration();
    RowWrites writes = new RowWrites(db);
    List<UnknownRow> unknown = UnknownRow.declared(db);
    Steps steps = new Steps();
    if (existingTable.filled() && movesFirstStarts(prior)) {
      steps.then(new RedeclarationPlan(db).moveFirstStarts());
      unknown.forEach(row -> steps.then(row.moveStart(prior.periods())));
    }
    if (existingTable.filled()
        && !prior.options().unknownMembers().equals(now.options().unknownMembers())) {
      unknown.forEach(row -> steps.then(row.redeclare(prior)));
    } else if (!unknown.isEmpty()) {
      // They are as old as the journal, so they need no record there.
      return new Steps()
          .then(steps.isEmpty() ? List.of() : journaled(writes, steps))
          .then(
              db.let(
                  "Note the time.", "SELECT 0 AS run, clock_timestamp() AS run_time, 0 AS added"))
          .then(unknown.stream().map(UnknownRow::insert).toList());
    }
    return steps.isEmpty() ? steps : journaled(writes, steps);
  }

  private List<Step> journaled(RowWrites writes, List<Step> steps) {
    return new Steps().then(writes.begin()).then(steps).then(writes.end("declare"));
  }

  private Step notice(Carried before) {
    String role =
        db.dimension()
            .declaration()
            .carried(before.name())
            .map(column -> "in " + column.role().word())
            .orElse("left out");
    return new Step.Raise(
        SqlState.NOTICE,
        "column \"%s\" of %s is %s from now on".formatted(before.name(), db.named(), role),
        "SELECT 'Stored versions are not restated: none is split or joined, and each keeps the value that it has.' AS detail",
        "It was in "
            + before.role().word()
            + ". To restate them, call scd.rebuild. Old rows that the source sends again are judged by the new role.");
  }
}
