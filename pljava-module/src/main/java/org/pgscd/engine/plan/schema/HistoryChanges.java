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
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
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
                "Forget their numbers. Those of corrections only keep their order.",
                db.sql(
                    "UPDATE ${ledger} SET _run = CASE WHEN _kind IN ('wrong', 'right') THEN _run - (1::bigint << 40) END WHERE _run IS NOT NULL")));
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
    boolean gainsTimes = existingTable.gainsTimes(now.options());
    if (gainsTimes) {
      steps.then(redeclaration.forgetTimesOfRuns());
    }
    if (foreignRows) {
      steps.then(adoption.adopt(newLedger || gainsTimes)).then(new ErasePlan(db).again());
    } else if (!prior.service().equals(now.service())) {
      steps.then(adoption.refuseIfUnsound());
    }
    if (dimension.history() && !newLedger && (foreignRows || !changes.moved().isEmpty())) {
      steps.then(redeclaration.pinEqualNeighbours());
    }
    List<Attribute> newlyTracked =
        dimension.withRole(Role.TRACK).stream()
            .filter(attribute -> wasUntracked(attribute, prior))
            .toList();
    if (dimension.history() && !newlyTracked.isEmpty()) {
      steps.then(redeclaration.startTracking(newlyTracked));
    }
    List<Attribute> unshared =
        dimension.keptInLedger().stream()
            .filter(
                attribute ->
                    prior.carried(attribute.name()).filter(Carried::sharedWithLedger).isPresent())
            .toList();
    if (!unshared.isEmpty()) {
      steps.then(redeclaration.stopSharing(unshared));
    }
    List<String> newer =
        (existingTable.prior() == null ? now.carried() : changes.added())
            .stream()
                .filter(Carried::addedLater)
                .map(Carried::name)
                .filter(name -> existingTable.prior() != null || !markedLate.contains(name))
                .toList();
    if (!newer.isEmpty()) {
      steps.then(redeclaration.markOlder(newer));
    }
    steps.then(changeOfReading(prior));
    changes.moved().forEach(column -> steps.then(notice(column)));
    boolean meansTheSame =
        changes.added().isEmpty()
            && changes.moved().isEmpty()
            && prior.options().reading().meansTheSameAs(now.options().reading())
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

  /** Whether the table had the column under another role, or under none. */
  private boolean wasUntracked(Attribute attribute, Declaration prior) {
    return prior
        .carried(attribute.name())
        .map(before -> before.role() != Role.TRACK)
        .orElse(requireNonNull(existingTable.table()).columns().containsKey(attribute.name()));
  }

  private List<Step> changeOfReading(Declaration prior) {
    Reading before = prior.options().reading();
    Reading now = db.options().reading();

    Steps steps = new Steps();
    boolean rescoped = !before.missingWithin().equals(now.missingWithin());
    if (db.dimension().history()
        && !before.meansTheSameAs(now)
        && (db.dimension().declaration().mayShowWhatWasHiddenBy(prior)
            || (rescoped && !before.missingWithin().isEmpty()))) {
      steps.then(new RedeclarationPlan(db).dropHidden());
    }
    if (rescoped) {
      steps.then(
          progress(
              "Earlier extracts were of other scopes, so no backfill can go behind this point.",
              "horizon = last_run_time"));
    }
    return steps;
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
    if (existingTable.filled()
        && !Objects.equals(prior.periods().minValidFrom(), now.periods().minValidFrom())) {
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
            + ". Old rows that the source sends again are judged by the new role, and may count as corrections.");
  }
}
