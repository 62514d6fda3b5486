package org.pgscd.testbed;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.extension.Host;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.cli.TextTable;
import org.pgscd.testbed.server.Server;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "demo", description = "Tell an example's story on a throwaway server.")
final class Demo implements Callable<Integer> {
  private static final Pattern MERGE = Pattern.compile("SELECT (scd[12]_merge\\('(\\w+)'.*\\));");
  private static final Pattern CHANGES =
      Pattern.compile("scd\\.changes\\('(\\w+)', (\\(.*\\))\\);");

  @Parameters(
      arity = "0..1",
      paramLabel = "EXAMPLE",
      description = "One of ${COMPLETION-CANDIDATES}. Default: star.")
  private Example example = Example.STAR;

  @Option(names = "--keep", description = "Print a psql line, and wait.")
  private boolean keep;

  @Option(
      names = "--host",
      paramLabel = "pljava|portable",
      description = "Default: PL/Java where the server has it.")
  private @Nullable Host host;

  @Override
  public Integer call() throws Exception {
    try (Server server = Server.start(Map.of("fsync", "off"))) {
      String url = server.url("postgres", "postgres");
      Host chosen = hostOn(server);
      Cli.at(url, "install", "--host", chosen.toString()).orThrow();
      Cli.at(url, "apply", example.changelog().toString()).orThrow();
      System.out.printf(
          "Started %s, installed pgscd on the %s host, and applied %s.%n",
          server, chosen, Testbed.file("").relativize(example.changelog()));
      try (Connection connection = server.connect("postgres")) {
        Jdbc jdbc = new Jdbc(connection);
        jdbc.execute("SET TimeZone = 'UTC'");
        for (String paragraph : example.story()) {
          System.out.println("\n" + paragraph);
          tell(jdbc, paragraph);
          sumUpChanges(url, jdbc, paragraph);
        }
      }
      System.out.println("\n" + Cli.at(url, "validate").orThrow() + "\nThe other examples:");
      for (Example other : EnumSet.complementOf(EnumSet.of(example))) {
        System.out.printf("  ./scd demo %-10s %s%n", Spelling.word(other), other.subject);
      }
      if (keep) {
        System.out.println(
            "\nLook around with:\n  psql " + url + "\nPress Ctrl-C to stop the server.");
        new CountDownLatch(1).await();
      }
    }
    return 0;
  }

  /** Nothing is at stake on a throwaway server, so PL/Java is taken on any Java. */
  private Host hostOn(Server server) throws SQLException {
    if (host != null) {
      return host;
    }
    try (Connection connection = server.connect("postgres")) {
      return new Jdbc(connection)
              .holds("EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pljava')")
          ? Host.PLJAVA
          : Host.PORTABLE;
    }
  }

  private static void tell(Jdbc jdbc, String paragraph) throws SQLException {
    Matcher merge = MERGE.matcher(paragraph);
    if (merge.find()) {
      String key =
          jdbc.text(
                  "SELECT array_to_string(key, ', ') FROM scd.dimension WHERE dimension = ?",
                  merge.group(2))
              .orElseThrow();
      String start =
          jdbc.text(
                  "SELECT ', ' || quote_ident(attname) FROM pg_attribute WHERE attrelid = ?::regclass AND attname ~* 'from$|start'",
                  merge.group(2))
              .orElse("");
      String rows = "SELECT * FROM " + merge.group(2) + " ORDER BY " + key + start;
      show(jdbc, "before", rows);
      show(jdbc, "result", "SELECT * FROM " + merge.group(1));
      show(jdbc, "after", rows);
      return;
    }
    List<Map<String, @Nullable Object>> last = List.of();
    for (String statement : Example.statements(paragraph)) {
      last = jdbc.rows(statement);
    }
    System.out.print(last.isEmpty() ? "" : TextTable.of(last).indent(4));
  }

  /** Where a story lists a run's changes, the command's summary of them follows. */
  private static void sumUpChanges(String url, Jdbc jdbc, String paragraph) throws SQLException {
    Matcher changes = CHANGES.matcher(paragraph);
    if (changes.find()) {
      String run = jdbc.text("SELECT " + changes.group(2)).orElseThrow();
      System.out.println("\n$ scd changes " + changes.group(1) + " " + run);
      System.out.print(Cli.at(url, "changes", changes.group(1), run).orThrow().indent(2));
    }
  }

  private static void show(Jdbc jdbc, String title, String query) throws SQLException {
    String table = TextTable.of(jdbc.rows(query));
    System.out.print(
        "  " + title + ":" + (table.isEmpty() ? " no rows\n" : "\n" + table.indent(4)));
  }
}
