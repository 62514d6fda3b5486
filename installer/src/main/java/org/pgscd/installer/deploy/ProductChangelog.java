package org.pgscd.installer.deploy;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.Liquibase;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.visitor.AbstractChangeExecListener;
import liquibase.database.Database;
import liquibase.exception.LiquibaseException;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.sqlgenerator.SqlGeneratorFactory;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.Liquibases;
import org.pgscd.extension.TrackingTables;

/** Has Liquibase run changelogs/pgscd.yaml, in the transaction that is open. */
record ProductChangelog(Jdbc jdbc, List<String> contexts) {
  private static final String ROOT = "org/pgscd/";
  private static final String TABLES = ROOT + "changelogs/tables.yaml";

  /** Returns the names of the changesets that ran. */
  List<String> run() throws SQLException {
    return Liquibases.runSealed(
        () -> {
          Liquibase changelog = open();
          List<String> ran = new ArrayList<>();
          changelog.setChangeExecListener(
              new AbstractChangeExecListener() {
                @Override
                public void ran(
                    ChangeSet changeSet,
                    DatabaseChangeLog log,
                    Database target,
                    ChangeSet.ExecType how) {
                  ran.add(name(changeSet));
                }
              });
          changelog.update(new Contexts(contexts), new LabelExpression());
          new TrackingTables(jdbc, changelog.getDatabase()).allowReplication();
          return ran;
        });
  }

  /** The SQL that {@link #run} would run. It writes to the log, so roll back after it. */
  String preview() throws SQLException {
    return Liquibases.runSealed(
        () -> {
          Liquibase changelog = open();
          return changelog
              .listUnrunChangeSets(new Contexts(contexts), new LabelExpression())
              .stream()
              .map(changeSet -> printed(changeSet, changelog.getDatabase()))
              .collect(joining());
        });
  }

  /** Leaves only the tables' changesets in the log, so that all the others are due. */
  private Liquibase open() throws SQLException, LiquibaseException {
    Database target = Liquibases.database(new OneTransaction(jdbc));
    target.setLiquibaseSchemaName("scd");
    target.setDatabaseChangeLogTableName(TrackingTables.PRODUCT_LOG);
    target.setDatabaseChangeLogLockTableName("_changelog_lock");
    Liquibase changelog =
        Liquibases.open(
            ROOT + "changelogs/pgscd.yaml",
            new ClassLoaderResourceAccessor(ProductChangelog.class.getClassLoader()),
            target);
    if (jdbc.holds("to_regclass('scd._changelog') IS NOT NULL")) {
      new TrackingTables(jdbc, target).allowReplication();
      jdbc.rows("DELETE FROM scd._changelog WHERE filename <> ?", TABLES);
      // Liquibase begins with a rollback.
      target.commit();
      if (!jdbc.holds("EXISTS (TABLE scd._changelog)")) {
        recoverLog(changelog);
      }
    }
    return changelog;
  }

  /** Logs again the changesets whose tables a schema-only dump brought back without the log. */
  private void recoverLog(Liquibase changelog) throws SQLException, LiquibaseException {
    List<String> ran =
        jdbc.holds("to_regclass('scd._release') IS NULL")
            ? List.of("tables-1")
            : jdbc.texts("SELECT unnest(changesets) FROM scd._release");
    for (ChangeSet changeSet : changelog.getDatabaseChangeLog().getChangeSets()) {
      if (changeSet.getFilePath().equals(TABLES) && ran.contains(changeSet.getId())) {
        changelog.getDatabase().markChangeSetExecStatus(changeSet, ChangeSet.ExecType.MARK_RAN);
      }
    }
  }

  /** Liquibase gives every file of an includeAll the same id. */
  private static String name(ChangeSet changeSet) {
    String file = changeSet.getFilePath();
    return file.endsWith(".sql") ? file.substring(ROOT.length()) : changeSet.getId();
  }

  private static String printed(ChangeSet changeSet, Database target) {
    return changeSet.getChanges().stream()
        .flatMap(
            change -> Arrays.stream(SqlGeneratorFactory.getInstance().generateSql(change, target)))
        .map(statement -> statement.toSql().strip().replaceFirst(";$", "") + ";\n")
        .collect(joining("", "\n-- Changeset " + name(changeSet) + "\n", ""));
  }
}
