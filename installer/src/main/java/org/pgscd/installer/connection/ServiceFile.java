package org.pgscd.installer.connection;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pgscd.extension.Failure;

/** Reads pg_service.conf. The driver's own reader refuses libpq's names for most options. */
final class ServiceFile {
  private ServiceFile() {}

  static Map<String, String> options(String service, Map<String, String> environment) {
    String header = "[" + service + "]";
    String system = environment.get("PGSYSCONFDIR");
    List<String> lines =
        Stream.concat(
                Stream.of(
                    environment.getOrDefault(
                        "PGSERVICEFILE", Database.home(environment) + "/.pg_service.conf")),
                Stream.ofNullable(system).map(folder -> folder + "/pg_service.conf"))
            .map(Path::of)
            .filter(Files::exists)
            .map(ServiceFile::lines)
            .filter(file -> file.contains(header))
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.usage(
                        "service \"" + service + "\" is not defined",
                        "Look in ~/.pg_service.conf, or in the file that PGSERVICEFILE names."));
    Map<String, String> options = new HashMap<>();
    for (String line : lines.subList(lines.indexOf(header) + 1, lines.size())) {
      if (line.startsWith("[")) {
        break;
      }
      String[] pair = line.split("=", 2);
      if (pair.length < 2) {
        throw Failure.usage(
            "service \"" + service + "\" has a line that is not an option",
            "Write each as keyword=value.");
      }
      options.putIfAbsent(pair[0], pair[1]);
    }
    return options;
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file).stream()
          .map(String::strip)
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
