package org.pgscd.installer.change;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

  private ResourceAccessor home(String path) {
    return Files.exists(folder.resolve(path.replaceFirst("^(classpath\\*?:)?/*", "")))
        ? beside
        : working;
  }
}
