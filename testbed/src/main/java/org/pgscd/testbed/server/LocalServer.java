package org.pgscd.testbed.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A server run from installed binaries, in a temporary folder. */
public final class LocalServer implements Server {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
  private static final long PLENTY_OF_BYTES = 20L << 30;

  private final Binaries binaries;
  private final Path home;
  private final int port;

  LocalServer(Binaries binaries, Map<String, String> settings) throws IOException {
    this.binaries = binaries;
    home = Files.createTempDirectory(parentFolder(settings), "pgscd");
    handOver(home);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    run(
        "initdb",
        "-D",
        data().toString(),
        "-U",
        "postgres",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--locale=C",
        "--no-sync");

    Map<String, String> all =
        new TreeMap<>(
            Map.of(
                "port",
                String.valueOf(port),
                "listen_addresses",
                host(),
                "timezone",
                "UTC",
                "log_timezone",
                "UTC",
                "unix_socket_directories",
                home.toString()));
    if (binaries.has("pg_cron")) {
      all.putAll(
          Map.of("shared_preload_libraries", "pg_cron", "cron.use_background_workers", "on"));
    }
    String jvm = System.getProperty("scd.jvm");
    if (jvm != null) {
      all.put("pljava.libjvm_location", jvm);
    }
    all.putAll(settings);
    Files.write(
        data().resolve("postgresql.conf"),
        all.entrySet().stream()
            .map(setting -> setting.getKey() + " = '" + setting.getValue() + "'")
            .toList(),
        StandardOpenOption.APPEND);
    start();
  }

  /**
   * A socket's path must be short, and as root the server's user must be able to reach it. The
   * tests make and drop gigabytes of small files, so a server that promises no durability lies in
   * memory where there is plenty.
   */
  private static Path parentFolder(Map<String, String> settings) {
    Path memory = Path.of("/dev/shm");
    boolean fits = memory.toFile().getUsableSpace() > PLENTY_OF_BYTES;
    return fits && "off".equals(settings.get("fsync")) ? memory : Path.of("/tmp");
  }

  @Override
  public int port() {
    return port;
  }

  public Binaries binaries() {
    return binaries;
  }

  public Path socketFolder() {
    return home;
  }

  public Path data() {
    return home.resolve("data");
  }

  /** Gives a file to the user that the server runs as. */
  public static void handOver(Path file) throws IOException {
    if (ROOT) {
      Files.setOwner(
          file,
          file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
  }

  public void start() throws IOException {
    run("pg_ctl", "start", "-w", "-D", data().toString(), "-l", home.resolve("log").toString());
  }

  /** Runs pg_ctl on this server. */
  public void control(String... arguments) throws IOException {
    run(
        "pg_ctl",
        Stream.concat(Stream.of("-D", data().toString()), Stream.of(arguments))
            .toArray(String[]::new));
  }

  /** Stops the server as a crash does: with no checkpoint, so that it must recover. */
  public void crash() throws IOException {
    run("pg_ctl", "stop", "-w", "-m", "immediate", "-D", data().toString());
  }

  @Override
  public synchronized void close() {
    try {
      if (Files.exists(data().resolve("postmaster.pid"))) {
        crash();
      }
      if (Files.exists(home)) {
        try (Stream<Path> files = Files.walk(home)) {
          for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** PostgreSQL refuses to run as root. */
  private void run(String program, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            ROOT
                ? List.of(
                    "setpriv",
                    "--reuid=nobody",
                    "--regid=65534",
                    "--clear-groups",
                    "env",
                    "HOME=" + home)
                : List.of());
    command.add(binaries.program(program));
    command.addAll(List.of(arguments));
    Binaries.run(command);
  }

  @Override
  public String toString() {
    return "the PostgreSQL in " + binaries.folder();
  }
}
