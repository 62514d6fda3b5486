package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Registry;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.catalog.TableContents;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Changes;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.schema.HistoryChanges;
import org.pgscd.engine.plan.schema.IndexPlan;
import org.pgscd.engine.plan.schema.LedgerPlan;
import org.pgscd.engine.plan.schema.RedeclarationPlan;
import org.pgscd.engine.plan.schema.TablePlan;
import org.pgscd.engine.plan.source.ShiftedTimes;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.run.Runner;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Carries out one declaration: makes the table, its ledger and the registry agree with it. */
public final class Definer {
  /** Why a dimension is being defined. */
  public enum Cause {
    /** Someone called scd.define. */
    DECLARED,
    /** The columns of the source or the table changed under the stored options. */
    RESHAPED
  }

  private final Session session;
  private final Catalog catalog;
  private final Registry registry;
  private final String request;
  private final Options options;
  private final Cause cause;

  public Definer(Session session, String request, Options options, Cause cause) {
    this.session = session;
    this.request = request;
    this.options = options;
    this.cause = cause;
    catalog = new Catalog(session);
    registry = new Registry(session);
  }

  public Declaration define() throws SQLException {
    if (cause == Cause.DECLARED) {
      registry.claim(options.label(), options.source());
      checkTarget();
    }
    Distribution distribution = new Distribution(session, options);
    distribution.prepare();
    catalog.hold(options.source());
    catalog.hold(options.table());
    catalog.requireAllRows(options.label(), options.table());
    session.execute("SELECT scd._check_snapshot(" + Sql.literal(options.label()) + ")");
    SourceTable sourceTable = SourceTable.of(options, catalog.source(options));
    Table former = existingLedger();
    boolean purged =
        former != null && catalog.constraints(former.name()).contains(LedgerPlan.PURGED);
    Table ledger = purged ? null : former;
    ExistingTable existingTable = existingTable(ledger);
    // An older ledger can only be read under the declaration that wrote it.
    if (isReadableUnderPrior(existingTable)) {
      new SideTables(session, requireNonNull(existingTable.prior())).migrate();
    }
    Set<String> converted = followTypes(sourceTable.source(), existingTable);
    existingTable = existingTable(ledger);
    String timeTypeBefore = registry.effectiveType(options.label());
    NewHistory newHistory = new NewHistory(session, options, sourceTable);
    if (newHistory.isWanted(existingTable)) {
      newHistory.begin(
          requireNonNull(existingTable.table()), requireNonNull(existingTable.prior()));
      existingTable = existingTable(ledger);
    }
    // Without our index, this is not the table that we have been writing.
    boolean unwatched =
        existingTable.prior() == null
            || !registry.isDeclared(options.label())
            || catalog.kind(catalog.keyIndex(options.table())) == null;
    boolean foreignRows =
        existingTable.filled()
            && (unwatched || existingTable.gainsTimes(options))
            && cause == Cause.DECLARED;
    Set<String> late =
        ledger != null && existingTable.prior() == null
            ? new TableContents(session, options.table()).lateColumns(ledger)
            : Set.of();
    if (cause == Cause.RESHAPED
        && !catalog.owns(options.table())
        && changesTypes(sourceTable, timeTypeBefore, existingTable)) {
      throw needsOwner();
    }
    Declaration declaration =
        new DeclarationResolver(session, options, sourceTable, existingTable)
            .settle(foreignRows, late);

    boolean restarts = restarts(existingTable, declaration);
    distribution.check(declaration, existingTable, restarts);
    Declaration prior = existingTable.prior();
    // A rebuild must be able to tell an edit by hand from what the new roles change.
    if (!foreignRows
        && existingTable.filled()
        && isReadableUnderPrior(existingTable)
        && !Changes.between(requireNonNull(prior), declaration.carried()).moved().isEmpty()) {
      new SideTables(session, prior).adoptWhereRowsDiffer(Origin.EDIT);
    }
    if (prior != null && !restarts && new BindingChanges(prior, declaration).widensKey()) {
      new WiderKey(session, declaration, prior).widen();
    }
    TablePlan tablePlan = new TablePlan(declaration, sourceTable.source(), existingTable);
    Step changes = tablePlan.steps(restarts);
    if (cause == Cause.RESHAPED && !catalog.owns(options.table())) {
      return withoutOwnership(declaration, sourceTable, existingTable, changes);
    }
    new Pgcrypto(session).installFor(declaration);
    AnalystViews views = new AnalystViews(session, options);
    views.refuseTakenNames();
    if (!options.views() || restarts || tablePlan.changesTypes()) {
      views.drop();
    }
    Runner.run(session, changes);
    boolean newLedger =
        ledger == null || restarts || (existingTable.prior() == null && !existingTable.filled());
    SideTables sideTables = new SideTables(session, declaration);
    if (newLedger) {
      // Erasures last until the table is dropped and the dimension purged.
      sideTables.recreate(sourceTable, purged && existingTable.table() == null ? null : former);
    } else {
      sideTables.fit(sourceTable, existingTable.prior());
    }
    registry.save(request, declaration, sourceTable);
    if (cause == Cause.DECLARED && options.history() && existingTable.table() != null) {
      session.execute("SELECT scd._check_constraints(" + Sql.literal(options.label()) + ")");
    }
    if (options.distributeBy() != null) {
      distribution.spread(catalog.dimension(declaration));
      // That changes how the surrogate key is drawn, which is part of the stored shape.
      registry.save(request, declaration, sourceTable);
    }
    DimensionSql db = new DimensionSql(catalog.dimension(declaration));
    Runner.run(
        session,
        new HistoryChanges(db, existingTable, late, newLedger, foreignRows).steps(),
        new RedeclarationPlan(db).refill(converted));
    if (cause == Cause.DECLARED) {
      session.execute("SELECT scd._check_required(" + Sql.literal(options.label()) + ")");
    }
    if (existingTable.filled() && timeTypeBefore != null) {
      Runner.run(session, new ShiftedTimes(db, sourceTable).refusal(timeTypeBefore));
    }
    Runner.run(session, db.location().dropWorkTables());
    fitIndexes(db, existingTable, restarts);
    if (options.views()) {
      views.fit(db);
    }
    return declaration;
  }

  private boolean isReadableUnderPrior(ExistingTable existingTable) throws SQLException {
    Declaration prior = existingTable.prior();
    Table table = existingTable.table();
    return prior != null
        && table != null
        && catalog.owns(options.table())
        && table.columns().keySet().containsAll(prior.service().values())
        && prior.carried().stream().allMatch(column -> table.columns().containsKey(column.name()));
  }

  private Set<String> followTypes(Table source, ExistingTable existingTable) throws SQLException {
    Declaration prior = existingTable.prior();
    Table table = existingTable.given();
    return prior == null || table == null || !catalog.owns(options.table())
        ? Set.of()
        : new TypeChanges(session, prior, source, table, requireNonNull(existingLedger())).follow();
  }

  private void checkTarget() throws SQLException {
    TableName table = options.table();
    String kind = catalog.kind(table);
    if (table.schema().startsWith("pg_")
        || table.equals(options.source())
        || (kind != null && !kind.equals("r") && !kind.equals("p"))) {
      throw Refusal.badOption(
          options.label() + " cannot be a dimension",
          "A dimension is a permanent table of its own, apart from its source.");
    }
    if (kind != null && !catalog.owns(table)) {
      throw new Refusal(
          SqlState.NOT_PERMITTED,
          "must be owner of table " + options.label(),
          "Ask role " + catalog.owner(table) + " to declare it.");
    }
    String sourceKind = catalog.kind(options.source());
    if (sourceKind != null && !"rpvmf".contains(sourceKind)) {
      throw Refusal.badOption(
          options.source() + " cannot be a source",
          "Name a table, view, materialized view or foreign table.");
    }
  }

  private @Nullable Table existingLedger() throws SQLException {
    TableName name = catalog.ledger(options.table());
    Table ledger = catalog.table(name).orElse(null);
    if (ledger != null && cause == Cause.DECLARED) {
      boolean sameHands =
          catalog.kind(options.table()) == null
              ? catalog.owns(name)
              : Objects.equals(catalog.owner(name), catalog.owner(options.table()));
      if (!sameHands
          || !ledger.columns().keySet().containsAll(Set.of("_at", "_kind", "_columns"))) {
        throw new Refusal(
            SqlState.WRONG_STATE,
            "table " + name + " is in the way of the ledger of dimension " + options.label(),
            "If it is that ledger, give it the dimension's owner. If not, rename it.");
      }
    }
    return ledger;
  }

  private ExistingTable existingTable(@Nullable Table ledger) throws SQLException {
    Table table = catalog.table(options.table()).orElse(null);
    if (table == null) {
      return new ExistingTable(null, false, null, false);
    }
    boolean filled = new TableContents(session, table.name()).hasRows();
    Declaration prior = ledger == null ? null : registry.find(options.label()).orElse(null);
    boolean stillOurs =
        prior != null && prior.created() && catalog.kind(catalog.keyIndex(table.name())) != null;
    return new ExistingTable(table, filled, prior, cause == Cause.DECLARED && !filled && stillOurs);
  }

  /** Whether an empty dimension starts over under options that a filled one would refuse. */
  private boolean restarts(ExistingTable existingTable, Declaration declaration) {
    Declaration prior = existingTable.prior();
    if (prior == null) {
      return false;
    }
    BindingChanges changes = new BindingChanges(prior, declaration);
    Optional<Refusal> refusal = changes.refusal();
    if (existingTable.filled() && refusal.isPresent()) {
      throw refusal.get();
    }
    return (changes.any() && !existingTable.filled())
        || (existingTable.malleable() && !declaration.service().equals(prior.service()));
  }

  /** Another role may merge a reshaped source only as long as nothing stored has to change. */
  private Declaration withoutOwnership(
      Declaration declaration, SourceTable sourceTable, ExistingTable existingTable, Step changes)
      throws SQLException {
    if (changes.isEmpty()
        && Changes.between(requireNonNull(existingTable.prior()), declaration.carried())
            .added()
            .isEmpty()
        && new SideTables(session, declaration).isCurrent()
        && new SideTables(session, declaration)
            .alterations(sourceTable, existingTable.prior())
            .isEmpty()) {
      return declaration;
    }
    throw needsOwner();
  }

  private boolean changesTypes(
      SourceTable sourceTable, @Nullable String timeType, ExistingTable existingTable) {
    Table source = sourceTable.source();
    return (timeType != null && !timeType.equals(sourceTable.effectiveType()))
        || requireNonNull(existingTable.prior()).carried().stream()
            .anyMatch(
                column ->
                    source
                        .find(column.source())
                        .filter(given -> !Capacity.fits(given.baseType(), column.sourceType()))
                        .isPresent());
  }

  private Refusal needsOwner() throws SQLException {
    return new Refusal(
        SqlState.WRONG_STATE,
        "the columns of dimension " + options.label() + " must change to fit its source",
        "Only its owner, " + catalog.owner(options.table()) + ", can change them.",
        "As that role, run " + options.mergeCall() + " or \"scd apply\" once.");
  }

  private void fitIndexes(DimensionSql db, ExistingTable existingTable, boolean restarts)
      throws SQLException {
    TableName index = catalog.keyIndex(options.table());
    IndexPlan plan = new IndexPlan(db, index);
    Declaration prior = existingTable.prior();
    boolean present = catalog.kind(index) != null;
    boolean fits =
        prior != null
            && !restarts
            && prior.service().equals(db.dimension().declaration().service());
    Step drop = new Step.Run("Drop the old index.", "DROP INDEX " + Sql.name(index));
    Runner.run(
        session,
        present && !fits ? drop : Step.NONE,
        present && fits ? Step.NONE : plan.indexKey(),
        plan.fitSurrogate(),
        plan.identifyRows());
  }
}
