package org.pgscd.installer.change;

import java.sql.SQLException;
import liquibase.database.Database;
import org.pgscd.installer.Jdbc;

/** The two tables in which Liquibase keeps its log and its lock. */
public record TrackingTables(Jdbc jdbc, Database database) {
  /** Goes into the lock row, to tell one that we left from one that another Liquibase holds. */
  static final String LOCK_MARK = "pgscd";

  private static final String LACKS_IDENTITY =
      """
      EXISTS (SELECT FROM pg_class c
              WHERE oid = to_regclass(?) AND relreplident = 'd' AND pg_has_role(relowner, 'USAGE')
                AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary))
      """;

  /** The log has no key, so under a publication of all tables it could not be updated. */
  public void allowReplication() throws SQLException {
    String log = named(database.getDatabaseChangeLogTableName());
    if (jdbc.holds(LACKS_IDENTITY, log)) {
      jdbc.execute("ALTER TABLE " + log + " REPLICA IDENTITY FULL");
    }
  }

  /** For the only "scd apply" that is running: a lock row with our mark is a killed one's. */
  void releaseStaleLock() throws SQLException {
    String lock = named(database.getDatabaseChangeLogLockTableName());
    if (jdbc.holds("to_regclass(?) IS NOT NULL", lock)) {
      jdbc.execute(
          "UPDATE %s SET locked = false, lockedby = NULL, lockgranted = NULL WHERE lockedby LIKE '%%#%s%%'"
              .formatted(lock, LOCK_MARK));
    }
  }

  private String named(String table) {
    return database.escapeTableName(null, database.getLiquibaseSchemaName(), table);
  }
}
