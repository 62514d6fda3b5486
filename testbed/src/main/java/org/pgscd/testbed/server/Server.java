package org.pgscd.testbed.server;

import java.io.IOException;
import java.sql.Connection;
import java.util.Map;
import java.util.Optional;
import org.pgscd.installer.connection.Database;
import org.testcontainers.DockerClientFactory;

/** A throwaway server on the loopback address, which trusts every role. Closing it removes it. */
public interface Server extends AutoCloseable {
  int port();

  default String host() {
    return "127.0.0.1";
  }

  @Override
  void close() throws IOException;

  default String url(String database, String role) {
    return "postgresql://" + role + "@" + host() + ":" + port() + "/" + database;
  }

  default Connection connect(String database) {
    return new Database(url(database, "postgres"), Map.of()).connect();
  }

  /**
   * Starts the best server at hand. The property scd.server picks one instead (binaries, container
   * or embedded), and scd.bin names a folder of binaries.
   */
  static Server start(Map<String, String> settings) throws IOException {
    Optional<Binaries> binaries = Binaries.find();
    String kind = System.getProperty("scd.server");
    if (kind == null) {
      boolean chosen =
          System.getProperty("scd.bin") != null
              || (binaries.isPresent() && binaries.get().has("pljava"));
      kind =
          chosen
              ? "binaries"
              : DockerClientFactory.instance().isDockerAvailable()
                  ? "container"
                  : binaries.isPresent() ? "binaries" : "embedded";
    }
    return switch (kind) {
      case "binaries" ->
          new LocalServer(
              binaries.orElseThrow(
                  () ->
                      new IOException(
                          "no PostgreSQL binaries were found; name their folder with -Dscd.bin")),
              settings);
      case "container" -> new ContainerServer(settings);
      case "embedded" -> new EmbeddedServer(settings);
      default ->
          throw new IllegalArgumentException("scd.server must be binaries, container or embedded");
    };
  }
}
