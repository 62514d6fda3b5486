package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.CronJobs;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;

/**
 * How one dimension is doing.
 *
 * @param facts its row in the JSON of "scd status"
 */
record Health(Map<String, @Nullable Object> facts, List<CronJobs.Job> jobs) {
  /** The installing role reads every run, whoever owns the dimension. */
  static final String IS_INSTALLER =
      "pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE')";

  private static final String DIMENSIONS =
      """
      SELECT d.dimension, d.type, d.owner, to_json(good.started_at) #>> '{}' AS last_success,
             extract(epoch FROM now() - good.started_at)::bigint AS age_seconds,
             good.rows_read, good.inserted, good.updated, good.deleted, good.rejected,
             to_json(bad.started_at) #>> '{}' AS last_error_at, bad.error AS last_error,
             CASE WHEN %s THEN coalesce(bad.run_id > coalesce(good.run_id, 0), false) END AS failing,
             coalesce(bad.run_id < good.run_id, false) AS recovered, %s
       FROM scd.dimension d
      JOIN scd._access USING (dimension)
      LEFT JOIN LATERAL (SELECT * FROM scd.run r WHERE r.dimension = d.dimension AND status = 'succeeded' AND %s
                         ORDER BY run_id DESC LIMIT 1) good ON true
      LEFT JOIN LATERAL (SELECT * FROM scd.run r WHERE r.dimension = d.dimension AND status = 'failed'
                         ORDER BY run_id DESC LIMIT 1) bad ON true
      ORDER BY 1
      """;

  private static final String LOOSE_ENDS =
      """
      (SELECT to_json(max(u.started_at)) #>> '{}' FROM scd._unfinished u
       WHERE u.dimension = d.dimension AND u.started_at > coalesce(good.started_at, '-infinity')) AS unfinished_at,
      CASE WHEN good.rejected > 0 THEN scd._rejected_keys(d.dimension, good.run_id) END AS rejected_keys
      """;

  private static final String IS_MERGE =
      "(r.dimension, r.run_id) NOT IN (SELECT dimension, run_id FROM scd._journaled WHERE operation <> 'merge')";

  static List<Health> ofAll(Jdbc jdbc, Installation installed) throws SQLException {
    String looseEnds =
        Installation.notesAttempts(jdbc)
            ? LOOSE_ENDS
            : "NULL AS unfinished_at, NULL AS rejected_keys";
    // The first release has neither readers nor undo.
    String query =
        installed.version().equals(Installation.FIRST_VERSION)
            ? DIMENSIONS.formatted("may_merge OR " + IS_INSTALLER, looseEnds, "true")
            : DIMENSIONS.formatted("may_read OR " + IS_INSTALLER, looseEnds, IS_MERGE);
    CronJobs cron = new CronJobs(jdbc);
    List<CronJobs.Job> allJobs = cron.list();
    List<String> watched = cron.watched();
    List<Health> all = new ArrayList<>();
    for (Map<String, @Nullable Object> facts : jdbc.rows(query)) {
      String name = String.valueOf(facts.get("dimension"));
      List<CronJobs.Job> jobs =
          allJobs.stream().filter(job -> job.dimension().equals(name)).toList();
      facts.put("jobs", jobs.isEmpty() && !watched.contains(name) ? null : jobs);
      Health health = new Health(facts, jobs);
      if (!health.failures().isEmpty()) {
        facts.put("failing", true);
      }
      all.add(health);
    }
    return all;
  }

  String dimension() {
    return String.valueOf(facts.get("dimension"));
  }

  boolean isHidden() {
    return facts.get("failing") == null;
  }

  boolean hasRecovered() {
    return Boolean.TRUE.equals(facts.get("recovered"));
  }

  /** The time since its last successful merge. */
  @Nullable Duration age() {
    return facts.get("age_seconds") instanceof Long seconds ? Duration.ofSeconds(seconds) : null;
  }

  private List<String> failures() {
    List<String> failures = new ArrayList<>();
    if (facts.get("unfinished_at") != null) {
      failures.add(
          "is failing. Its last merge began at %s and did not finish: its session was ended."
              .formatted(facts.get("unfinished_at")));
    }
    if (facts.get("last_error") != null && !hasRecovered() && !isHidden()) {
      failures.add(
          "is failing. It last failed at %s:\n%s"
              .formatted(facts.get("last_error_at"), facts.get("last_error")));
    }
    if (facts.get("rejected") instanceof Long rejected && rejected > 0) {
      failures.add(
          "is failing. Rows that its last merge rejected: %s. They are in scd.reject.%s"
              .formatted(
                  rejected, facts.get("rejected_keys") instanceof String keys ? "\n" + keys : ""));
    }
    jobs.stream()
        .filter(job -> job.problem() != null)
        .forEach(job -> failures.add("is failing. Its pg_cron job " + job.problem()));
    return failures;
  }

  /** What fails a check, each as the end of a sentence that starts with the dimension's name. */
  List<String> problems(@Nullable Duration maxAge) {
    if (isHidden()) {
      return List.of("cannot be seen by this role. Its owner can call scd.grant_read.");
    }
    List<String> problems = failures();
    Duration age = age();
    if (maxAge != null && age == null) {
      problems.add("has never been merged.");
    } else if (maxAge != null && age != null && age.compareTo(maxAge) >= 0) {
      problems.add("has had no successful merge for " + Ages.text(age) + ".");
    }
    return problems;
  }
}
