package org.pgscd.installer.apply;

import java.sql.SQLException;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import org.pgscd.extension.Declarations;
import org.pgscd.installer.deploy.OneTransaction;

/** Carries out the calls of scd.define in plain SQL changes, before their changeset commits. */
final class DeclaringConnection extends JdbcConnection {
  private final Declarations declarations;
  private final boolean pooled;

  DeclaringConnection(Declarations declarations) throws SQLException {
    super(declarations.jdbc().connection());
    this.declarations = declarations;
    pooled = declarations.jdbc().isPooled();
    if (!pooled) {
      declarations.openQueueForSession();
    }
  }

  @Override
  public void commit() throws DatabaseException {
    OneTransaction.run(declarations::carryOutQueued);
    super.commit();
    reopenQueue();
  }

  @Override
  public void rollback() throws DatabaseException {
    super.rollback();
    reopenQueue();
  }

  @Override
  public void setAutoCommit(boolean autoCommit) throws DatabaseException {
    boolean was = getAutoCommit();
    super.setAutoCommit(autoCommit);
    if (was) {
      reopenQueue();
    }
  }

  /** Behind a pooler the backend is ours for one transaction, and so is the queue. */
  private void reopenQueue() throws DatabaseException {
    if (pooled && !getAutoCommit()) {
      OneTransaction.run(declarations::openQueue);
    }
  }
}
