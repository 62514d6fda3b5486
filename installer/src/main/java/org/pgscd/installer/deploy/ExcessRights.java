package org.pgscd.installer.deploy;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.extension.Jdbc;

/** Whether any role may read or write past values, or pgscd's own tables, that should not. */
final class ExcessRights {
  private ExcessRights() {}

  static Finding examine(Jdbc jdbc) throws SQLException {
    List<String> roles = jdbc.texts("SELECT DISTINCT role FROM scd._excess_rights() ORDER BY 1");
    List<String> revocations =
        jdbc.texts(
            "SELECT format('REVOKE %s ON %s FROM %s;', rights, string_agg(relation::text, ', ' ORDER BY relation::text), role) FROM scd._excess_rights() GROUP BY role, rights ORDER BY 1");
    return Finding.of(
        "privileges",
        roles.isEmpty(),
        Finding.Verdict.WARNING,
        roles.isEmpty()
            ? "no role has more on pgscd's tables than pgscd gave"
            : "more rights on pgscd's tables than pgscd gave: " + String.join(", ", roles),
        "As their owner, run: "
            + String.join(" ", revocations)
            + " Then call scd.grant_merge or scd.grant_read for a role that needs it.");
  }
}
