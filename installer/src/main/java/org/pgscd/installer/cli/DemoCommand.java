package org.pgscd.installer.cli;

import java.util.concurrent.Callable;
import org.pgscd.extension.Failure;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stands in the help for the demo, which the launcher runs: the jar has no server to start. */
@Command(
    name = "demo",
    description = "Tell an example's story on a throwaway server (in a checkout).",
    footer = "  ./scd demo --keep")
final class DemoCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "EXAMPLE",
      description = "A folder of changelogs/examples. Default: star.")
  String example = "star";

  @Option(names = "--keep", description = "Print a psql line, and wait.")
  boolean keep;

  @Override
  public Integer call() {
    throw Failure.usage(
        "this jar holds no server for the demo",
        "Run \"./scd demo"
            + (example.equals("star") ? "" : " " + example)
            + (keep ? " --keep" : "")
            + "\" in a checkout of pgscd.");
  }
}
