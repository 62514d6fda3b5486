package org.pgscd.extension;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import liquibase.change.Change;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.ChangeSet.ExecType;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.RanChangeSet;
import liquibase.database.Database;
import liquibase.exception.LiquibaseException;
import liquibase.exception.RollbackImpossibleException;
import liquibase.exception.UnexpectedLiquibaseException;
import org.jspecify.annotations.Nullable;

/** What the changelog and its log tell of the state that rolling a change back must restore. */
record Rollback(Change change, Database database) {

  /** The changes that come before this one and have run, or will have. */
  List<Change> earlier() {
    ChangeSet own = change.getChangeSet();
    DatabaseChangeLog changelog = own.getChangeLog().getRootChangeLog();
    List<ChangeSet> coming = outcome(own) == null ? Liquibases.due(changelog, database) : List.of();
    return changelog.getChangeSets().stream()
        .filter(
            changeSet ->
                changeSet.equals(own)
                    || coming.contains(changeSet)
                    || outcome(changeSet) == ExecType.EXECUTED
                    || outcome(changeSet) == ExecType.RERAN)
        .flatMap(changeSet -> changeSet.getChanges().stream())
        .takeWhile(other -> !other.equals(change))
        .toList();
  }

  private @Nullable ExecType outcome(ChangeSet changeSet) {
    try {
      RanChangeSet past = database.getRanChangeSet(changeSet);
      return past == null ? null : past.getExecType();
    } catch (LiquibaseException e) {
      throw new UnexpectedLiquibaseException(e);
    }
  }

  boolean isSameTable(String one, String other) {
    Optional<Jdbc> jdbc = Liquibases.jdbc(database);
    try {
      return one.equals(other)
          || (jdbc.isPresent()
              && jdbc.get()
                  .holds(
                      "scd._resolve('table', ?, current_schemas(true)) = scd._resolve('table', ?, current_schemas(true))",
                      one,
                      other));
    } catch (SQLException e) {
      throw new UnexpectedLiquibaseException(e);
    }
  }

  /** The changelog no longer has what such a changeset said before it was edited. */
  void refuseIfRunAgain() throws RollbackImpossibleException {
    if (outcome(change.getChangeSet()) == ExecType.RERAN) {
      throw refusal("it has run more than once, and its earlier form is not kept");
    }
  }

  RollbackImpossibleException refusal(String reason) {
    return new RollbackImpossibleException(
        "changeset %s cannot be rolled back, since %s\nHINT: Give it a rollback block that declares what is to hold afterwards."
            .formatted(Mentions.name(change.getChangeSet()), reason));
  }
}
