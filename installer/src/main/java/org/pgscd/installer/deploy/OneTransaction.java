package org.pgscd.installer.deploy;

import java.sql.SQLException;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import org.pgscd.extension.Jdbc;

/**
 * Turns Liquibase's commits into savepoints. A whole upgrade is then one transaction, so that being
 * killed leaves neither half a release nor a lock row that is set.
 */
final class OneTransaction extends JdbcConnection {
  private final Jdbc jdbc;

  OneTransaction(Jdbc jdbc) throws SQLException {
    super(jdbc.connection());
    this.jdbc = jdbc;
    jdbc.execute("SAVEPOINT liquibase");
  }

  @Override
  public void commit() throws DatabaseException {
    execute("RELEASE liquibase; SAVEPOINT liquibase");
  }

  @Override
  public void rollback() throws DatabaseException {
    execute("ROLLBACK TO liquibase");
  }

  @Override
  public void setAutoCommit(boolean ignored) {}

  @Override
  public void close() {}

  private void execute(String sql) throws DatabaseException {
    try {
      jdbc.execute(sql);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
