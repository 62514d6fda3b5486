package org.pgscd.testbed;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.pgscd.installer.cli.Scd;

/** One run of the scd command, in this process. */
public record Cli(int exitCode, String out, String err) {

  public static Cli run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode = Scd.run(new PrintWriter(out), new PrintWriter(err), arguments);
    return new Cli(exitCode, out.toString(), err.toString());
  }

  public static Cli at(String url, String... arguments) {
    return run(Stream.concat(Stream.of(arguments), Stream.of("--url", url)).toArray(String[]::new));
  }

  /** The output, if it succeeded. */
  public String orThrow() {
    if (exitCode != 0) {
      throw new IllegalStateException(out + err);
    }
    return out;
  }
}
