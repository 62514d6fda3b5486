package org.pgscd.installer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The release that a database has. */
public record Installation(String version, String build, Host host) {

  public static Optional<Installation> find(Jdbc jdbc) throws SQLException {
    if (!jdbc.holds("to_regclass('scd.installation') IS NOT NULL")) {
      return Optional.empty();
    }
    return jdbc.rows("SELECT version, build, upper(host) AS host FROM scd.installation").stream()
        .findFirst()
        .map(
            row ->
                new Installation(
                    String.valueOf(row.get("version")),
                    String.valueOf(row.get("build")),
                    Host.valueOf(String.valueOf(row.get("host")))));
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

  public void refuseIfNewer() {
    if (Arrays.compare(numbers(version), numbers(ownVersion())) > 0) {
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

  private static int[] numbers(String version) {
    return Pattern.compile("\\d+")
        .matcher(version)
        .results()
        .mapToInt(part -> Integer.parseInt(part.group()))
        .toArray();
  }
}
