package org.pgscd.installer.deploy;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.deploy.Finding.Verdict;

/**
 * The checks that the server answers. Each row of a query has what was found, and a fix unless that
 * is fine.
 */
enum Check {
  SERVER(
      "server",
      Verdict.FAILED,
      """
      SELECT 'PostgreSQL ' || current_setting('server_version') AS found,
             CASE WHEN current_setting('server_version_num')::int < 150000 THEN 'Upgrade to PostgreSQL 15 or later.' END AS fix
      """),
  CRON(
      "pg_cron",
      Verdict.WARNING,
      """
      SELECT CASE WHEN usable THEN extversion WHEN NOT usable THEN extversion || ', but not for this role'
                  WHEN home = current_database() THEN 'loaded, but not created' ELSE coalesce('lives in database ' || home, 'not found') END AS found,
             CASE WHEN usable THEN NULL
                  WHEN NOT usable THEN format('As the server''s administrator, run: GRANT USAGE ON SCHEMA cron TO %I;', current_user)
                  WHEN home = current_database() THEN 'As a superuser, run: CREATE EXTENSION pg_cron;'
                  WHEN home IS NOT NULL THEN 'Call scd.schedule here, and run the statement that it gives you there.'
                  ELSE format('To schedule merges, install its package, add pg_cron to shared_preload_libraries, set cron.database_name = %L, restart, and run: CREATE EXTENSION pg_cron;',
                              current_database()) END AS fix
      FROM (SELECT min(datname::text) AS home FROM pg_stat_activity WHERE application_name = 'pg_cron scheduler') scheduler
      LEFT JOIN (SELECT extversion, has_schema_privilege(to_regnamespace('cron'), 'USAGE') AS usable FROM pg_extension WHERE extname = 'pg_cron') e ON true
      """),
  JOBS(
      "jobs",
      Verdict.WARNING,
      """
      SELECT format('the job of %s %s', dimension, problem) AS found, 'Repair that, or remove the job. cron.job_run_details has its attempts.' AS fix
      FROM scd._jobs() WHERE problem IS NOT NULL
      """),
  RIGHTS(
      "rights",
      Verdict.FAILED,
      """
      SELECT format('role %I may %s%s', current_user, CASE WHEN NOT granted THEN 'not ' END,
                    CASE needed WHEN 'CREATE' THEN 'install pgscd' ELSE 'create the work tables of a merge' END) AS found,
             CASE WHEN NOT granted THEN format('As the database''s owner, run: GRANT %s ON DATABASE %I TO %I;', needed, current_database(), current_user) END AS fix
      FROM (SELECT CASE WHEN to_regclass('scd.installation') IS NULL THEN 'CREATE' ELSE 'TEMPORARY' END) n (needed),
           has_database_privilege(current_database(), needed) granted
      """),
  /**
   * pg_dump reads our tables too. An upgrade leaves row security on one that a user's object still
   * reads directly.
   */
  BACKUPS(
      "backups",
      Verdict.WARNING,
      """
      WITH secured (fix) AS (
        SELECT format('Create anew, on scd.run or scd.reject, what reads %1$s (%2$s), and run: '
                      'REVOKE ALL ON %1$s FROM PUBLIC; ALTER TABLE %1$s DISABLE ROW LEVEL SECURITY;', c.oid::regclass,
                      coalesce(string_agg(DISTINCT regexp_replace(reader.identity, '^"_RETURN" on ', ''), ', '), 'nothing now'))
        FROM pg_class c
        LEFT JOIN (pg_depend d CROSS JOIN pg_identify_object(d.classid, d.objid, 0) reader)
          ON d.refobjid = c.oid AND d.classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass) AND reader.identity !~ '(^| on )scd\\.'
        WHERE relnamespace = 'scd'::regnamespace AND starts_with(relname, '_all_') AND relrowsecurity GROUP BY c.oid)
      SELECT 'row security lets only pgscd''s owner run pg_dump' AS found, string_agg(fix, ' ') AS fix FROM secured HAVING count(*) > 0
      UNION ALL
      SELECT format('the database''s owner, %s, %s run pg_dump', owner, CASE WHEN unreadable IS NULL THEN 'can' ELSE 'cannot' END),
             CASE WHEN unreadable IS NOT NULL THEN format(
               'As a superuser, run: GRANT USAGE ON SCHEMA %1$s TO %2$I; GRANT SELECT ON ALL TABLES IN SCHEMA %1$s TO %2$I; GRANT SELECT ON ALL SEQUENCES IN SCHEMA %1$s TO %2$I;',
               unreadable, owner) END
      FROM pg_database, pg_get_userbyid(datdba) owner, LATERAL (
        SELECT string_agg(DISTINCT nspname, ', ') AS unreadable FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace
        WHERE (nspname = 'scd' AND relkind IN ('r', 'p', 'S') OR nspname = 'sqlj' AND relkind = 'r')
          AND NOT (has_schema_privilege(datdba, s.oid, 'USAGE') AND has_table_privilege(datdba, c.oid, 'SELECT'))) schemas
      WHERE datname = current_database() AND NOT EXISTS (TABLE secured)
      """),
  PRIVILEGES(
      "privileges",
      Verdict.WARNING,
      """
      SELECT coalesce('more rights on pgscd''s tables than pgscd gave: ' || string_agg(DISTINCT role::text, ', '),
                      'no role has more on pgscd''s tables than pgscd gave') AS found,
             'As their owner, run: ' || string_agg(revocation, ' ' ORDER BY revocation) || ' Then call scd.grant_merge or scd.grant_read for a role that needs it.' AS fix
      FROM (SELECT role, format('REVOKE %s ON %s FROM %s;', rights, string_agg(relation::text, ', ' ORDER BY relation::text), role) AS revocation
            FROM scd._excess_rights() GROUP BY role, rights) excess
      """),
  PLANS(
      "plans",
      Verdict.FAILED,
      """
      SELECT coalesce('columns have changed for ' || string_agg(dimension, ', ' ORDER BY dimension), 'match their sources') AS found,
             min('Run "scd apply" as the owner.') AS fix
      FROM scd._registry r WHERE declared AND scd._shape(r) IS DISTINCT FROM shape
      """);

  private final String title;
  private final Verdict otherwise;
  private final String query;

  Check(String title, Verdict otherwise, String query) {
    this.title = title;
    this.otherwise = otherwise;
    this.query = query;
  }

  List<Finding> examine(Jdbc jdbc) throws SQLException {
    return jdbc.rows(query).stream()
        .map(
            row ->
                Finding.of(
                    title, otherwise, String.valueOf(row.get("found")), (String) row.get("fix")))
        .toList();
  }
}
