package org.pgscd.installer.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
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
import org.pgscd.extension.Failure;

/**
 * Finds a changelog and the files that it names. As in Liquibase, a changelog's name is its path
 * from the working directory. One that lies outside has its file name.
 */
final class ChangelogFiles extends CompositeResourceAccessor {
  private final Path working = Path.of("").toAbsolutePath();
  private final Path file;
  private final Path beside;

  ChangelogFiles(Path changelog) throws IOException {
    file = changelog.toAbsolutePath().normalize();
    beside = requireNonNull(file.getParent());
    addResourceAccessor(new DirectoryResourceAccessor(working));
    addResourceAccessor(new DirectoryResourceAccessor(beside));
  }

  String name() {
    return (file.startsWith(working) ? working : beside)
        .relativize(file)
        .toString()
        .replace(File.separatorChar, '/');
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
  public Resource get(String path) throws IOException {
    return home(path).get(path);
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

  private ResourceAccessor home(String given) throws IOException {
    Path path = Path.of(given.replaceFirst("^(classpath\\*?:)?/*", ""));
    if (Files.exists(beside.resolve(path))) {
      // Liquibase would take the one, and our earlier releases took the other.
      if (beside.startsWith(working)
          && Files.exists(working.resolve(path))
          && !Files.isSameFile(beside.resolve(path), working.resolve(path))) {
        throw Failure.refused(
            path + " is both beside the changelog and in the working directory",
            "For the first, write %s. For the second, rename one of them. Nothing was run."
                .formatted(working.relativize(beside.resolve(path))));
      }
      return new DirectoryResourceAccessor(beside);
    }
    // A path from the project's root, such as db/changes, shows where that root is.
    for (Path above = beside; above.getParent() != null; above = above.getParent()) {
      if (path.startsWith(above.getFileName())
          && !beside.startsWith(working.resolve(above.getFileName()))
          && Files.exists(above.resolveSibling(path))) {
        return new DirectoryResourceAccessor(above.getParent());
      }
    }
    return new DirectoryResourceAccessor(working);
  }
}
