package org.pgscd.installer.deploy;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;

/** Removes the product. Dimension tables stay, and so do their ledgers and journals. */
public record Uninstaller(Jdbc jdbc) {
  private static final String OUTSIDE_DEPENDENTS =
      """
      SELECT DISTINCT regexp_replace(pg_describe_object(d.classid, d.objid, d.objsubid), '^rule _RETURN on ', '')
      FROM pg_depend d, pg_identify_object(d.refclassid, d.refobjid, 0) ours, pg_identify_object(d.classid, d.objid, 0) theirs
      WHERE d.deptype = 'n' AND ours.schema = 'scd'
        AND theirs.identity !~ '(^|\\mon |\\mfor )(scd\\.|public\\.scd[12]_merge\\()' AND theirs.schema IS DISTINCT FROM 'scd'
      ORDER BY 1
      """;

  /** The tables that stay beside the dimensions. */
  public record Kept(List<String> ledgers, List<String> journals) {}

  public Kept uninstall(boolean force) throws SQLException, IOException {
    Deployer.begin(jdbc);
    Installation installed = Installation.require(jdbc);
    jdbc.execute(Deployer.AWAIT_MERGES);
    List<String> declared = jdbc.texts("SELECT dimension FROM scd.dimension ORDER BY 1");
    Failure.refuseIf(
        !declared.isEmpty() && !force,
        "dimensions are still declared: " + String.join(", ", declared),
        "Undefine them, or pass --force. Their tables stay either way.");
    List<String> dependents = jdbc.texts(OUTSIDE_DEPENDENTS);
    Failure.refuseIf(
        !dependents.isEmpty(),
        "other objects depend on pgscd: " + String.join(", ", dependents),
        "Drop them first.");
    Kept kept = new Kept(beside("_scd_"), beside("_scdlog_"));
    if (jdbc.holds("has_schema_privilege(to_regnamespace('cron'), 'USAGE')")) {
      jdbc.execute(
          "SELECT cron.unschedule(jobid) FROM cron.job WHERE database = current_database() AND command ~ '^CALL scd[.](merge_all|refresh)[(]'");
    }
    if (jdbc.holds("to_regproc('scd._drop_marker') IS NOT NULL")) {
      jdbc.execute("SELECT scd._drop_marker(marker) FROM scd._all_links");
    }
    Release release = new Release();
    jdbc.execute(release.sql("hosts/drop_plans.sql"));
    if (installed.host() == Host.PLJAVA && PlJava.isCreated(jdbc)) {
      jdbc.execute(release.sql("hosts/drop_jars.sql"));
    }
    jdbc.execute("DROP SCHEMA scd CASCADE");
    if (jdbc.isSuperuser()) {
      new JavaSettings(jdbc).resetOurs();
    }
    jdbc.connection().commit();
    return kept;
  }

  private List<String> beside(String prefix) throws SQLException {
    return jdbc.texts(
        "SELECT scd._relation(schema_name, scd._beside(?, table_name))::text FROM scd._registry ORDER BY 1",
        prefix);
  }
}
