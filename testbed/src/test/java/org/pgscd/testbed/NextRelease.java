package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import javax.tools.ToolProvider;

/** Builds a really different release: another version, other engine code, and a migration. */
final class NextRelease {
  static final String MARK = "Clean up, as the next release does.";

  private NextRelease() {}

  static Jar build(Path folder) throws IOException {
    Jar jar = Jar.copyTo(folder);
    String name = "org/pgscd/engine/plan/MergePlan";
    Path source =
        Files.writeString(
            folder.resolve("MergePlan.java"),
            Files.readString(Testbed.file("pljava-module/src/main/java/" + name + ".java"))
                .replace("Clean up.", MARK));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "--release",
                    "17",
                    "-cp",
                    System.getProperty("java.class.path"),
                    "-d",
                    folder.toString(),
                    source.toString()))
        .isZero();
    try (FileSystem archive = FileSystems.newFileSystem(jar.file())) {
      Files.copy(
          folder.resolve(name + ".class"),
          archive.getPath(name + ".class"),
          StandardCopyOption.REPLACE_EXISTING);
      Files.writeString(archive.getPath("org/pgscd/version"), "99.0.0");
      // The migration waits for advisory lock 2, so that a test can hold an upgrade halfway.
      Files.writeString(
          archive.getPath("org/pgscd/changelogs/tables.yaml"),
          """
            - changeSet:
                id: next-release-1
                author: test
                changes:
                  - sql: ALTER TABLE scd.run ADD COLUMN remark text
            - changeSet:
                id: next-release-2
                author: test
                changes:
                  - sql: SELECT pg_advisory_xact_lock_shared(2)
          """,
          StandardOpenOption.APPEND);
    }
    return jar;
  }
}
