package org.pgscd.installer;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pg_cron jobs that merge this database's dimensions, as far as this role may see them. */
public record CronJobs(Jdbc jdbc) {

  /** A job, with what keeps it from merging, if anything does. */
  public record Job(
      String dimension, String schedule, String role, boolean active, @Nullable String problem) {}

  /** A failed job that got as far as the merge is in scd.run, where a later success mends it. */
  private static final String JOBS =
      """
      WITH latest AS (
        SELECT DISTINCT ON (jobid) * FROM cron.job_run_details
        WHERE status IN ('succeeded', 'failed') ORDER BY jobid, runid DESC)
      SELECT r.dimension, j.schedule, j.username, j.active,
             CASE WHEN NOT j.active THEN 'is switched off'
                  WHEN rolcanlogin IS NOT TRUE THEN format('cannot start, since role %I cannot log in', j.username)
                  WHEN NOT has_database_privilege(login.oid, current_database(), 'CONNECT')
                  THEN format('cannot start, since role %I may not connect to this database', j.username)
                  WHEN NOT pg_is_in_recovery()
                       AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'pg_cron scheduler')
                  THEN 'cannot start, since the scheduler is not running'
                  WHEN latest.status = 'failed'
                       AND NOT EXISTS (SELECT FROM scd.run WHERE run.dimension = r.dimension
                                         AND started_at BETWEEN latest.start_time AND latest.end_time)
                  THEN concat('failed before its merge began: ', btrim(latest.return_message, chr(10))) END AS problem
      FROM scd._registry r
      JOIN scd.dimension d USING (dimension)
      JOIN cron.job j ON j.database = current_database()
           AND (j.command = format('CALL scd.merge_all(ARRAY[%L])', format('%I.%I', schema_name, table_name))
                OR j.command ~* '^\\s*CALL\\s+scd\\.merge_all\\(\\s*\\)' AND j.username = d.owner)
      LEFT JOIN pg_roles login ON rolname = j.username
      LEFT JOIN latest USING (jobid)
      ORDER BY 1, jobid
      """;

  public List<Job> list() throws SQLException {
    if (!areReadable()) {
      return List.of();
    }
    return jdbc.rows(JOBS).stream()
        .map(
            row ->
                new Job(
                    String.valueOf(row.get("dimension")),
                    String.valueOf(row.get("schedule")),
                    String.valueOf(row.get("username")),
                    Boolean.TRUE.equals(row.get("active")),
                    (String) row.get("problem")))
        .toList();
  }

  /** The dimensions whose owner's jobs would be listed. pg_cron shows a role only its own. */
  public List<String> watched() throws SQLException {
    return areReadable()
        ? jdbc.texts(
            "SELECT dimension FROM scd.dimension WHERE owner = current_user OR NOT row_security_active('cron.job')")
        : List.of();
  }

  private boolean areReadable() throws SQLException {
    return jdbc.holds(
        "EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') AND has_schema_privilege(to_regnamespace('cron'), 'USAGE')");
  }
}
