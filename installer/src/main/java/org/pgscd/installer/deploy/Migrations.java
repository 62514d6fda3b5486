package org.pgscd.installer.deploy;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.Liquibase;
import liquibase.changelog.ChangeSet;
import liquibase.database.Database;
import liquibase.exception.LiquibaseException;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.sqlgenerator.SqlGeneratorFactory;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.change.Liquibases;
import org.pgscd.installer.change.TrackingTables;

/** The product's own changelog, which makes and migrates its tables. */
record Migrations(Jdbc jdbc) {
  /** The changesets by which the first release loaded its routines. */
  private static final String FORGET_RETIRED =
      "DELETE FROM scd._changelog WHERE filename ~ '/(functions|hosts)\\.yaml$'";

  void run() throws SQLException {
    Liquibases.runSealed(
        () -> {
          Liquibase changelog = open();
          TrackingTables tracking = new TrackingTables(jdbc, changelog.getDatabase());
          tracking.allowReplication();
          changelog.update(new Contexts(), new LabelExpression());
          tracking.allowReplication();
          jdbc.execute(FORGET_RETIRED);
          jdbc.execute(releaseView(changelog).sql());
          return changelog;
        });
  }

  /** What {@link #run} would run. */
  List<Script> pending() throws SQLException {
    return Liquibases.runSealed(
        () -> {
          Liquibase changelog = open();
          return changelog.listUnrunChangeSets(new Contexts(), new LabelExpression()).stream()
              .map(changeSet -> script(changeSet, changelog.getDatabase()))
              .toList();
        });
  }

  /** Logs again the changesets whose tables a schema-only dump brought back without the log. */
  void recoverLog() throws SQLException {
    if (jdbc.holds("EXISTS (TABLE scd._changelog)")) {
      return;
    }
    List<String> ran =
        jdbc.holds("to_regclass('scd._release') IS NULL")
            ? List.of("tables-1")
            : jdbc.texts("SELECT unnest(changesets) FROM scd._release");
    Liquibases.runSealed(
        () -> {
          Liquibase changelog = open();
          for (ChangeSet changeSet : changelog.getDatabaseChangeLog().getChangeSets()) {
            if (ran.contains(changeSet.getId())) {
              changelog
                  .getDatabase()
                  .markChangeSetExecStatus(changeSet, ChangeSet.ExecType.MARK_RAN);
            }
          }
          return changelog;
        });
  }

  /** A view of constants, since those are in every dump, and rows are not. */
  private static Script releaseView(Liquibase changelog) throws LiquibaseException {
    List<String> ids =
        changelog.getDatabaseChangeLog().getChangeSets().stream().map(ChangeSet::getId).toList();
    return new Script(
        "The release",
        """
        CREATE OR REPLACE VIEW scd._release AS SELECT %s::text AS version, %s::text[] AS changesets;
        COMMENT ON VIEW scd._release IS 'Internal: what made this schema, for a dump that has no rows.';
        GRANT SELECT ON scd._release TO PUBLIC
        """
            .formatted(Sql.literal(Installation.ownVersion()), Sql.array(ids)));
  }

  private Liquibase open() throws SQLException {
    Database target = Liquibases.database(new OneTransaction(jdbc));
    target.setLiquibaseSchemaName("scd");
    target.setDatabaseChangeLogTableName("_changelog");
    target.setDatabaseChangeLogLockTableName("_changelog_lock");
    return Liquibases.open(
        "org/pgscd/changelogs/pgscd.yaml",
        new ClassLoaderResourceAccessor(Migrations.class.getClassLoader()),
        target);
  }

  private static Script script(ChangeSet changeSet, Database target) {
    return new Script(
        "Changeset " + changeSet.getId(),
        changeSet.getChanges().stream()
            .flatMap(
                change ->
                    Arrays.stream(SqlGeneratorFactory.getInstance().generateSql(change, target)))
            .map(statement -> statement.toSql().strip().replaceFirst(";$", ""))
            .collect(joining(";\n")));
  }
}
