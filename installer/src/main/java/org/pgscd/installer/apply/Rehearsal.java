package org.pgscd.installer.apply;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import liquibase.change.Change;
import liquibase.change.core.ExecuteShellCommandChange;
import liquibase.change.custom.CustomChangeWrapper;
import liquibase.changelog.ChangeSet;
import liquibase.exception.DatabaseException;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.SqlWords;
import org.pgscd.installer.deploy.OneTransaction;

/**
 * The connection of a dry run: one transaction that cannot commit, in which Liquibase's commits are
 * savepoints. Only running a changeset shows what the declarations after it would do.
 */
final class Rehearsal extends OneTransaction {
  /** A held cursor runs at commit, so this one fails any commit that a changeset slips in. */
  private static final String FORBID_COMMIT =
      """
      DECLARE dry_run CURSOR WITH HOLD FOR
      SELECT scd._raise('2D000', 'a dry run cannot commit', NULL, 'Take the end of the transaction out of the changeset.')
      """;

  private final Declarations declarations;

  Rehearsal(Declarations declarations) throws SQLException {
    super(declarations.jdbc());
    this.declarations = declarations;
    declarations.openQueue();
    declarations.jdbc().execute(FORBID_COMMIT);
    keep();
  }

  /** Whether a rollback would take back all that a changeset does. */
  static boolean canTakeBack(ChangeSet changeSet) {
    return changeSet.isRunInTransaction()
        && changeSet.getRunWith() == null
        && changeSet.getChanges().stream().noneMatch(Rehearsal::reachesOutside);
  }

  private static boolean reachesOutside(Change change) {
    SqlWords sql = SqlWords.of(change);
    return change instanceof ExecuteShellCommandChange
        || change instanceof CustomChangeWrapper
        // A string may be run too.
        || sql.words().stream()
            .map(word -> word.toLowerCase(Locale.ROOT))
            .anyMatch(word -> word.contains("setval") || word.contains("dblink"))
        || IntStream.range(0, sql.words().size())
            .anyMatch(
                place ->
                    List.of("commit", "rollback", "abort").contains(sql.at(place))
                        && List.of("", ";", "/", "go").contains(sql.at(place - 1)));
  }

  @Override
  public void commit() throws DatabaseException {
    run(declarations::carryOutQueued);
    super.commit();
  }
}
