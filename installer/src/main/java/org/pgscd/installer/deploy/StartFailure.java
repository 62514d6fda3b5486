package org.pgscd.installer.deploy;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.JavaSettings.Setting;

/** Why PL/Java did not start. Its error says little: the cause is in the warnings before it. */
record StartFailure(SQLException error, List<ServerMessage> warnings) {
  private static final Setting SOME_JVM =
      JavaSettings.location("/path/to/jdk/lib/server/libjvm.so");

  /** Before PostgreSQL 17, ALTER SYSTEM refuses a setting that the session has not seen. */
  static final String LOCATE_A_JVM =
      "Install Java 21 to 23 on the server. As a superuser, in a new session, run: %s; %s; SELECT pg_reload_conf(); Then run \"scd install --host pljava\"."
          .formatted(SOME_JVM.forSession(), SOME_JVM.forServer());

  private static final String MISSING_POLICY =
      """
      SELECT file
      FROM pg_config,
           regexp_matches(coalesce(nullif(current_setting('pljava.policy_urls', true), ''),
                                   'file:${org.postgresql.sysconfdir}/pljava.policy'), 'file:([^",]+)', 'g') url,
           replace(url[1], '${org.postgresql.sysconfdir}', setting) file
      WHERE name = 'SYSCONFDIR' AND file !~ '[$%]' AND (pg_stat_file(file, true)).size IS NULL
      """;

  private static final String POLICY_BESIDE =
      """
      SELECT folder || name
      FROM regexp_replace(?, '[^/]*$', '') folder, pg_ls_dir(folder, true, false) name
      WHERE name ~ '^pljava.*\\.policy$'
      ORDER BY strpos(name, (current_setting('server_version_num')::int / 10000)::text) = 0, name
      """;

  /** What went wrong, and the way out. */
  record Cause(String found, String fix) {}

  /** Runs statements that start Java. */
  static Optional<StartFailure> of(Jdbc jdbc, String sql) throws SQLException {
    try (Statement statement = jdbc.connection().createStatement()) {
      try {
        statement.execute(sql);
        return Optional.empty();
      } catch (SQLException error) {
        List<ServerMessage> warnings = new ArrayList<>();
        for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
          if (!"00000".equals(w.getSQLState())) {
            warnings.add(ServerMessage.of(w));
          }
        }
        return Optional.of(new StartFailure(error, warnings));
      }
    }
  }

  private boolean foundNoJvm() {
    return warnings.stream()
        .anyMatch(warning -> warning.message().contains("Java virtual machine"));
  }

  Cause cause(Database database, Jdbc jdbc) throws SQLException {
    ServerMessage first = foundNoJvm() ? warnings.get(0) : ServerMessage.of(error);
    String said = first.message() + (first.detail() == null ? "" : ": " + first.detail());
    if (foundNoJvm()) {
      return new Cause("PL/Java could not start a JVM: " + said, LOCATE_A_JVM);
    }
    Optional<JavaVersion> java =
        jdbc.isSuperuser() ? Jvm.ofServer(database, jdbc).flatMap(Jvm::version) : Optional.empty();
    if (java.isPresent() && !new JavaSettings(jdbc).currentOptions().letStart(java.get())) {
      return wrongOptions(jdbc, java.get());
    }
    Optional<String> policy = jdbc.isSuperuser() ? jdbc.text(MISSING_POLICY) : Optional.empty();
    if (policy.isPresent()) {
      String file = jdbc.text(POLICY_BESIDE, policy.get()).orElse("/path/to/pljava.policy");
      return new Cause(
          "PL/Java's policy file " + policy.get() + " does not exist",
          "As a superuser, run: ALTER SYSTEM SET pljava.policy_urls = "
              + Sql.literal("\"file:" + file + "\",\"=\"")
              + "; SELECT pg_reload_conf();");
    }
    return new Cause(
        "PL/Java failed: " + said,
        requireNonNullElse(first.hint(), "The server's log may say more."));
  }

  private static Cause wrongOptions(Jdbc jdbc, JavaVersion java) throws SQLException {
    VmOptions adapted = new JavaSettings(jdbc).currentOptions().adaptedTo(java);
    String fix = "As a superuser, run: " + JavaSettings.options(adapted).forDatabase(jdbc) + ";";
    if (!java.hasSandbox()) {
      fix +=
          " %s; All Java code in this database then runs with no sandbox."
              .formatted(JavaSettings.UNENFORCED.forDatabase(jdbc));
    }
    return new Cause(
        "PL/Java does not start on " + java + " with this database's pljava.vmoptions", fix);
  }
}
