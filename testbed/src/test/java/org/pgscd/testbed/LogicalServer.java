package org.pgscd.testbed;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.pgscd.extension.Host;
import org.pgscd.testbed.server.Server;

/** The server with logical decoding that tests share. */
public final class LogicalServer {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static Server server;

  private LogicalServer() {}

  /** The URL of a new database without pgscd. */
  public static synchronized String empty() throws IOException, SQLException {
    Warehouse.local(Warehouse.server());
    if (server == null) {
      server =
          Server.start(
              Map.of("fsync", "off", "wal_level", "logical", "wal_retrieve_retry_interval", "100"));
    }
    String name = "logical" + COUNT.incrementAndGet();
    try (Client admin = new Client(server.url("postgres", "postgres"))) {
      admin.run("CREATE DATABASE " + name);
    }
    return server.url(name, "postgres");
  }

  /** The URL of a new database with pgscd installed. */
  public static String on(Host host) throws IOException, SQLException {
    Warehouse.require(host);
    String url = empty();
    Cli.at(url, "install", "--host", host.toString()).orThrow();
    return url;
  }
}
