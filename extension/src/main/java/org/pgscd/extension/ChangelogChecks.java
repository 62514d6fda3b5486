package org.pgscd.extension;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.RanChangeSet;
import liquibase.changelog.visitor.ValidatingVisitor;
import liquibase.changelog.visitor.ValidatingVisitorGenerator;
import liquibase.database.Database;
import liquibase.exception.UnexpectedLiquibaseException;

/**
 * Joins the validation with which each Liquibase command begins, so that "scd apply" and a team's
 * own Liquibase treat a changelog alike. It leaves a database without pgscd alone.
 */
public final class ChangelogChecks implements ValidatingVisitorGenerator {
  private static final String HAS_PGSCD =
      """
      EXISTS (SELECT FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace s ON s.oid = pronamespace
              WHERE nspname = 'scd' AND proname = '_check_changelog')
      """;

  @Override
  public int getPriority() {
    return PRIORITY_SPECIALIZED;
  }

  @Override
  public ValidatingVisitor generateValidatingVisitor(List<RanChangeSet> ran) {
    return new ValidatingVisitor(ran) {
      @Override
      public void validate(Database database, DatabaseChangeLog changelog) {
        try {
          Optional<Jdbc> jdbc = Liquibases.jdbc(database);
          if (jdbc.isPresent()
              && !database.getDatabaseChangeLogTableName().equals(TrackingTables.PRODUCT_LOG)
              && jdbc.get().holds(HAS_PGSCD)) {
            check(jdbc.get(), database, changelog, ran);
          }
        } catch (SQLException | IOException | Failure e) {
          // Liquibase's command line shows this message, and would lose a hint.
          throw new UnexpectedLiquibaseException(ServerMessage.of(e).format("pgscd"), e);
        }
        super.validate(database, changelog);
      }
    };
  }

  private static void check(
      Jdbc jdbc, Database database, DatabaseChangeLog changelog, List<RanChangeSet> ran)
      throws SQLException, IOException {
    LoggedNames.adopt(changelog, new TrackingTables(jdbc, database).log(), ran);
    List<ChangeSet> due = Liquibases.due(changelog, database);
    Mentions mentions = Mentions.of(jdbc, changelog, ran);
    mentions.refuseUnannouncedRename(due);
    if (mentions.all().stream()
        .anyMatch(
            mention ->
                mention.verb() == Mention.Verb.DEFINE && due.contains(mention.changeSet()))) {
      refuseScriptIfPortable(database);
    }
  }

  static void refuseScriptIfPortable(Database database) throws SQLException {
    Optional<Jdbc> jdbc = Liquibases.jdbc(database);
    if (Liquibases.writesScript(database)
        && jdbc.isPresent()
        && Installation.find(jdbc.get())
            .filter(found -> found.host() == Host.PORTABLE)
            .isPresent()) {
      throw new UnexpectedLiquibaseException(
          "a SQL script cannot declare a dimension on the portable host\nHINT: Run the command without -sql. \"scd apply --dry-run\" shows what an update would change.");
    }
  }
}
