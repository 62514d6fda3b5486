package org.pgscd.testbed.server;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.util.Map;

/** A server from binaries that Maven fetched. It has neither PL/Java nor pg_cron. */
final class EmbeddedServer implements Server {
  private final EmbeddedPostgres postgres;

  EmbeddedServer(Map<String, String> settings) throws IOException {
    EmbeddedPostgres.Builder builder = EmbeddedPostgres.builder().setLocaleConfig("locale", "C");
    settings.forEach(builder::setServerConfig);
    postgres = builder.start();
  }

  @Override
  public int port() {
    return postgres.getPort();
  }

  @Override
  public void close() throws IOException {
    postgres.close();
  }

  @Override
  public String toString() {
    return "an embedded PostgreSQL";
  }
}
