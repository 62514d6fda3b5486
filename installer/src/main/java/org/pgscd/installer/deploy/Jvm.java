package org.pgscd.installer.deploy;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Jdbc;

/** A JVM on the server's disk that PL/Java can run with its sandbox, which Java 24 has lost. */
record Jvm(String library, int major) {
  /** From this version on, a backend that exits under Java does not restart the server. */
  static final int FIRST_SAFE = 21;

  private static final String SUITABLE =
      """
      SELECT library, major
      FROM (SELECT '/usr/lib/jvm/' || pg_ls_dir('/usr/lib/jvm', true, false) UNION SELECT ?) jvm (home),
           concat(home, '/lib/server/libjvm.so') library,
           LATERAL (SELECT CASE WHEN NOT (pg_stat_file(home, true)).isdir THEN NULL
                                WHEN (pg_stat_file(library, true)).size > 0
                                THEN substring(pg_read_file(home || '/release', 0, 10000, true) FROM 'JAVA_VERSION="(\\d+)')::int END) v (major)
      WHERE major BETWEEN 17 AND 23
      ORDER BY major < ?, major, home
      """;

  /** Those under /usr/lib/jvm and the installer's own, the best first. */
  static List<Jvm> suitable(Jdbc jdbc) throws SQLException {
    List<Map<String, @Nullable Object>> found;
    try {
      found = jdbc.rows(SUITABLE, System.getProperty("java.home"), FIRST_SAFE);
    } catch (SQLException unreadable) {
      // The server may not enter the folder of the installer's own JDK.
      found = jdbc.rows(SUITABLE, "/usr/lib/jvm/default-java", FIRST_SAFE);
    }
    return found.stream()
        .map(
            row ->
                new Jvm(
                    String.valueOf(row.get("library")),
                    Integer.parseInt(String.valueOf(row.get("major")))))
        .toList();
  }

  boolean needsSandboxOption() {
    return major > 17;
  }
}
