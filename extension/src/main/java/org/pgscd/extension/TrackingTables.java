package org.pgscd.extension;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import liquibase.database.Database;
import org.jspecify.annotations.Nullable;

/** The two tables in which Liquibase keeps its log and its lock. */
public record TrackingTables(Jdbc jdbc, Database database) {
  /** The log of the changelog that installs pgscd. */
  public static final String PRODUCT_LOG = "_changelog";

  /** Goes into the lock row, to tell one that we left from one that another Liquibase holds. */
  public static final String LOCK_MARK = "pgscd";

  private static final String LACKS_IDENTITY =
      """
      EXISTS (SELECT FROM pg_class c
              WHERE oid = to_regclass(?) AND relreplident = 'd' AND pg_has_role(relowner, 'USAGE')
                AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary))
      """;

  private static final String LACKING_RIGHTS =
      """
      WITH wanted AS (
        SELECT name, schema, s.oid AS schema_oid, nspowner, c.oid AS table_oid, relowner
        FROM unnest(ARRAY[?, ?]::text[]) name CROSS JOIN parse_ident(name) part
        CROSS JOIN LATERAL (SELECT coalesce(part[cardinality(part) - 1], current_schema, 'public')) d (schema)
        LEFT JOIN pg_namespace s ON nspname = schema
        LEFT JOIN pg_class c ON relnamespace = s.oid AND relname = part[cardinality(part)])
      SELECT pg_get_userbyid(coalesce(nullif(min(owner), 'pg_database_owner'::regrole), datdba)) AS owner,
             string_agg(DISTINCT statement, ' ') AS statement
      FROM wanted, pg_database, LATERAL (
        SELECT datdba, format('CREATE SCHEMA %I AUTHORIZATION %I;', schema, current_user) WHERE schema_oid IS NULL
        UNION ALL
        SELECT nspowner, format('GRANT %s ON SCHEMA %I TO %I;', privilege, schema, current_user)
        FROM unnest(ARRAY['USAGE', CASE WHEN table_oid IS NULL THEN 'CREATE' END]) privilege
        WHERE NOT has_schema_privilege(schema_oid, privilege)
        UNION ALL
        SELECT relowner, format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %I;', name, current_user)
        FROM unnest('{SELECT,INSERT,UPDATE}'::text[]) privilege
        WHERE NOT has_table_privilege(table_oid, privilege)) lack (owner, statement)
      WHERE datname = current_database() GROUP BY datdba
      """;

  /** Liquibase's own refusal would name no way out. */
  public void requireRights() throws SQLException {
    String log = log();
    List<Map<String, @Nullable Object>> lacks =
        jdbc.rows(LACKING_RIGHTS, log, named(database.getDatabaseChangeLogLockTableName()));
    if (!lacks.isEmpty()) {
      throw Failure.refused(
          "this role cannot keep Liquibase's log in " + log,
          "For a changelog that has never run here, --tracking-schema can name a schema of your own. Otherwise, as role %s, run: %s"
              .formatted(lacks.get(0).get("owner"), lacks.get(0).get("statement")));
    }
  }

  /** The log has no key, so under a publication of all tables it could not be updated. */
  public void allowReplication() throws SQLException {
    String log = log();
    if (jdbc.holds(LACKS_IDENTITY, log)) {
      jdbc.execute("ALTER TABLE " + log + " REPLICA IDENTITY FULL");
    }
  }

  /** For the only "scd apply" that is running: a lock row with our mark is a killed one's. */
  public void releaseStaleLock() throws SQLException {
    String lock = named(database.getDatabaseChangeLogLockTableName());
    if (jdbc.holds("to_regclass(?) IS NOT NULL", lock)) {
      jdbc.execute(
          "UPDATE %s SET locked = false, lockedby = NULL, lockgranted = NULL WHERE lockedby LIKE '%%#%s%%'"
              .formatted(lock, LOCK_MARK));
    }
  }

  String log() {
    return named(database.getDatabaseChangeLogTableName());
  }

  private String named(String table) {
    return database.escapeTableName(null, database.getLiquibaseSchemaName(), table);
  }
}
