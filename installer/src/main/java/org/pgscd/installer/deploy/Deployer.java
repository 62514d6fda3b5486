package org.pgscd.installer.deploy;

import java.io.IOException;
import java.io.StringWriter;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Host;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.change.Declarations;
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
      // Waits for the merges that are running, and holds back new ones until we commit. They take
      // the two in this order too.
      jdbc.execute("LOCK TABLE scd._registry, scd.installation");
    }
    if (host == Host.PLJAVA) {
      jdbc.rows(
          "SELECT set_config('scd.jar_name', ?, true), set_config('scd.jar', ?, true) IS NULL",
          "pgscd_" + now.build(),
          Base64.getEncoder().encodeToString(release.jar()));
    }
    Script clearing = release.script("hosts/clear_routines.sql");
    if (dryRun) {
      script.append(clearing.printed());
      new Migrations(jdbc).pending().forEach(step -> script.append(step.printed()));
      scripts(before, now).forEach(step -> script.append(step.printed()));
    } else {
      jdbc.execute(clearing.sql());
      new Migrations(jdbc).run();
      for (Script step : scripts(before, now)) {
        jdbc.execute(step.sql());
      }
    }
    if (dryRun) {
      jdbc.connection().rollback();
    } else {
      bringDimensionsAlong(now);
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

  /** All that comes after the tables. It is loaded anew by each deployment. */
  private List<Script> scripts(Optional<Installation> before, Installation now)
      throws SQLException {
    List<Script> scripts = new ArrayList<>();
    for (String folder : List.of("views", "internal", "api", "hosts/" + now.host())) {
      scripts.addAll(release.scripts(folder));
    }
    if (jdbc.holds("to_regnamespace('public') IS NULL")) {
      scripts.removeIf(script -> script.name().startsWith("sql/api/public_"));
    }
    boolean wasOnJava = before.filter(found -> found.host() == Host.PLJAVA).isPresent();
    if (now.host() == Host.PLJAVA) {
      scripts.add(release.script("hosts/deploy_jar.sql"));
      scripts.add(release.script("hosts/drop_plans.sql"));
      if (!wasOnJava) {
        scripts.add(
            new Script("Callers need PL/Java's schema", "GRANT USAGE ON SCHEMA sqlj TO PUBLIC"));
      }
    } else if (wasOnJava) {
      scripts.add(release.script("hosts/drop_jars.sql"));
    }
    scripts.add(release.script("hosts/settle_routines.sql"));
    scripts.add(
        new Script(
            "TRUNCATE, so that a snapshot from before this upgrade sees no release at all",
            "TRUNCATE scd.installation;\nINSERT INTO scd.installation (version, build, host) VALUES (%s, %s, %s)"
                .formatted(
                    Sql.literal(now.version()),
                    Sql.literal(now.build()),
                    Sql.literal(now.host().toString()))));
    return scripts;
  }

  /** A dimension that cannot be brought along now does not hold up the others. */
  private void bringDimensionsAlong(Installation now) throws SQLException {
    Declarations declarations = new Declarations(jdbc, notice -> remarks.add(notice.message()));
    for (String label : jdbc.texts("SELECT dimension FROM scd.dimension ORDER BY 1")) {
      Optional<String> notFollowed = failureOf(() -> declarations.follow(label));
      Optional<String> notPlanned =
          now.host() == Host.PORTABLE
              ? failureOf(() -> declarations.replan(label, now.build()))
              : Optional.empty();
      notFollowed
          .or(() -> notPlanned)
          .ifPresent(
              reason ->
                  remarks.add(
                      "Dimension "
                          + label
                          + " is left for its owner to run \"scd apply\": "
                          + reason));
    }
  }

  private interface Attempt {
    void run() throws SQLException;
  }

  private Optional<String> failureOf(Attempt attempt) throws SQLException {
    Savepoint before = jdbc.connection().setSavepoint();
    try {
      attempt.run();
      jdbc.connection().releaseSavepoint(before);
      return Optional.empty();
    } catch (SQLException e) {
      jdbc.connection().rollback(before);
      return Optional.of(ServerMessage.of(e).message());
    }
  }
}
