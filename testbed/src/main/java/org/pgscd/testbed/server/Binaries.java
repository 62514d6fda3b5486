package org.pgscd.testbed.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A folder with the programs of an installed PostgreSQL. */
public record Binaries(Path folder) {

  /** Those that scd.bin names, else the newest installed that have PL/Java, else the newest. */
  static Optional<Binaries> find() throws IOException {
    String named = System.getProperty("scd.bin");
    List<Path> folders = new ArrayList<>();
    if (named != null) {
      folders.add(Path.of(named).toAbsolutePath());
    } else {
      for (int major = 25; major >= 15; major--) {
        folders.addAll(
            List.of(
                Path.of("/usr/lib/postgresql/" + major + "/bin"),
                Path.of("/usr/pgsql-" + major + "/bin")));
      }
      Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
          .map(Path::of)
          .forEach(folders::add);
    }
    Optional<Binaries> best = Optional.empty();
    for (Path folder : folders) {
      if (Stream.of("initdb", "postgres", "pg_config")
          .allMatch(program -> Files.isExecutable(folder.resolve(program)))) {
        Binaries found = new Binaries(folder);
        if (found.has("pljava")) {
          return Optional.of(found);
        }
        best = best.or(() -> Optional.of(found));
      }
    }
    return best;
  }

  boolean has(String extension) throws IOException {
    return Files.exists(
        Path.of(
            run(List.of(program("pg_config"), "--sharedir")).strip(),
            "extension",
            extension + ".control"));
  }

  public String program(String name) {
    return folder.resolve(name).toString();
  }

  /** Runs a command to its end, and returns what it printed. */
  public static String run(List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed:\n" + output);
    }
    return output;
  }
}
