package org.pgscd.installer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Installation;
import org.pgscd.installer.connection.Database;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The scd command. */
@CommandLine.Command(
    name = "scd",
    description = "Slowly changing dimensions inside PostgreSQL.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Scd.Version.class,
    footerHeading = "%nExamples:%n",
    footer = {
      "  scd install --url postgresql://postgres@localhost/warehouse",
      "  scd apply dimensions.yaml",
      "  scd refresh",
      "  source <(scd completion)",
      "",
      "Exit codes: 0 done, 1 refused or a check failed, 2 usage, 3 could not connect."
    })
public final class Scd {
  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      description =
          "A libpq URI or a JDBC URL. Without it: the PG* variables, .pgpass and pg_service.conf, as for psql.")
  private @Nullable String url;

  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON, for programs.")
  private boolean json;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Show Liquibase's log, and stack traces.")
  private boolean verbose;

  private final PrintWriter out;
  private final PrintWriter err;

  private Scd(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  public static void main(String[] arguments) {
    System.exit(
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  /** Runs a command line, and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    Scd scd = new Scd(out, err);
    CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
    completion
        .getCommandSpec()
        .name("completion")
        .usageMessage()
        .description("Print a completion script for bash or zsh.")
        .footer("  source <(scd completion)");
    CommandLine line = new CommandLine(scd);
    Commands.ALL.forEach(each -> line.addSubcommand(each.name(), each.spec(scd)));
    return line.addSubcommand("completion", completion)
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (failure, given) ->
                scd.output()
                    .print(
                        Failure.usage(
                            String.valueOf(failure.getMessage()),
                            "See \""
                                + failure.getCommandLine().getCommandSpec().qualifiedName()
                                + " --help\".")))
        .setExecutionExceptionHandler((failure, command, parsed) -> scd.output().print(failure))
        .execute(arguments);
  }

  Output output() {
    return new Output(out, err, json, verbose);
  }

  Database database() {
    Logger.getLogger("").setLevel(verbose ? Level.INFO : Level.OFF);
    // The driver's log quotes a URL that it cannot read.
    Logger.getLogger("")
        .getHandlers()[0]
        .setFilter(entry -> !entry.getLoggerName().startsWith("org.postgresql"));
    return new Database(url, System.getenv());
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"scd " + Installation.ownVersion()};
    }
  }
}
