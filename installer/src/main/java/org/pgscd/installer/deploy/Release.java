package org.pgscd.installer.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.pgscd.engine.Loading;
import org.pgscd.engine.pljava.Functions;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.SqlWords;

/**
 * What this installer deploys: its own engine classes, and a name for them and its SQL together.
 */
final class Release {
  private static final String SQL = "org/pgscd/sql";

  private final String build;
  private final SortedMap<String, byte[]> classes;
  private final SortedMap<String, byte[]> sql;

  Release() throws IOException {
    classes = filesBeside(Functions.class, "org/pgscd/engine");
    sql = filesBeside(Release.class, SQL);
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      classes.values().forEach(digest::update);
      sql.values().forEach(digest::update);
      filesBeside(Release.class, "org/pgscd/changelogs").values().forEach(digest::update);
      digest.update(Installation.ownVersion().getBytes(UTF_8));
      build = HexFormat.of().formatHex(digest.digest(), 0, 8);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  String build() {
    return build;
  }

  /** One file under sql/. */
  String sql(String path) {
    return new String(requireNonNull(sql.get(SQL + "/" + path)), UTF_8);
  }

  /** The qualified names of the views and routines that the changelog registers on a host. */
  List<String> viewsAndRoutines(Host host) {
    Pattern folders = Pattern.compile(SQL + "/(views|internal|api|hosts/" + host + ")/.*\\.sql");
    return sql.entrySet().stream()
        .filter(file -> folders.matcher(file.getKey()).matches())
        .map(file -> SqlWords.of(new String(file.getValue(), UTF_8)))
        .flatMap(Release::created)
        .toList();
  }

  private static Stream<String> created(SqlWords sql) {
    return IntStream.range(0, sql.words().size())
        .filter(
            i ->
                sql.at(i - 1).equals("replace")
                    && List.of("function", "procedure", "view").contains(sql.at(i)))
        .mapToObj(i -> sql.at(i + 1) + "." + sql.at(i + 3));
  }

  static String jarName(String build) {
    return "pgscd_" + build;
  }

  int jarEntries() {
    return classes.size() + 1;
  }

  /** The jar for PL/Java, which lists its own build and classes. */
  byte[] jar() {
    SortedMap<String, byte[]> entries = new TreeMap<>(classes);
    Stream<String> names =
        classes.keySet().stream()
            .filter(file -> !file.contains("package-info"))
            .map(file -> file.replace(".class", "").replace('/', '.'));
    entries.put(
        Loading.CONTENTS,
        Stream.concat(Stream.of(build), names).collect(Collectors.joining("\n")).getBytes(UTF_8));
    ByteArrayOutputStream jar = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(jar)) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return jar.toByteArray();
  }

  private static SortedMap<String, byte[]> filesBeside(Class<?> type, String folder)
      throws IOException {
    Path home =
        Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
    try (FileSystem archive = Files.isDirectory(home) ? null : FileSystems.newFileSystem(home)) {
      Path root = archive == null ? home : archive.getPath("/");
      SortedMap<String, byte[]> files = new TreeMap<>();
      try (Stream<Path> found = Files.walk(root.resolve(folder))) {
        for (Path file : found.filter(Files::isRegularFile).toList()) {
          files.put(
              root.relativize(file).toString().replace(File.separatorChar, '/'),
              Files.readAllBytes(file));
        }
      }
      return files;
    }
  }
}
