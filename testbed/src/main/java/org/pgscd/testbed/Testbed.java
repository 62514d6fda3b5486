package org.pgscd.testbed;

import java.nio.file.Path;
import org.pgscd.testbed.bench.Benchmark;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The commands of {@code ./scd} that need a checkout. */
@Command(
    name = "scd",
    subcommands = {Demo.class, Benchmark.class},
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT)
public final class Testbed {
  private Testbed() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Testbed())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  /** A file of the checkout. */
  public static Path file(String path) {
    return Path.of(System.getProperty("scd.home", ".")).resolve(path).toAbsolutePath().normalize();
  }
}
