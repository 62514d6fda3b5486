package org.pgscd.installer.deploy;

import java.io.IOException;
import java.io.StringWriter;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import liquibase.Contexts;
import liquibase.LabelExpression;
import liquibase.Liquibase;
import liquibase.change.Change;
import liquibase.changelog.ChangeSet;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.sql.Sql;
import liquibase.sqlgenerator.SqlGeneratorFactory;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Host;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.change.Declarations;
import org.pgscd.installer.change.Liquibases;
import org.pgscd.installer.connection.Database;

/** Brings a database to this installer's release, in one transaction. */
public final class Deployer {
  static final int OLDEST_SERVER = 15;

  private final Database database;
  private final Jdbc jdbc;
  private final Release release;
  private final List<String> remarks = new ArrayList<>();

  /**
   * What a deployment did.
   *
   * @param script for a dry run, what would have run
   */
  public record Deployed(
      Optional<Installation> before, Installation now, List<String> remarks, String script) {}

  public Deployer(Database database, Jdbc jdbc) throws IOException {
    this.database = database;
    this.jdbc = jdbc;
    release = new Release();
  }

  /**
   * Keeps other installers out until the connection closes, and has a killed one's work undone
   * soon.
   */
  static void lock(Jdbc jdbc) throws SQLException {
    jdbc.execute("SET search_path = pg_catalog, pg_temp");
    try {
      jdbc.execute("SET client_connection_check_interval = '1s'");
    } catch (SQLException notOnThisPlatform) {
      // The work is then undone when the statement ends.
    }
    jdbc.execute("SELECT pg_advisory_lock(hashtext('pgscd install'))");
  }

  public Deployed deploy(@Nullable Host asked, boolean dryRun) throws SQLException, IOException {
    if (jdbc.connection().getMetaData().getDatabaseMajorVersion() < OLDEST_SERVER) {
      throw Failure.refused(
          "pgscd needs PostgreSQL " + OLDEST_SERVER + " or later", "Upgrade the server.");
    }
    lock(jdbc);
    Optional<Installation> before = Installation.find(jdbc);
    before.ifPresent(Installation::refuseIfNewer);
    Host host = asked != null ? asked : before.isPresent() ? before.get().host() : bestHost();
    Installation now = new Installation(Installation.ownVersion(), release.build(), host);
    boolean current = before.equals(Optional.of(now));
    checkRights(before, host, current);

    StringWriter script = new StringWriter();
    if (host == Host.PLJAVA && dryRun) {
      new PlJava(database, jdbc)
          .preview()
          .forEach(statement -> script.append(statement).append('\n'));
    } else if (host == Host.PLJAVA && jdbc.isSuperuser()) {
      remarks.addAll(new PlJava(database, jdbc).start());
    }
    if (current) {
      return new Deployed(before, now, remarks, "");
    }

    jdbc.connection().setAutoCommit(false);
    if (before.isEmpty()) {
      jdbc.execute("CREATE SCHEMA scd");
      script.append("CREATE SCHEMA scd;\n");
    } else if (!dryRun) {
      // Waits for the merges that are running, and holds back new ones until we commit.
      jdbc.execute("LOCK TABLE scd.installation");
    }
    if (host == Host.PLJAVA) {
      jdbc.rows(
          "SELECT set_config('scd.jar_name', ?, true), set_config('scd.jar', ?, true) IS NULL",
          "pgscd_" + now.build(),
          Base64.getEncoder().encodeToString(release.jar()));
    }
    runChangelog(now, dryRun ? script : null);
    if (dryRun) {
      jdbc.connection().rollback();
    } else {
      if (host == Host.PORTABLE) {
        replan(now);
      }
      jdbc.connection().commit();
    }
    return new Deployed(before, now, remarks, dryRun ? script.toString() : "");
  }

  private Host bestHost() throws SQLException {
    if (!PlJava.isAvailable(jdbc)) {
      remarks.add("The server has no PL/Java, so the portable host was chosen.");
    } else if (!jdbc.isSuperuser()) {
      remarks.add("Installing on PL/Java takes a superuser, so the portable host was chosen.");
    } else {
      return Host.PLJAVA;
    }
    return Host.PORTABLE;
  }

  private void checkRights(Optional<Installation> before, Host host, boolean current)
      throws SQLException {
    if (host == Host.PLJAVA && !PlJava.isAvailable(jdbc)) {
      throw Failure.refused(
          "the server has no PL/Java", PlJava.PACKAGE_HINT + ". Or pass --host portable.");
    }
    boolean touchesJava =
        host == Host.PLJAVA || before.filter(found -> found.host() == Host.PLJAVA).isPresent();
    if (!current && touchesJava && !jdbc.isSuperuser()) {
      throw Failure.refused(
          "deploying or removing the jar in PL/Java takes a superuser",
          before.isEmpty() ? "Connect as one, or pass --host portable." : "Connect as one.");
    }
    if (before.isEmpty() && jdbc.holds("to_regnamespace('scd') IS NOT NULL")) {
      throw Failure.refused(
          "this database has a schema scd that is not pgscd's", "Rename it with ALTER SCHEMA.");
    }
    if (before.isEmpty() && !jdbc.holds("has_database_privilege(current_database(), 'CREATE')")) {
      throw Failure.refused(
          "this role may not create the schema scd", "Connect as the database's owner.");
    }
  }

  private void runChangelog(Installation now, @Nullable StringWriter script) throws SQLException {
    Liquibases.run(
        Map.of(),
        () -> {
          liquibase.database.Database target = Liquibases.database(new OneTransaction(jdbc));
          target.setLiquibaseSchemaName("scd");
          target.setDatabaseChangeLogTableName("_changelog");
          target.setDatabaseChangeLogLockTableName("_changelog_lock");
          Liquibase runner =
              Liquibases.open(
                  "org/pgscd/changelogs/pgscd.yaml",
                  new ClassLoaderResourceAccessor(Deployer.class.getClassLoader()),
                  target);
          runner.setChangeLogParameter("version", now.version());
          runner.setChangeLogParameter("build", now.build());
          runner.setChangeLogParameter("host", now.host().toString());
          if (script == null) {
            runner.update(new Contexts(now.host().toString()), new LabelExpression());
          } else {
            for (ChangeSet pending :
                runner.listUnrunChangeSets(
                    new Contexts(now.host().toString()), new LabelExpression())) {
              script.append("\n-- Changeset ").append(pending.getId()).append('\n');
              for (Change change : pending.getChanges()) {
                for (Sql statement :
                    SqlGeneratorFactory.getInstance().generateSql(change, target)) {
                  script.append(statement.toSql().strip().replaceFirst(";$", "")).append(";\n");
                }
              }
            }
          }
          return runner;
        });
  }

  /** A dimension that cannot be planned now does not hold up the others. */
  private void replan(Installation now) throws SQLException {
    Declarations declarations = new Declarations(jdbc, notice -> remarks.add(notice.message()));
    for (String label : jdbc.texts("SELECT dimension FROM scd.dimension ORDER BY 1")) {
      Savepoint before = jdbc.connection().setSavepoint();
      try {
        declarations.replan(label, now.build());
        jdbc.connection().releaseSavepoint(before);
      } catch (SQLException e) {
        jdbc.connection().rollback(before);
        remarks.add(
            "Dimension "
                + label
                + " has no plan until its owner runs \"scd apply\": "
                + ServerMessage.of(e).message());
      }
    }
  }
}
