package org.pgscd.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.pgscd.testbed.server.Binaries;
import org.pgscd.testbed.server.LocalServer;

/**
 * Runs PostgreSQL's own client programs. A test that calls them is skipped where there are none.
 */
public final class Dumps {
  private Dumps() {}

  public static String run(String program, String... arguments) throws IOException {
    Binaries binaries = Warehouse.local(Warehouse.server()).binaries();
    return Binaries.run(
        Stream.concat(Stream.of(binaries.program(program)), Stream.of(arguments)).toList());
  }

  /** The schema scd: its outline and, where there is a pg_dump, every definition. */
  public static List<String> schema(String url) throws IOException, SQLException {
    try (Client client = new Client(url)) {
      List<String> lines =
          new ArrayList<>(
              client.run(Files.readString(Testbed.file("testbed/src/test/schema/dump.sql"))));
      if (Warehouse.server() instanceof LocalServer) {
        String dump =
            run("pg_dump", "--schema-only", "--schema=scd", "--no-owner", "--no-privileges", url);
        // Its order also depends on what else the database has.
        Stream.of(
                dump.replaceAll("\\\\(un)?restrict .*|SET default_table.*|--.*dump complete", "")
                    .split("-- Name: ", -1))
            .map(object -> object.replaceAll("(?m)^(--)?\\n", ""))
            .sorted()
            .forEach(lines::add);
      }
      return lines;
    }
  }
}
