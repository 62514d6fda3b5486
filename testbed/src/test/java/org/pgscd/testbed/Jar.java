package org.pgscd.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The runnable jar, in a process of its own and away from the checkout. */
public record Jar(Path file) {
  public static final Path BUILT = Testbed.file("installer/target/scd.jar");

  public static Jar copyTo(Path folder) throws IOException {
    return new Jar(Files.copy(BUILT, Files.createDirectories(folder).resolve("scd.jar")));
  }

  public Process start(Map<String, String> environment, String... arguments) throws IOException {
    return startIn(file.getParent(), environment, arguments);
  }

  private Process startIn(Path folder, Map<String, String> environment, String... arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                file.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("PG") || name.equals("JAVA_TOOL_OPTIONS"));
    builder.environment().putAll(environment);
    return builder.start();
  }

  public Cli run(Map<String, String> environment, String... arguments) throws IOException {
    return finish(start(environment, arguments));
  }

  public Cli run(String... arguments) throws IOException {
    return run(Map.of(), arguments);
  }

  public Cli runIn(Path folder, String... arguments) throws IOException {
    return finish(startIn(folder, Map.of(), arguments));
  }

  public static Cli finish(Process process) throws IOException {
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Cli(process.onExit().join().exitValue(), out, err);
  }

  /** Writes a file that only its owner can read, as libpq wants for passwords and keys. */
  public static Path writePrivate(Path file, String text) throws IOException {
    return Files.setPosixFilePermissions(
        Files.writeString(file, text), PosixFilePermissions.fromString("rw-------"));
  }
}
