package org.pgscd.installer.change;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.Liquibase;
import liquibase.change.AbstractSQLChange;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.visitor.DefaultChangeExecListener;
import liquibase.exception.LiquibaseException;
import liquibase.resource.ResourceAccessor;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.connection.Database;

/** Runs a user's changelog, then makes its dimensions follow their sources. */
public final class Applier {
  private final Jdbc jdbc;
  private final Declarations declarations;

  /** The changesets that ran, and the dimensions that were brought up to date. */
  public record Applied(List<String> changeSets, List<String> dimensions) {}

  public Applier(Jdbc jdbc, Consumer<ServerMessage> notices) {
    this.jdbc = jdbc;
    declarations = new Declarations(jdbc, notices);
  }

  /**
   * Applies a changelog. It is known by its file name, so it may be run from any folder.
   *
   * @param trackingSchema where Liquibase keeps its tables, if not in the current schema
   */
  public Applied apply(
      Database target, Path changelog, @Nullable String trackingSchema, @Nullable String contexts)
      throws SQLException, IOException {
    Installation.require(jdbc);
    Path file = changelog.toAbsolutePath().normalize();
    ResourceAccessor resources = new ChangelogFiles(requireNonNull(file.getParent()));
    System.setProperty("liquibase.hostDescription", TrackingTables.LOCK_MARK);
    Map<String, Object> settings = Map.of(ScdDimensionChange.NOTICES, declarations.notices());
    try (Connection holder = jdbc.isPooled() ? target.connect() : null) {
      keepOthersOut(holder);
      return Liquibases.run(
          settings,
          () -> {
            liquibase.database.Database database =
                Liquibases.database(new DeclaringConnection(declarations));
            if (trackingSchema != null) {
              database.setLiquibaseSchemaName(trackingSchema);
            }
            TrackingTables tracking = new TrackingTables(jdbc, database);
            tracking.releaseStaleLock();
            tracking.allowReplication();
            database.commit();
            Liquibase runner = Liquibases.open(file.getFileName().toString(), resources, database);
            List<String> ran = update(runner, new Contexts(contexts), changelog);
            tracking.allowReplication();
            database.commit();
            return new Applied(
                ran, refresh(dimensionsOf(runner.getDatabaseChangeLog().getChangeSets())));
          });
    }
  }

  /**
   * Holds a lock that ends with this process. Behind a pooler only a transaction does, so there a
   * second connection keeps one open, with no snapshot.
   */
  private void keepOthersOut(@Nullable Connection holder) throws SQLException {
    if (holder == null) {
      jdbc.execute("SELECT pg_advisory_lock(hashtext('pgscd apply'))");
      return;
    }
    holder.setAutoCommit(false);
    new Jdbc(holder)
        .execute(
            """
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
            SELECT pg_advisory_xact_lock(hashtext('pgscd apply'));
            SET LOCAL idle_in_transaction_session_timeout = 0
            """);
  }

  private List<String> update(Liquibase liquibase, Contexts contexts, Path changelog) {
    DefaultChangeExecListener listener = new DefaultChangeExecListener();
    liquibase.setChangeExecListener(listener);
    try {
      liquibase.getDatabaseChangeLog().getChangeSets().forEach(Applier::requireAuthor);
      liquibase.update(contexts, new LabelExpression());
    } catch (StackOverflowError e) {
      throw Failure.refused(
          "changelog " + changelog + " includes itself, or a changelog that does",
          "Take out the include that leads back. Nothing was run.");
    } catch (LiquibaseException e) {
      String where =
          listener.getFailedChangeSets().stream()
              .map(failed -> "changeset " + failed.getId() + " of " + failed.getFilePath())
              .findFirst()
              .orElse("changelog " + changelog);
      ServerMessage cause = ServerMessage.of(e);
      throw new Failure(
          Failure.Kind.REFUSED,
          where
              + " failed: "
              + cause.message()
              + (cause.detail() == null ? "" : "\nDETAIL: " + cause.detail()),
          requireNonNullElse(
              cause.hint(), "Correct it and apply again. The changesets that ran before it stay."),
          e);
    }
    return listener.getDeployedChangeSets().stream().map(ChangeSet::getId).toList();
  }

  /** Liquibase would run such a changeset, and only then fail to record it. */
  private static void requireAuthor(ChangeSet changeSet) {
    if (changeSet.getAuthor() == null) {
      throw Failure.refused(
          "changeset " + changeSet.getId() + " of " + changeSet.getFilePath() + " has no author",
          "Give it one, and apply again. Nothing was run.");
    }
  }

  /** Those that an scdDimension names, or whose name stands in quotes in a changeset's SQL. */
  private List<String> dimensionsOf(List<ChangeSet> changeSets) throws SQLException {
    Pattern call =
        Pattern.compile(
            "scd\\.define\\(\\s*(?:dimension\\s*=>\\s*)?'((?:[^']|'')*)'",
            Pattern.CASE_INSENSITIVE);
    String[] names =
        changeSets.stream()
            .flatMap(changeSet -> changeSet.getChanges().stream())
            .flatMap(
                change ->
                    change instanceof ScdDimensionChange declared
                        ? Stream.of(declared.dimension())
                        : change instanceof AbstractSQLChange sql && sql.getSql() != null
                            ? call.matcher(sql.getSql())
                                .results()
                                .map(found -> found.group(1).replace("''", "'"))
                            : Stream.empty())
            .toArray(String[]::new);
    return owned(names);
  }

  private List<String> owned(String[] names) throws SQLException {
    return jdbc.texts(
        """
        SELECT DISTINCT dimension
        FROM unnest(?::text[]) given, scd._resolve('dimension', given, current_schemas(true)) wanted
        JOIN scd._registry r USING (schema_name, table_name)
        WHERE declared AND scd._owns(schema_name, table_name, declared_by)
        ORDER BY 1
        """,
        (Object) names);
  }

  /** Makes every dimension that the current role owns follow its source. */
  public Applied refreshOwn() throws SQLException {
    Installation.require(jdbc);
    jdbc.connection().setAutoCommit(false);
    return new Applied(
        List.of(),
        refresh(owned(jdbc.texts("SELECT unnest(scd._own_dimensions())").toArray(String[]::new))));
  }

  private List<String> refresh(List<String> labels) throws SQLException {
    for (String label : labels) {
      declarations.refresh(label);
      jdbc.connection().commit();
    }
    return labels;
  }
}
