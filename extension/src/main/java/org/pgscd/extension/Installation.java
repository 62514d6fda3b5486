package org.pgscd.extension;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor.Version;
import java.sql.SQLException;
import java.util.Optional;

/** The release that a database has. */
public record Installation(String version, String build, Host host) {
  private static final String FIRST_VERSION = "1.0.0";

  /**
   * The first release could take its version from the environment. It is known by its schema
   * instead: every later one has the view scd._release.
   */
  private static final String RECORDED =
      """
      SELECT CASE WHEN to_regclass('scd._release') IS NULL THEN ? ELSE version END AS version,
             build, upper(host) AS host
      FROM scd.installation
      """;

  public static Optional<Installation> find(Jdbc jdbc) throws SQLException {
    if (!jdbc.holds("to_regclass('scd.installation') IS NOT NULL")) {
      return Optional.empty();
    }
    return jdbc.rows(RECORDED, FIRST_VERSION).stream()
        .findFirst()
        .map(
            row ->
                new Installation(
                    String.valueOf(row.get("version")),
                    String.valueOf(row.get("build")),
                    Host.valueOf(String.valueOf(row.get("host")))));
  }

  /** What a schema-only dump left: pgscd's tables, with no rows and so no build. */
  public static Optional<Installation> findEmptied(Jdbc jdbc) throws SQLException {
    if (!jdbc.holds(
            "to_regclass('scd.installation') IS NOT NULL AND to_regclass('scd._changelog') IS NOT NULL")
        || find(jdbc).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        new Installation(
            jdbc.holds("to_regclass('scd._release') IS NULL")
                ? FIRST_VERSION
                : jdbc.text("SELECT version FROM scd._release").orElseThrow(),
            "",
            jdbc.holds("to_regproc('scd._converse') IS NULL") ? Host.PORTABLE : Host.PLJAVA));
  }

  /** The release, which must not be newer than this installer. */
  public static Installation require(Jdbc jdbc) throws SQLException {
    Installation found =
        find(jdbc)
            .orElseThrow(
                () ->
                    Failure.refused(
                        "pgscd is not installed in this database", "Run \"scd install\"."));
    found.refuseIfNewer();
    return found;
  }

  /** The release, which must be this installer's own. */
  public static Installation requireCurrent(Jdbc jdbc) throws SQLException {
    Installation found = require(jdbc);
    Failure.refuseIf(
        !found.version().equals(ownVersion()),
        "this database has pgscd " + found.version() + ", and this installer is " + ownVersion(),
        "Run \"scd upgrade\" first.");
    return found;
  }

  public String describe() {
    return version + " on the " + host + " host";
  }

  public void refuseIfNewer() {
    if (Version.parse(version).compareTo(Version.parse(ownVersion())) > 0) {
      throw Failure.refused(
          "this database has pgscd "
              + version
              + ", which is newer than this installer, "
              + ownVersion(),
          "Use the installer of " + version + " or later.");
    }
  }

  /** The version of this installer. */
  public static String ownVersion() {
    try (InputStream resource =
        requireNonNull(Installation.class.getResourceAsStream("/org/pgscd/version"))) {
      return new String(resource.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
