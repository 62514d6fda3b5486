package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pgscd.testbed.server.Server;

/** A real PgBouncer in transaction mode, which hands out a pool's backends in turn. */
public record PgBouncer(Process process, int port) implements AutoCloseable {

  /** Skips the test where there is none. */
  public static PgBouncer before(Server server, Path folder)
      throws IOException, InterruptedException {
    Optional<String> program =
        Stream.of("/usr/sbin/pgbouncer", "/usr/bin/pgbouncer", "/usr/local/bin/pgbouncer")
            .filter(path -> Files.isExecutable(Path.of(path)))
            .findFirst();
    assumeTrue(program.isPresent(), "pgbouncer is not installed");
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=%s port=%d user=postgres
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            server_round_robin = 1
            default_pool_size = 3
            """
                .formatted(server.host(), server.port(), port));
    List<String> command = new ArrayList<>(List.of(program.get(), settings.toString()));
    if ("root".equals(System.getProperty("user.name"))) {
      command.add(1, "--user=nobody");
    }
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("pgbouncer.log").toFile())
            .start();
    while (!listens(port)) {
      assertThat(process.isAlive()).as(Files.readString(folder.resolve("pgbouncer.log"))).isTrue();
      Thread.sleep(25);
    }
    return new PgBouncer(process, port);
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  public String url(String database) {
    return "postgresql://postgres@127.0.0.1:" + port + "/" + database;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
