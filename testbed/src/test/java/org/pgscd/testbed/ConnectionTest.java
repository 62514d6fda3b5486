package org.pgscd.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.testbed.server.Binaries;
import org.pgscd.testbed.server.LocalServer;
import org.pgscd.testbed.server.Server;

/** The ways in which psql finds a server, against one that wants a password over TLS. */
class ConnectionTest {
  private static final String PASSWORD = "p@ss:w/rd+";

  @TempDir static Path folder;
  private static LocalServer server;
  private static Jar jar;
  private static String certificate;

  @BeforeAll
  static void startASecuredServer() throws Exception {
    Warehouse.local(Warehouse.server());
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/openssl")), "needs openssl");
    server = (LocalServer) Server.start(Map.of());
    jar = Jar.copyTo(folder);
    Path key = server.data().resolve("server.key");
    certificate = server.data().resolve("server.crt").toString();
    Binaries.run(
        List.of(
            "/usr/bin/openssl",
            "req",
            "-x509",
            "-nodes",
            "-newkey",
            "rsa:2048",
            "-subj",
            "/CN=localhost",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            key.toString(),
            "-out",
            certificate));
    LocalServer.handOver(key);
    Cli.at(server.url("postgres", "postgres"), "install", "--host", "portable").orThrow();
    try (Client admin = new Client(server.url("postgres", "postgres"))) {
      admin.run("CREATE ROLE analyst LOGIN PASSWORD '" + PASSWORD + "'");
      admin.run("ALTER SYSTEM SET ssl = on");
    }
    Files.writeString(
        server.data().resolve("pg_hba.conf"),
        "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n");
    server.crash();
    server.start();
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  private static String uri(String query) {
    return "postgresql://analyst:"
        + URLEncoder.encode(PASSWORD, UTF_8)
        + "@127.0.0.1:"
        + server.port()
        + "/postgres?"
        + query;
  }

  @Test
  void urisCarryPasswordsAndTlsOptions() {
    assertThat(Cli.at(uri("sslmode=verify-full&sslrootcert=" + certificate), "status").orThrow())
        .contains("portable");
    assertThat(Cli.at(uri("sslmode=verify-full&sslrootcert=system"), "status").exitCode())
        .isEqualTo(3);
    assertThat(Cli.at(uri("sslmode=disable"), "status").exitCode()).isEqualTo(3);
  }

  @Test
  void aUnixSocketIsAHostThatIsAFolder() throws IOException {
    assertThat(
            Cli.at(
                    "postgresql:///postgres?user=postgres&host="
                        + server.socketFolder()
                        + "&port="
                        + server.port(),
                    "status")
                .orThrow())
        .contains("portable");
    assertThat(
            jar.run(
                    Map.of(
                        "PGHOST",
                        server.socketFolder().toString(),
                        "PGPORT",
                        String.valueOf(server.port()),
                        "PGUSER",
                        "postgres"),
                    "status")
                .orThrow())
        .contains("portable");
  }

  @Test
  void aServiceBeatsTheVariablesAndPgpassHasThePassword() throws IOException {
    Path services =
        Files.writeString(
            folder.resolve("services"),
            "[dw]\nhost=127.0.0.1\nport="
                + server.port()
                + "\ndbname=postgres\nuser=analyst\nsslmode=require\n");
    Path passwords =
        Jar.writePrivate(
            folder.resolve("pgpass"), "*:*:*:analyst:" + PASSWORD.replace(":", "\\:") + "\n");
    assertThat(
            jar.run(
                    Map.of(
                        "PGSERVICE",
                        "dw",
                        "PGSERVICEFILE",
                        services.toString(),
                        "PGPASSFILE",
                        passwords.toString(),
                        "PGDATABASE",
                        "other"),
                    "doctor")
                .orThrow())
        .contains("role analyst");
  }
}
