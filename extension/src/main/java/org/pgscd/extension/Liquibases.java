package org.pgscd.extension;

import static java.util.Objects.requireNonNullElseGet;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import liquibase.Scope;
import liquibase.UpdateSummaryEnum;
import liquibase.changelog.ChangeLogHistoryServiceFactory;
import liquibase.changelog.ChangeLogParameters;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.FastCheckService;
import liquibase.changelog.filter.ChangeSetFilter;
import liquibase.changelog.filter.ContextChangeSetFilter;
import liquibase.changelog.filter.DbmsChangeSetFilter;
import liquibase.changelog.filter.IgnoreChangeSetFilter;
import liquibase.changelog.filter.LabelChangeSetFilter;
import liquibase.changelog.filter.ShouldRunChangeSetFilter;
import liquibase.configuration.ConfigurationValueProvider;
import liquibase.configuration.LiquibaseConfiguration;
import liquibase.configuration.core.EnvironmentValueProvider;
import liquibase.database.Database;
import liquibase.database.core.PostgresDatabase;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import liquibase.exception.LiquibaseException;
import liquibase.exception.UnexpectedLiquibaseException;
import liquibase.executor.ExecutorService;
import liquibase.lockservice.LockServiceFactory;
import liquibase.resource.ResourceAccessor;
import liquibase.ui.LoggerUIService;

/** Runs Liquibase quietly, afresh each time, and without reporting to its vendor. */
public final class Liquibases {
  private Liquibases() {}

  /** Work for Liquibase. */
  public interface Work<T> {
    T run() throws LiquibaseException, SQLException;
  }

  public static <T> T run(Map<String, Object> settings, Work<T> work) throws SQLException {
    Map<String, Object> scope = new HashMap<>(settings);
    scope.put("liquibase.analytics.enabled", false);
    scope.put(Scope.Attr.ui.name(), new LoggerUIService());
    try {
      return Scope.child(
          scope,
          () -> {
            Scope current = Scope.getCurrentScope();
            current.getSingleton(FastCheckService.class).clearCache();
            current.getSingleton(ChangeLogHistoryServiceFactory.class).resetAll();
            current.getSingleton(ExecutorService.class).reset();
            LockServiceFactory.getInstance().resetAll();
            return work.run();
          });
    } catch (SQLException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs the product's own changelog, on which no LIQUIBASE_ variable has a say. */
  public static <T> T runSealed(Work<T> work) throws SQLException {
    return run(
        Map.of(),
        () -> {
          LiquibaseConfiguration configuration =
              Scope.getCurrentScope().getSingleton(LiquibaseConfiguration.class);
          List<ConfigurationValueProvider> environment =
              configuration.getProviders().stream()
                  .filter(EnvironmentValueProvider.class::isInstance)
                  .toList();
          environment.forEach(configuration::unregisterProvider);
          try {
            return work.run();
          } finally {
            environment.forEach(configuration::registerProvider);
          }
        });
  }

  public static Database database(JdbcConnection connection) {
    Database database =
        new PostgresDatabase() {
          /** Liquibase's own also sets the search_path, for the rest of the session. */
          @Override
          public void rollback() throws DatabaseException {
            getConnection().rollback();
          }
        };
    database.setConnection(connection);
    return database;
  }

  /** The connection, unless Liquibase works offline or on another kind of database. */
  static Optional<Jdbc> jdbc(Database database) {
    return database instanceof PostgresDatabase
            && database.getConnection() instanceof JdbcConnection connection
        ? Optional.of(new Jdbc(connection.getUnderlyingConnection()))
        : Optional.empty();
  }

  /** Whether the command is one such as update-sql, which prints statements and runs none. */
  static boolean writesScript(Database database) {
    return !Scope.getCurrentScope()
        .getSingleton(ExecutorService.class)
        .getExecutor("jdbc", database)
        .updatesDatabase();
  }

  /** Liquibase gives none to a file of plain SQL. */
  static ChangeLogParameters parameters(DatabaseChangeLog changelog) {
    return requireNonNullElseGet(changelog.getChangeLogParameters(), ChangeLogParameters::new);
  }

  /** The changesets that an update would run. */
  static List<ChangeSet> due(DatabaseChangeLog changelog, Database database) {
    ChangeLogParameters parameters = parameters(changelog);
    List<ChangeSetFilter> filters;
    try {
      filters =
          List.of(
              new ContextChangeSetFilter(parameters.getContexts()),
              new LabelChangeSetFilter(parameters.getLabels()),
              new DbmsChangeSetFilter(database),
              new IgnoreChangeSetFilter(),
              new ShouldRunChangeSetFilter(database));
    } catch (DatabaseException e) {
      throw new UnexpectedLiquibaseException(e);
    }
    return changelog.getChangeSets().stream()
        .filter(
            changeSet ->
                filters.stream().allMatch(filter -> filter.accepts(changeSet).isAccepted()))
        .toList();
  }

  public static liquibase.Liquibase open(
      String changelog, ResourceAccessor resources, Database database) {
    liquibase.Liquibase runner = new liquibase.Liquibase(changelog, resources, database);
    runner.setShowSummary(UpdateSummaryEnum.OFF);
    return runner;
  }
}
