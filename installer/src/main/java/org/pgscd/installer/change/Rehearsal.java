package org.pgscd.installer.change;

import java.sql.SQLException;
import java.util.regex.Pattern;
import liquibase.change.AbstractSQLChange;
import liquibase.change.Change;
import liquibase.change.core.ExecuteShellCommandChange;
import liquibase.change.custom.CustomChangeWrapper;
import liquibase.changelog.ChangeSet;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import org.pgscd.installer.Jdbc;

/**
 * The connection of a dry run: one transaction that cannot commit, in which Liquibase's commits are
 * savepoints. Only running a changeset shows what the declarations after it would do.
 */
final class Rehearsal extends JdbcConnection {
  private static final Pattern BEYOND_ROLLBACK =
      Pattern.compile(
          "(^|;)\\s*(COMMIT|ROLLBACK|ABORT)\\b|\\b(setval|dblink\\w*)\\s*\\(",
          Pattern.CASE_INSENSITIVE | Pattern.MULTILINE);

  /** A held cursor runs at commit, so this one fails any commit that a changeset slips in. */
  private static final String FORBID_COMMIT =
      """
      DECLARE dry_run CURSOR WITH HOLD FOR
      SELECT scd._raise('2D000', 'a dry run cannot commit', NULL, 'Take the end of the transaction out of the changeset.')
      """;

  private final Declarations declarations;

  Rehearsal(Declarations declarations) throws SQLException {
    super(declarations.jdbc().connection());
    this.declarations = declarations;
    declarations.jdbc().connection().setAutoCommit(false);
    declarations.openQueue();
    declarations.jdbc().execute(FORBID_COMMIT + "; SAVEPOINT rehearsal");
  }

  /** Whether a rollback would take back all that a changeset does. */
  static boolean canTakeBack(ChangeSet changeSet) {
    return changeSet.isRunInTransaction()
        && changeSet.getRunWith() == null
        && changeSet.getChanges().stream().noneMatch(Rehearsal::reachesOutside);
  }

  private static boolean reachesOutside(Change change) {
    return change instanceof ExecuteShellCommandChange
        || change instanceof CustomChangeWrapper
        || (change instanceof AbstractSQLChange sql
            && sql.getSql() != null
            && BEYOND_ROLLBACK.matcher(sql.getSql()).find());
  }

  @Override
  public void commit() throws DatabaseException {
    DeclaringConnection.run(declarations::carryOutQueued);
    execute("RELEASE rehearsal; SAVEPOINT rehearsal");
  }

  @Override
  public void rollback() throws DatabaseException {
    execute("ROLLBACK TO rehearsal");
  }

  @Override
  public void setAutoCommit(boolean ignored) {}

  @Override
  public void close() {}

  private void execute(String sql) throws DatabaseException {
    Jdbc jdbc = declarations.jdbc();
    DeclaringConnection.run(() -> jdbc.execute(sql));
  }
}
