package org.pgscd.installer.deploy;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Jdbc;

/** Whether the database's owner can still run pg_dump, which reads pgscd's tables too. */
final class DumpRights {
  private static final String OWNER =
      "SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database()";

  private static final String UNREADABLE_SCHEMAS =
      """
      SELECT DISTINCT nspname
      FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace
      WHERE (nspname = 'scd' AND relkind IN ('r', 'p', 'S') OR nspname = 'sqlj' AND relkind = 'r')
        AND NOT (has_schema_privilege(?::name, s.oid, 'USAGE') AND has_table_privilege(?::name, c.oid, 'SELECT'))
      ORDER BY 1
      """;

  private DumpRights() {}

  static Finding examine(Jdbc jdbc) throws SQLException {
    String owner = jdbc.text(OWNER).orElseThrow();
    List<String> schemas = jdbc.texts(UNREADABLE_SCHEMAS, owner, owner);
    return Finding.of(
        "backups",
        schemas.isEmpty(),
        Finding.Verdict.WARNING,
        "the database's owner, %s, %s run pg_dump"
            .formatted(owner, schemas.isEmpty() ? "can" : "cannot"),
        List.of("USAGE ON", "SELECT ON ALL TABLES IN", "SELECT ON ALL SEQUENCES IN").stream()
            .map(
                right ->
                    "GRANT %s SCHEMA %s TO %s;"
                        .formatted(right, String.join(", ", schemas), Sql.name(owner)))
            .collect(joining(" ", "As a superuser, run: ", "")));
  }
}
