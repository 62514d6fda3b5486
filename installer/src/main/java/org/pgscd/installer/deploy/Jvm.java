package org.pgscd.installer.deploy;

import static java.util.Comparator.comparing;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;

/**
 * The JVM that PL/Java runs in a database. Its version is read from its files and no JVM is
 * started, because the options that one version needs make another abort.
 *
 * @param version empty if the files do not tell
 * @param mustBeLocated whether PL/Java has no JVM until pljava.libjvm_location names this one
 */
record Jvm(String library, Optional<JavaVersion> version, boolean mustBeLocated) {
  private static final String LIBRARY_IN_HOME = "/lib/server/libjvm.so";

  private static final String VERSION_IN_RELEASE_FILE =
      """
      SELECT substring(pg_read_file(regexp_replace(?, '([/\\\\][^/\\\\]+){3}$', '') || '/release')
                       FROM 'JAVA_VERSION="(?:1[.])?(\\d+)')
      """;

  /** For a library that is a link, or has no release file. This reads some 25 MB. */
  private static final String VERSION_IN_LIBRARY =
      """
      SELECT substring(encode(substring(image FROM nullif(position(' JRE (' IN image), 0) FOR 12), 'escape')
                       FROM '[(](?:1[.])?(\\d+)')
      FROM pg_read_binary_file(?) image
      """;

  /** For a superuser, outside a transaction. Empty if the server has no JVM that we can find. */
  static Optional<Jvm> ofServer(Database database, Jdbc jdbc) throws SQLException {
    Optional<String> set =
        jdbc.text("SELECT nullif(current_setting('pljava.libjvm_location', true), '')");
    if (set.isPresent()) {
      return Optional.of(at(jdbc, set.get(), false));
    }
    Optional<String> builtIn = jdbc.isPooled() ? Optional.empty() : builtInLocation(database);
    if (builtIn.isEmpty()) {
      return Optional.of(new Jvm("PL/Java's default JVM", Optional.empty(), false));
    }
    return exists(jdbc, builtIn.get())
        ? Optional.of(at(jdbc, builtIn.get(), false))
        : bestOnDisk(jdbc);
  }

  /**
   * A package may have compiled in a default, which shows only once PL/Java's library is loaded.
   * While it is not enabled, that starts nothing.
   */
  private static Optional<String> builtInLocation(Database database) {
    try (Connection connection = database.connect()) {
      Jdbc probe = new Jdbc(connection);
      String release = PlJava.availableVersion(probe).orElseThrow();
      probe.execute("SET pljava.enable = off");
      probe.execute("LOAD " + Sql.literal("libpljava-so-" + release));
      return probe.text("SHOW pljava.libjvm_location");
    } catch (SQLException libraryIsElsewhere) {
      return Optional.empty();
    }
  }

  /** Of those under /usr/lib/jvm and the installer's own: Java 21 to 23, else the oldest. */
  private static Optional<Jvm> bestOnDisk(Jdbc jdbc) throws SQLException {
    List<Jvm> found = new ArrayList<>();
    for (String home :
        jdbc.texts(
            "SELECT '/usr/lib/jvm/' || pg_ls_dir('/usr/lib/jvm', true, false) UNION SELECT ? ORDER BY 1",
            System.getProperty("java.home"))) {
      found.add(at(jdbc, home + LIBRARY_IN_HOME, true));
    }
    return found.stream()
        .filter(jvm -> jvm.version.filter(java -> java.major() >= 17).isPresent())
        .min(
            comparing(
                jvm -> jvm.version.orElseThrow(),
                comparing((JavaVersion java) -> !java.isRecommended())
                    .thenComparing(JavaVersion::major)));
  }

  private static Jvm at(Jdbc jdbc, String library, boolean mustBeLocated) {
    Optional<String> major =
        exists(jdbc, library)
            ? read(jdbc, VERSION_IN_RELEASE_FILE, library)
                .or(() -> read(jdbc, VERSION_IN_LIBRARY, library))
            : Optional.empty();
    return new Jvm(library, major.map(Integer::parseInt).map(JavaVersion::new), mustBeLocated);
  }

  private static boolean exists(Jdbc jdbc, String file) {
    return read(jdbc, "SELECT (pg_stat_file(?, true)).size", file).isPresent();
  }

  private static Optional<String> read(Jdbc jdbc, String query, String file) {
    try {
      return jdbc.text(query, file);
    } catch (SQLException missingOrUnreadable) {
      return Optional.empty();
    }
  }
}
