package org.pgscd.installer.deploy;

import java.sql.SQLException;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import org.pgscd.extension.Jdbc;

/**
 * Turns Liquibase's commits into savepoints. A whole upgrade is then one transaction, so that being
 * killed leaves neither half a release nor a lock row that is set.
 */
public class OneTransaction extends JdbcConnection {
  private final Jdbc jdbc;

  public OneTransaction(Jdbc jdbc) throws SQLException {
    super(jdbc.connection());
    this.jdbc = jdbc;
    jdbc.connection().setAutoCommit(false);
    jdbc.execute("SAVEPOINT liquibase");
  }

  @Override
  public void commit() throws DatabaseException {
    run(this::keep);
  }

  /** No rollback of Liquibase's takes back what was done until now. */
  protected final void keep() throws SQLException {
    jdbc.execute("RELEASE liquibase; SAVEPOINT liquibase");
  }

  @Override
  public void rollback() throws DatabaseException {
    run(() -> jdbc.execute("ROLLBACK TO liquibase"));
  }

  @Override
  public void setAutoCommit(boolean ignored) {}

  @Override
  public void close() {}

  public static void run(Jdbc.Work work) throws DatabaseException {
    try {
      work.run();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
