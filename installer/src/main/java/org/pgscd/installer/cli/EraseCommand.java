package org.pgscd.installer.cli;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description = "Blank one key's values for good, in every version. This cannot be undone.",
    footer = {
      "  scd erase dim_customer '{\"customer_id\": 7}'",
      "  scd erase dim_customer '{\"customer_id\": 7}' --columns name,email \\",
      "      --replacement '{\"name\": \"erased\"}'"
    })
final class EraseCommand extends DatabaseCommand {
  @Parameters(index = "0", paramLabel = "DIMENSION", description = "One that this role owns.")
  private String dimension = "";

  @Parameters(index = "1", paramLabel = "KEY", description = "A JSON object of the key's columns.")
  private String key = "";

  @Option(
      names = "--columns",
      paramLabel = "COLUMN",
      split = ",",
      description = "Default: all that are carried, but the key.")
  private String @Nullable [] columns;

  @Option(
      names = "--replacement",
      paramLabel = "JSON",
      description = "Values for columns that are not to become NULL.")
  private @Nullable String replacement;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    requireKey(jdbc, key);
    requireCast(
        jdbc,
        replacement,
        "jsonb",
        "--replacement is not JSON",
        "Write it as '{\"name\": \"erased\"}'.");
    Installation.requireCurrent(jdbc);
    String label = label(jdbc, dimension);
    Object written =
        requireNonNull(
            watched(
                    jdbc,
                    "Erasing in " + label,
                    "SELECT scd.erase(?, ?::text::jsonb, ?::text[], ?::text::jsonb) AS written",
                    dimension,
                    key,
                    columns,
                    replacement)
                .get(0)
                .get("written"));
    return new Outcome(
        true,
        "Rows of %s written: %s\n".formatted(label, written)
            + (written.equals(0L)
                ? "It has no row of that key, or the values were blank already."
                : "The values are still in the source, in dead rows until a vacuum, in WAL and in backups."),
        Map.of("dimension", label, "written", written));
  }
}
