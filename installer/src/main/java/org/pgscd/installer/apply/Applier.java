package org.pgscd.installer.apply;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.Liquibase;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.visitor.DefaultChangeExecListener;
import liquibase.exception.ChangeLogParseException;
import liquibase.exception.LiquibaseException;
import liquibase.exception.UnexpectedLiquibaseException;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.Liquibases;
import org.pgscd.extension.Mention;
import org.pgscd.extension.Mentions;
import org.pgscd.extension.ScdDimensionChange;
import org.pgscd.extension.ServerMessage;
import org.pgscd.extension.TrackingTables;
import org.pgscd.installer.connection.Database;

/** Runs a user's changelog, then makes its dimensions follow their sources. */
public final class Applier {
  /** Renaming a column leaves a dimension with no shape until it has followed its source. */
  private static final String RENAMED =
      "SELECT format('%I.%I', schema_name, table_name) FROM scd._registry WHERE declared AND shape IS NULL";

  private final Jdbc jdbc;
  private final Declarations declarations;
  private final boolean dryRun;

  /**
   * What was done, or in a dry run would be.
   *
   * @param dimensions those that were brought up to date
   * @param undeclared those that the changelog declared, and that were undefined outside it
   * @param untried the changesets that a dry run left out, since it could not take them back
   * @param refused the filed declarations that the engine refused
   * @param differences what a dry run found that the dimensions would change by
   */
  public record Applied(
      List<String> changeSets,
      List<String> dimensions,
      List<String> undeclared,
      List<String> untried,
      List<Declarations.Filed> refused,
      List<DeclaredState.Difference> differences) {}

  public Applier(Jdbc jdbc, Consumer<ServerMessage> notices, boolean dryRun) {
    this.jdbc = jdbc;
    this.dryRun = dryRun;
    declarations = new Declarations(jdbc, notices);
  }

  /**
   * Applies a changelog.
   *
   * @param trackingSchema where Liquibase keeps its tables, if not in the current schema
   */
  public Applied apply(
      Database target, Path changelog, @Nullable String trackingSchema, @Nullable String contexts)
      throws SQLException, IOException {
    ChangelogFiles files = new ChangelogFiles(changelog);
    System.setProperty("liquibase.hostDescription", TrackingTables.LOCK_MARK);
    Map<String, Object> settings = Map.of(ScdDimensionChange.NOTICES, declarations.notices());
    try (Connection holder = jdbc.isPooled() ? target.connect() : null) {
      keepOthersOut(holder);
      DeclaredState before = stateToCompare();
      List<String> renamedBefore = jdbc.texts(RENAMED);
      return Liquibases.run(
          settings,
          () -> {
            liquibase.database.Database database =
                Liquibases.database(
                    dryRun ? new Rehearsal(declarations) : new DeclaringConnection(declarations));
            if (trackingSchema != null) {
              database.setLiquibaseSchemaName(trackingSchema);
            }
            TrackingTables tracking = new TrackingTables(jdbc, database);
            tracking.requireRights();
            tracking.releaseStaleLock();
            tracking.allowReplication();
            database.commit();
            Liquibase runner = Liquibases.open(files.name(), files, database);
            Updated updated = update(runner, new Contexts(contexts), changelog);
            tracking.allowReplication();
            database.commit();
            Mentions mentions =
                Mentions.of(jdbc, runner.getDatabaseChangeLog(), database.getRanChangeSetList());
            jdbc.execute(Mentions.noting(mentions.changelog(), mentions.all()));
            database.commit();
            // A name that the SQL computes is mentioned nowhere.
            Stream<String> renamed =
                jdbc.texts(RENAMED).stream().filter(name -> !renamedBefore.contains(name));
            List<String> refreshed =
                refresh(
                    owned(
                        Stream.concat(mentions.all().stream().map(Mention::dimension), renamed)
                            .toList()));
            return new Applied(
                updated.changeSets(),
                refreshed,
                mentions.undeclared(declarations.notices()),
                updated.untried(),
                List.of(),
                differencesSince(before));
          });
    } finally {
      endDryRun();
    }
  }

  private @Nullable DeclaredState stateToCompare() throws SQLException {
    return dryRun ? DeclaredState.read(jdbc) : null;
  }

  private List<DeclaredState.Difference> differencesSince(@Nullable DeclaredState before)
      throws SQLException {
    return before == null ? List.of() : before.changes(jdbc);
  }

  private void endDryRun() throws SQLException {
    if (dryRun && !jdbc.connection().isClosed() && !jdbc.connection().getAutoCommit()) {
      jdbc.connection().rollback();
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

  private record Updated(List<String> changeSets, List<String> untried) {}

  private Updated update(Liquibase liquibase, Contexts contexts, Path changelog) {
    DefaultChangeExecListener listener = new DefaultChangeExecListener();
    liquibase.setChangeExecListener(listener);
    try {
      liquibase.getDatabaseChangeLog().getChangeSets().forEach(Applier::requireAuthor);
      List<ChangeSet> due = liquibase.listUnrunChangeSets(contexts, new LabelExpression());
      List<ChangeSet> untried =
          due.stream().filter(changeSet -> dryRun && !Rehearsal.canTakeBack(changeSet)).toList();
      untried.forEach(changeSet -> changeSet.setIgnore(true));
      liquibase.update(contexts, new LabelExpression());
      List<ChangeSet> ran = listener.getDeployedChangeSets();
      return new Updated(
          ids(
              dryRun
                  ? due.stream()
                      .filter(changeSet -> ran.contains(changeSet) || untried.contains(changeSet))
                      .toList()
                  : ran),
          ids(untried));
    } catch (StackOverflowError e) {
      throw Failure.refused(
          "changelog " + changelog + " includes itself, or a changelog that does",
          "Take out the include that leads back. Nothing was run.");
    } catch (LiquibaseException | UnexpectedLiquibaseException e) {
      String where =
          listener.getFailedChangeSets().stream()
              .map(failed -> "changeset " + failed.getId() + " of " + failed.getFilePath())
              .findFirst()
              .orElse("changelog " + changelog);
      ServerMessage cause = ServerMessage.of(e);
      Optional<String> typingHint =
          e instanceof ChangeLogParseException
              ? ChangelogFiles.hintAtNoBreakSpace(changelog)
              : Optional.empty();
      throw new Failure(
          Failure.Kind.REFUSED,
          where
              + " failed: "
              + cause.message()
              + (cause.detail() == null ? "" : "\nDETAIL: " + cause.detail()),
          requireNonNullElse(
              typingHint.orElse(cause.hint()),
              dryRun
                  ? "This dry run changed nothing. It leaves out changesets that a rollback cannot take back, which this one may need."
                  : "Correct it and apply again. The changesets that ran before it stay."),
          e);
    }
  }

  private static List<String> ids(List<ChangeSet> changeSets) {
    return changeSets.stream().map(ChangeSet::getId).toList();
  }

  /** Liquibase would run such a changeset, and only then fail to record it. */
  private static void requireAuthor(ChangeSet changeSet) {
    Failure.refuseIf(
        changeSet.getAuthor() == null,
        "changeset " + changeSet.getId() + " of " + changeSet.getFilePath() + " has no author",
        "Give it one, and apply again. Nothing was run.");
  }

  private List<String> owned(List<String> names) throws SQLException {
    return jdbc.texts(
        """
        SELECT DISTINCT dimension
        FROM unnest(?::text[]) given, scd._resolve('dimension', given, current_schemas(true)) wanted
        JOIN scd._registry r USING (schema_name, table_name)
        WHERE declared AND scd._owns(schema_name, table_name, declared_by)
        ORDER BY 1
        """,
        (Object) names.toArray(String[]::new));
  }

  /** Carries out the role's filed declarations, and makes its dimensions follow their sources. */
  public Applied refreshOwn() throws SQLException {
    DeclaredState before = stateToCompare();
    jdbc.connection().setAutoCommit(false);
    try {
      List<Declarations.Filed> refused = new ArrayList<>();
      for (Optional<Declarations.Filed> filed = declarations.carryOutFiled();
          filed.isPresent();
          filed = declarations.carryOutFiled()) {
        filed.filter(each -> each.error() != null).ifPresent(refused::add);
        if (!dryRun) {
          jdbc.connection().commit();
        }
      }
      List<String> labels =
          new ArrayList<>(
              jdbc.texts(
                  "SELECT dimension FROM scd.dimension WHERE owner = current_user ORDER BY 1"));
      // Following its source would most likely fail as its declaration did.
      refused.forEach(filed -> labels.remove(filed.dimension()));
      return new Applied(
          List.of(), refresh(labels), List.of(), List.of(), refused, differencesSince(before));
    } finally {
      endDryRun();
    }
  }

  private List<String> refresh(List<String> labels) throws SQLException {
    List<String> refreshed = new ArrayList<>();
    for (String label : labels) {
      if (declarations.refresh(label)) {
        refreshed.add(label);
      }
      if (!dryRun) {
        jdbc.connection().commit();
      }
    }
    return refreshed;
  }
}
