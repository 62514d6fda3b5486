package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.schema.Format4;
import org.pgscd.engine.plan.schema.JournalPlan;
import org.pgscd.engine.plan.schema.LedgerMigrations;
import org.pgscd.engine.plan.schema.LedgerPlan;
import org.pgscd.engine.plan.schema.RedeclarationPlan;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.run.Runner;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Makes the ledger and the journal beside a dimension fit a declaration. */
public record SideTables(Session session, Declaration declaration) {
  private Catalog catalog() {
    return new Catalog(session);
  }

  private DimensionSql tables() throws SQLException {
    return new DimensionSql(catalog().dimension(declaration));
  }

  /** Whether both are there, and of this release's format. */
  public boolean isCurrent() throws SQLException {
    Dimension dimension = catalog().dimension(declaration);
    return format(dimension.ledger().name()) == LedgerSql.FORMAT
        && !dimension.journal().columns().isEmpty();
  }

  private int format(TableName ledger) throws SQLException {
    int format = 1;
    for (String name : catalog().constraints(ledger)) {
      if (name.matches(LedgerPlan.FORMAT_PREFIX + "[0-9]+")) {
        format = Integer.parseInt(name.substring(LedgerPlan.FORMAT_PREFIX.length()));
      }
    }
    if (format > LedgerSql.FORMAT) {
      throw new Refusal(
          SqlState.WRONG_STATE,
          "the ledger of dimension "
              + declaration.options().label()
              + " is of format "
              + format
              + ", which is newer than this release",
          "Upgrade pgscd.");
    }
    return format;
  }

  /** Brings them to this release's format. That needs no source. */
  public void migrate() throws SQLException {
    DimensionSql db = tables();
    int format = format(db.dimension().ledger().name());
    if (format < 2) {
      Runner.run(session, new LedgerMigrations(db).toFormat2());
    }
    if (db.dimension().journal().columns().isEmpty()) {
      Runner.run(session, new JournalPlan(db).create());
      restartJournal();
    }
    if (format < 3) {
      Runner.run(session, new LedgerMigrations(tables()).toFormat3());
    }
    if (format < 4) {
      Runner.run(session, new Format4(tables()).steps());
      adoptWhereRowsDiffer(Origin.TABLE);
    }
  }

  /** A ledger that lacks a column of this declaration is checked once it has been given that. */
  void adoptWhereRowsDiffer(Origin origin) throws SQLException {
    DimensionSql db = tables();
    if ((!db.reading().ordered() || new LedgerPlan(db).hasOrder())
        && db.dimension().carried().stream().allMatch(db.ledger()::has)) {
      Runner.run(session, new RedeclarationPlan(db).adoptWhereRowsDiffer(origin));
    }
    Runner.run(session, db.location().dropWorkTables());
  }

  void restartJournal() throws SQLException {
    session.execute(
        "DELETE FROM scd._change WHERE dimension = %1$s; UPDATE scd._progress SET known_from = clock_timestamp() WHERE dimension = %1$s"
            .formatted(Sql.literal(declaration.options().label())));
  }

  /**
   * Replaces them with empty ones.
   *
   * @param former the ledger whose erasures still hold, if there is one
   */
  void recreate(SourceTable sourceTable, @Nullable Table former) throws SQLException {
    TableName table = declaration.options().table();
    KeptErasures erasures = new KeptErasures(session, declaration);
    boolean erased = former != null && erasures.setAside(former);
    session.execute(
        "SELECT scd._drop_beside(%s, %s)"
            .formatted(Sql.literal(table.schema()), Sql.literal(table.name())));
    DimensionSql db = tables();
    Runner.run(session, new LedgerPlan(db).create());
    session.execute(
        "SELECT scd._make_private(%s); ALTER TABLE %s OWNER TO %s"
            .formatted(
                db.term("ledger oid"),
                db.term("whole ledger"),
                Sql.name(requireNonNull(catalog().owner(table)))));
    Runner.run(session, new JournalPlan(db).create());
    Runner.run(session, new LedgerPlan(tables()).alter(sourceTable, false));
    if (erased) {
      erasures.putBack(db.dimension().ledger());
    }
  }

  void fit(SourceTable sourceTable, @Nullable Declaration prior) throws SQLException {
    DimensionSql db = tables();
    if (!catalog().hasKey(db.dimension().ledger().name(), declaration.key())) {
      throw new Refusal(
          SqlState.BAD_OPTION,
          "key of " + db.named() + " cannot change",
          "Its ledger " + db.dimension().ledger().name() + " has another.",
          "Drop the ledger, and the next declaration adopts the rows as they stand. That loses what it remembers for late rows, and its erasures: erase those people again before the next merge.");
    }
    // Records name their rows by surrogate key, or else by start.
    if (prior != null
        && prior.service().containsKey(Service.SURROGATE)
            != db.dimension().has(Service.SURROGATE)) {
      session.execute("DROP TABLE IF EXISTS " + Sql.name(db.dimension().journal().name()));
    }
    migrate();
    Runner.run(session, alterations(sourceTable, prior));
  }

  /** What {@link #fit} would change in their columns. */
  Step alterations(SourceTable sourceTable, @Nullable Declaration prior) throws SQLException {
    DimensionSql db = tables();
    Reading before = requireNonNullElse(prior, declaration).options().reading();
    boolean reordered = !order(before).equalsIgnoreCase(order(declaration.options().reading()));
    return Step.of(new LedgerPlan(db).alter(sourceTable, reordered), new JournalPlan(db).alter());
  }

  private static String order(Reading reading) {
    return reading.loadedAt() + " " + reading.sequence() + " " + reading.landed();
  }
}
