package org.pgscd.testbed.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Failure;
import org.pgscd.installer.connection.Database;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.Warehouse;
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
    certificate = certify(key, server.data().resolve("server.crt"));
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

  private static String certify(Path key, Path file) throws IOException {
    String options =
        "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1";
    List<String> command = new ArrayList<>(List.of(("/usr/bin/openssl " + options).split(" ", -1)));
    command.addAll(List.of("-keyout", key.toString(), "-out", file.toString()));
    Binaries.run(command);
    return file.toString();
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

  /** Whether psql connects, and then whether we do. */
  private static List<Boolean> connects(String url, Map<String, String> environment)
      throws IOException {
    ProcessBuilder psql = new ProcessBuilder(server.binaries().program("psql"), "-wXc", "", url);
    psql.environment().keySet().removeIf(name -> name.startsWith("PG"));
    psql.environment().putAll(environment);
    return List.of(
        Jar.finish(psql.start()).exitCode() == 0,
        jar.run(environment, "status", "--url", url).exitCode() == 0);
  }

  @Test
  void whatPsqlRefusesIsRefused() throws IOException {
    String stranger = certify(folder.resolve("other.key"), folder.resolve("other.crt"));
    Path home = Files.createDirectories(folder.resolve("home/.postgresql")).getParent();
    Files.copy(Path.of(stranger), home.resolve(".postgresql/root.crt"));
    for (String mode : List.of("allow", "prefer", "require")) {
      String url = uri("sslmode=" + mode + "&sslrootcert=");
      assertThat(connects(url + certificate, Map.of())).as(mode).containsOnly(true);
      assertThat(connects(url + stranger, Map.of())).as(mode).containsOnly(false);
    }
    assertThat(connects(uri("sslmode=require"), Map.of("HOME", home.toString())))
        .containsOnly(false);
  }

  @Test
  void aVariableIsHonouredOrRefusedAndNeverIgnored() throws IOException {
    String url = uri("sslmode=require");
    assertThat(jar.run(Map.of("PGREQUIREAUTH", "md5"), "status", "--url", url).exitCode())
        .isEqualTo(3);
    jar.run(
            Map.of("PGREQUIREAUTH", "scram-sha-256", "PGSSLMINPROTOCOLVERSION", "TLSv1.2"),
            "status",
            "--url",
            url)
        .orThrow();
    Map.of(
            "PGSSLCRL", "revoked.crl",
            "PGSSLCRLDIR", "revoked",
            "PGSSLMAXPROTOCOLVERSION", "TLSv1.1",
            "PGSSLMINPROTOCOLVERSION", "TLSv1.3",
            "PGSSLCERTMODE", "require")
        .forEach(
            (variable, value) ->
                assertThatExceptionOfType(Failure.class)
                    .isThrownBy(() -> new Database(url, Map.of(variable, value)))
                    .satisfies(
                        refusal -> assertThat(refusal.hint()).contains("unset " + variable)));
  }

  @Test
  void whatPsqlTakesFromAServiceAndPgpassIsTaken() throws IOException {
    int closed;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closed = free.getLocalPort();
    }
    Path services =
        Files.writeString(
            folder.resolve("two hosts"),
            """
            [other]
            colour=red
            # The first host is down.
            [dw]
            host=localhost,127.0.0.1
            port=%d,%d
            user=analyst
            connect_timeout=5
            application_name=nightly
            target_session_attrs=prefer-standby
            keepalives=1
            """
                .formatted(closed, server.port()));
    Path passwords =
        Jar.writePrivate(
            folder.resolve("two lines"),
            "localhost:%d:*:analyst:wrong\n127.0.0.1:%d:*:analyst:%s\n"
                .formatted(closed, server.port(), PASSWORD.replace(":", "\\:")));
    assertThat(
            connects(
                "service=dw dbname=postgres",
                Map.of("PGSERVICEFILE", services.toString(), "PGPASSFILE", passwords.toString())))
        .containsOnly(true);
  }
}
