package org.pgscd.testbed;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.pgscd.testbed.server.Binaries;

/** Release 1.0.0, built from this repository's history and kept until "mvn clean". */
final class PreviousRelease {
  private static final String COMMIT = "f652fe3";

  private PreviousRelease() {}

  /** Skips the test where there is no history to build it from. */
  static synchronized Jar jar() throws IOException {
    Path folder = Testbed.file("testbed/target/release-" + COMMIT);
    Path jar = folder.resolve("scd.jar");
    if (!Files.exists(jar)) {
      Path sources = Files.createDirectories(folder.resolve("sources"));
      String archive = folder.resolve("sources.tar").toString();
      try {
        Binaries.run(
            List.of("git", "-C", Testbed.file("").toString(), "archive", "-o", archive, COMMIT));
      } catch (IOException e) {
        abort("needs commit " + COMMIT + ", which a shallow clone lacks: " + e.getMessage());
      }
      Binaries.run(List.of("tar", "-xf", archive, "-C", sources.toString()));
      build(sources);
      Files.move(sources.resolve("installer/target/scd.jar"), jar, StandardCopyOption.ATOMIC_MOVE);
    }
    return new Jar(jar);
  }

  private static void build(Path sources) throws IOException {
    List<String> maven =
        new ArrayList<>(
            List.of(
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
  }
}
