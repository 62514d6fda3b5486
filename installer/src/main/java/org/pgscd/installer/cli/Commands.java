package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;

/** The commands, in the order of the help. */
final class Commands {
  private Commands() {}

  static final List<Command> ALL =
      List.of(
          new Command(
              "demo",
              "Tell an example's story on a throwaway server (in a checkout).\n./scd demo --keep",
              Commands::demo,
              Argument.EXAMPLE,
              Argument.KEEP),
          new Command(
              "install",
              """
              Install pgscd in a database, or move it to the other host.
              scd install --url postgresql://postgres@localhost/warehouse
              scd install --host portable --dry-run
              """,
              Deploying::install,
              Argument.HOST,
              Argument.DRY_RUN),
          new Command(
              "upgrade",
              "Bring a database to this installer's release.\nscd upgrade --dry-run",
              Deploying::upgrade,
              Argument.DRY_RUN),
          new Command(
              "apply",
              """
              Run a Liquibase changelog, and make its dimensions follow their sources.
              scd apply dimensions.yaml --dry-run
              scd apply
              """,
              Applying::run,
              Argument.CHANGELOG,
              Argument.TRACKING_SCHEMA,
              Argument.CONTEXTS,
              Argument.DRY_RUN),
          new Command(
              "exec",
              "Run a command, carry out this role's declarations as they are filed, and exit as the command does.\nscd exec -- dbt build",
              Executing::run,
              Argument.COMMAND),
          new Command(
              "preview",
              "Show what a merge would change, and change nothing.\nscd preview dim_customer --force --json",
              Listing::run,
              Argument.DIMENSION,
              Argument.AS_OF,
              Argument.FORCE,
              Argument.KEY_LIMIT),
          new Command(
              "merge",
              """
              Merge dimensions, each in its own transaction. Failures are logged in scd.run.
              scd merge --jobs 4
              scd merge dim_customer --as-of 2024-01-31 --dry-run
              """,
              call -> new Merging(call).run(),
              Argument.DIMENSIONS,
              Argument.AS_OF,
              Argument.DRY_RUN,
              Argument.FORCE,
              Argument.JOBS),
          new Command(
              "refresh",
              """
              Merge dimensions in the order that their sources need, then key the linked facts. Without names it takes those that this role owns.
              scd refresh
              scd refresh dim_customer fact_sale
              """,
              Commands::refresh,
              Argument.NAMES),
          new Command(
              "status",
              "Show the release, the host, and how each dimension and fact table last fared.\nscd status --check --max-age 26h",
              Commands::status,
              Argument.NAMES,
              Argument.CHECK,
              Argument.MAX_AGE),
          new Command(
              "runs",
              "List the latest runs, with the numbers that changes and undo take.\nscd runs dim_customer --limit 50",
              Queries.RUNS,
              Argument.SEEN_DIMENSIONS,
              Argument.RUN_LIMIT),
          new Command(
              "changes",
              "Show what a past run changed.\nscd changes dim_customer 42 --json",
              Listing::run,
              Argument.DIMENSION,
              Argument.RUN,
              Argument.KEY_LIMIT),
          new Command(
              "why",
              "Show what was observed of one key, by which run, and what has become of it.\nscd why dim_customer '{\"customer_id\": 7}'",
              Queries.WHY,
              Argument.DIMENSION,
              Argument.KEY),
          new Command(
              "undo",
              "Take back one run, or the merges of a range, and keep what later runs brought.\nscd undo dim_customer 42 --through 45 --remove",
              Queries.UNDO,
              Argument.DIMENSION,
              Argument.RUN,
              Argument.REMOVE,
              Argument.THROUGH),
          new Command(
              "erase",
              """
              Blank one key's values for good, in every version. This cannot be undone.
              scd erase dim_customer '{"customer_id": 7}' --columns name,email \\
                  --replacement '{"name": "erased"}'
              """,
              Queries.ERASE,
              Argument.DIMENSION,
              Argument.KEY,
              Argument.COLUMNS,
              Argument.REPLACEMENT),
          new Command(
              "validate",
              "Look for damage in the history of dimensions. Exits with 1 if there is any.\nscd validate dim_customer",
              Queries.VALIDATE,
              Argument.DIMENSIONS),
          new Command(
              "explain",
              "Print the SQL that a merge runs.\nscd explain dim_customer | less",
              Queries.EXPLAIN,
              Argument.DIMENSIONS),
          new Command(
              "doctor",
              "Check each prerequisite, and give the fix for each that is missing.\nscd doctor --url postgresql://localhost/warehouse",
              Deploying::doctor),
          new Command(
              "uninstall",
              "Remove pgscd from a database. Dimension tables stay.\nscd uninstall --force",
              Deploying::uninstall,
              Argument.EVEN_DECLARED));

  /** The launcher runs the demo, since the jar has no server to start. */
  private static Outcome demo(Call call) {
    throw Failure.usage(
        "this jar holds no server for the demo", "Run \"./scd demo\" in a checkout of pgscd.");
  }

  private static Outcome status(Call call) throws SQLException {
    if (call.text(Argument.MAX_AGE) != null && !call.has(Argument.CHECK)) {
      throw Failure.usage("--max-age has no effect without --check", "Add --check.");
    }
    return Queries.STATUS.run(call);
  }

  /** A refresh commits as it goes, so its steps are read afterwards, also if one has failed. */
  private static Outcome refresh(Call call) throws SQLException {
    Jdbc jdbc = call.installed();
    String started = jdbc.text("SELECT clock_timestamp()").orElseThrow();
    SQLException failure = null;
    try {
      call.watched(
          "Refreshing",
          "CALL scd._refresh(nullif(?::text[], '{}'), ?::text::timestamptz)",
          call.names(Argument.NAMES),
          started);
    } catch (SQLException e) {
      failure = e;
    }
    List<Map<String, @Nullable Object>> steps =
        jdbc.connection().isClosed()
            ? List.of()
            : jdbc.rows(
                """
                SELECT name, kind, status, written, round(extract(epoch FROM elapsed), 3) AS seconds, error
                FROM scd.refresh_step WHERE refresh_at = ?::text::timestamptz AND run_by = current_user ORDER BY step
                """,
                started);
    if (failure != null && steps.isEmpty()) {
      throw failure;
    } else if (failure != null) {
      call.output().tell(ServerMessage.of(failure).format("ERROR"));
    }
    Failure.refuseIf(
        steps.isEmpty(),
        "this role owns no dimension and no linked fact table",
        "Declare one with \"scd apply\", or name one that \"scd status\" lists.");
    return new Outcome(failure == null, TextTable.of(steps, "error"), Map.of("steps", steps));
  }
}
