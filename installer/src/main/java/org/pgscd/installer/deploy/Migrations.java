package org.pgscd.installer.deploy;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.Liquibase;
import liquibase.changelog.ChangeSet;
import liquibase.database.Database;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.sqlgenerator.SqlGeneratorFactory;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.change.Liquibases;

/** The product's own changelog, which makes and migrates its tables. */
record Migrations(Jdbc jdbc) {

  void run() throws SQLException {
    Liquibases.run(
        Map.of(),
        () -> {
          Liquibase changelog = open();
          changelog.update(new Contexts(), new LabelExpression());
          return changelog;
        });
  }

  /** What {@link #run} would run. */
  List<Script> pending() throws SQLException {
    return Liquibases.run(
        Map.of(),
        () -> {
          Liquibase changelog = open();
          return changelog.listUnrunChangeSets(new Contexts(), new LabelExpression()).stream()
              .map(changeSet -> script(changeSet, changelog.getDatabase()))
              .toList();
        });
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
