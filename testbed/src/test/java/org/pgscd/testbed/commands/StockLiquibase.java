package org.pgscd.testbed.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.Warehouse;

/** Liquibase's own command line, in a process of its own, as a team's pipeline runs it. */
record StockLiquibase(Warehouse warehouse, Path folder, String classPath) {
  private static final String LIBRARIES =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
          .filter(
              entry ->
                  entry.matches(
                      ".*/(liquibase-core|postgresql|picocli|snakeyaml|opencsv|commons-[a-z0-9]+|jaxb-api)-[^/]*jar"))
          .collect(Collectors.joining(File.pathSeparator));

  static StockLiquibase withExtension(Warehouse warehouse, Path folder) {
    return new StockLiquibase(
        warehouse,
        folder,
        Testbed.file("installer/target/scd-liquibase.jar") + File.pathSeparator + LIBRARIES);
  }

  static StockLiquibase alone(Warehouse warehouse, Path folder) {
    return new StockLiquibase(warehouse, folder, LIBRARIES);
  }

  /** Both streams come as one, since Liquibase writes its errors to either. */
  Cli run(String changelog, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dfile.encoding=UTF-8",
                "-cp",
                classPath,
                "liquibase.integration.commandline.LiquibaseCommandLine",
                "--analytics-enabled=false",
                "--changelog-file=" + changelog,
                "--url=jdbc:" + warehouse.url().replace("postgres@", ""),
                "--username=postgres"));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Cli(process.onExit().join().exitValue(), output, "");
  }
}
