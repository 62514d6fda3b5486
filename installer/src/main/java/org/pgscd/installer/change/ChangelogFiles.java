package org.pgscd.installer.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import liquibase.resource.CompositeResourceAccessor;
import liquibase.resource.DirectoryResourceAccessor;
import liquibase.resource.Resource;
import liquibase.resource.ResourceAccessor;

/**
 * Finds what a changelog names beside it, and only if that folder has no such path in the working
 * directory. Liquibase would take both.
 */
final class ChangelogFiles extends CompositeResourceAccessor {
  private final Path folder;
  private final ResourceAccessor beside;
  private final ResourceAccessor working;

  ChangelogFiles(Path folder) throws IOException {
    this.folder = folder;
    beside = new DirectoryResourceAccessor(folder);
    working = new DirectoryResourceAccessor(Path.of("").toAbsolutePath());
    addResourceAccessor(beside).addResourceAccessor(working);
  }

  @Override
  public List<Resource> search(String path, SearchOptions options) throws IOException {
    return home(path).search(path, options);
  }

  @Override
  public List<Resource> search(String path, boolean recursive) throws IOException {
    return home(path).search(path, recursive);
  }

  @Override
  public List<Resource> getAll(String path) throws IOException {
    return home(path).getAll(path);
  }

  /**
   * Text that was pasted from a web page has them. They look right, and parsers blame another line.
   */
  static Optional<String> hintAtNoBreakSpace(Path changelog) {
    try {
      List<String> lines = new String(Files.readAllBytes(changelog), UTF_8).lines().toList();
      return IntStream.range(0, lines.size())
          .filter(line -> lines.get(line).contains("\u00A0"))
          .mapToObj(
              line ->
                  "Line "
                      + (line + 1)
                      + " has a no-break space (U+00A0). Replace it with a plain space.")
          .findFirst();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ResourceAccessor home(String path) {
    return Files.exists(folder.resolve(path.replaceFirst("^(classpath\\*?:)?/*", "")))
        ? beside
        : working;
  }
}
