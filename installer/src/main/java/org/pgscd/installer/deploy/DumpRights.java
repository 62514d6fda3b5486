package org.pgscd.installer.deploy;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;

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

  /** An upgrade leaves row security on a table that a user's object still reads directly. */
  private static final String STILL_SECURED =
      """
      SELECT format('Create anew, on scd.run or scd.reject, what reads %1$s (%2$s), and run: '
                    'REVOKE ALL ON %1$s FROM PUBLIC; ALTER TABLE %1$s DISABLE ROW LEVEL SECURITY;', c.oid::regclass,
                    coalesce(string_agg(DISTINCT regexp_replace(reader.identity, '^"_RETURN" on ', ''), ', '), 'nothing now'))
      FROM pg_class c
      LEFT JOIN (pg_depend d CROSS JOIN pg_identify_object(d.classid, d.objid, 0) reader)
             ON d.refobjid = c.oid AND d.classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass)
                AND reader.identity !~ '(^| on )scd\\.'
      WHERE relnamespace = 'scd'::regnamespace AND starts_with(relname, '_all_') AND relrowsecurity
      GROUP BY c.oid
      """;

  private DumpRights() {}

  static Finding examine(Jdbc jdbc) throws SQLException {
    List<String> secured = jdbc.texts(STILL_SECURED);
    if (!secured.isEmpty()) {
      return new Finding(
          "backups",
          Finding.Verdict.WARNING,
          "row security lets only pgscd's owner run pg_dump",
          String.join(" ", secured));
    }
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
