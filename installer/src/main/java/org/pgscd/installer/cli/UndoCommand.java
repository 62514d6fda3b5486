package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "undo",
    description = "Take back one run, or the merges of a range, and keep what later runs brought.",
    footer = {"  scd undo dim_customer 42", "  scd undo dim_customer 42 --through 45 --remove"})
final class UndoCommand extends DatabaseCommand {
  @Parameters(index = "0", paramLabel = "DIMENSION", description = "One that this role owns.")
  private String dimension = "";

  @Parameters(index = "1", paramLabel = "RUN", description = "Its number, from \"scd runs\".")
  private long run;

  @Option(
      names = "--remove",
      description = "Delete the rows that only this run supported, instead of retiring them.")
  private boolean remove;

  @Option(
      names = "--through",
      paramLabel = "RUN",
      description = "Take back every merge up to this one.")
  private @Nullable Long through;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    Installation.requireCurrent(jdbc);
    List<Map<String, @Nullable Object>> result =
        watched(
            jdbc,
            "Undoing run " + run,
            """
            SELECT run_id, dimension, inserted, updated, deleted, round(extract(epoch FROM elapsed), 3) AS seconds
            FROM scd.undo(?, ?, ?, ?::bigint)
            """,
            dimension,
            run,
            remove,
            through);
    return new Outcome(
        true,
        TextTable.of(result)
            + (through == null
                ? "\nRun " + run + " is"
                : "\nThe merges from run " + run + " through " + through + " are")
            + " undone. Repair the source before the next merge. Facts follow at the next refresh or scd.assign_keys.",
        Map.of("undone", run, "run", result.get(result.size() - 1), "runs", result));
  }
}
