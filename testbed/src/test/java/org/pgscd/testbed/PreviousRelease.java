package org.pgscd.testbed;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.pgscd.testbed.server.Binaries;

/** Each earlier release, built from this repository's history and kept until "mvn clean". */
public enum PreviousRelease {
  FIRST("1.0.0", "f652fe3"),
  SECOND("2.0.0", "a93a406"),
  THIRD("3.0.0", "a14b95e");

  public final String version;
  private final String commit;

  PreviousRelease(String version, String commit) {
    this.version = version;
    this.commit = commit;
  }

  /** Skips the test where there is no history to build it from. */
  public synchronized Jar jar() throws IOException {
    Path folder = Testbed.file("testbed/target/release-" + commit);
    Path jar = folder.resolve("scd.jar");
    // The tests run in several processes.
    try (FileChannel turn =
        FileChannel.open(
            Files.createDirectories(folder).resolve("lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      turn.lock();
      if (!Files.exists(jar)) {
        Files.move(build(export(folder)), jar, StandardCopyOption.ATOMIC_MOVE);
      }
    }
    return new Jar(jar);
  }

  /** Applies a SQL changelog with this release's command. */
  public void apply(String changelog, String url) throws IOException {
    Path file = Files.createTempFile("changelog", ".sql");
    try {
      jar().run("apply", Files.writeString(file, changelog).toString(), "--url", url).orThrow();
    } finally {
      Files.delete(file);
    }
  }

  /** The folder that it was built in. */
  public Path sources() throws IOException {
    jar();
    return Testbed.file("testbed/target/release-" + commit + "/sources");
  }

  private Path export(Path folder) throws IOException {
    Path sources = Files.createDirectories(folder.resolve("sources"));
    String archive = folder.resolve("sources.tar").toString();
    try {
      Binaries.run(
          List.of("git", "-C", Testbed.file("").toString(), "archive", "-o", archive, commit));
    } catch (IOException e) {
      abort("needs commit " + commit + ", which a shallow clone lacks: " + e.getMessage());
    }
    Binaries.run(List.of("tar", "-xf", archive, "-C", sources.toString()));
    return sources;
  }

  private static Path build(Path sources) throws IOException {
    List<String> maven =
        new ArrayList<>(
            List.of(
                "env",
                "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
                    + System.getenv().getOrDefault("MAVEN_OPTS", ""),
                System.getProperty("scd.maven", "mvn"),
                "--batch-mode",
                "--quiet",
                "--file=" + sources.resolve("pom.xml"),
                "--projects=installer",
                "--also-make",
                "package"));
    if (Boolean.getBoolean("scd.offline")) {
      maven.add("--offline");
    }
    if (System.getProperty("localRepository") != null) {
      maven.add("-Dmaven.repo.local=" + System.getProperty("localRepository"));
    }
    Binaries.run(maven);
    return sources.resolve("installer/target/scd.jar");
  }
}
