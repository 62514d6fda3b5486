package org.pgscd.installer.deploy;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.Engine;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;
import org.pgscd.installer.connection.Database;

/** Brings a database to this installer's release, in one transaction. */
public final class Deployer {
  /** Citus would send our objects on to its workers, which need neither them nor PL/Java. */
  static final String KEEP_FROM_WORKERS = "SET LOCAL citus.enable_ddl_propagation = off";

  /** Merges take the two in this order too. */
  static final String AWAIT_MERGES = "LOCK TABLE scd._registry, scd.installation";

  private static final String CREATE_SCHEMA = "CREATE SCHEMA scd";

  private static final String GRANT_ON_PUBLIC =
      """
      SELECT format('As role %s, run: GRANT USAGE, CREATE ON SCHEMA public TO %I;',
                    coalesce(nullif(nspowner, 'pg_database_owner'::regrole), datdba)::regrole, current_user)
      FROM pg_namespace s, pg_database
      WHERE nspname = 'public' AND datname = current_database()
        AND NOT (has_schema_privilege(s.oid, 'USAGE') AND has_schema_privilege(s.oid, 'CREATE'))
      """;

  private final Database database;
  private final Jdbc jdbc;
  private final Release release;
  private final List<String> remarks = new ArrayList<>();

  /**
   * What a deployment did.
   *
   * @param changes whether there was anything to do
   * @param changesets those that Liquibase ran, each by its id or, if it is a whole file, its path
   * @param script for a dry run, what would have run
   */
  public record Deployed(
      Optional<Installation> before,
      Installation now,
      boolean changes,
      List<String> remarks,
      List<String> changesets,
      String script) {}

  /** Where a database is, and where it is to be. */
  private record Move(Optional<Installation> before, Installation now, List<String> missing) {
    boolean isNeeded() {
      return !before.equals(Optional.of(now)) || !missing.isEmpty();
    }

    boolean toJava() {
      return now.host() == Host.PLJAVA;
    }

    boolean fromJava() {
      return before.filter(found -> found.host() == Host.PLJAVA).isPresent();
    }
  }

  public Deployer(Database database, Jdbc jdbc) throws IOException {
    this.database = database;
    this.jdbc = jdbc;
    release = new Release();
  }

  /**
   * Begins the transaction, and keeps other installers out of it. Nothing outlives it, since a
   * pooler may hand the backend to another client.
   */
  static void begin(Jdbc jdbc) throws SQLException {
    jdbc.connection().setAutoCommit(false);
    jdbc.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    jdbc.execute("SET LOCAL search_path = pg_catalog, pg_temp; " + KEEP_FROM_WORKERS);
    // So that a killed installer's work is undone soon. Not every platform has it.
    jdbc.failureOf(() -> jdbc.execute("SET LOCAL client_connection_check_interval = '1s'"));
    jdbc.execute("SELECT pg_advisory_xact_lock(hashtext('pgscd install'))");
  }

  public Deployed deploy(@Nullable Host asked, boolean dryRun) throws SQLException {
    Failure.refuseIf(
        Check.SERVER.examine(jdbc).get(0).fix() != null,
        "pgscd needs PostgreSQL 15 or later",
        "Upgrade the server.");
    if (!jdbc.isPooled()) {
      jdbc.execute("SET search_path = pg_catalog, pg_temp");
    }
    Optional<Host> inUse = installed().map(Installation::host);
    HostChoice choice =
        asked == null && inUse.isEmpty()
            ? HostChoice.make(database, jdbc)
            : new HostChoice(asked != null ? asked : inUse.orElseThrow(), List.of());
    Move move = survey(asked, choice.host());
    StringBuilder script = new StringBuilder();
    if (move.toJava() && jdbc.isSuperuser()) {
      PlJava plJava = new PlJava(database, jdbc);
      if (dryRun) {
        plJava.preview().forEach(line -> script.append(line).append('\n'));
      } else {
        remarks.addAll(plJava.start());
      }
    }

    begin(jdbc);
    // Another installer may have gone first.
    move = survey(asked, choice.host());
    if (move.before().isEmpty()) {
      remarks.addAll(choice.remarks());
    }
    if (!move.missing().isEmpty()) {
      remarks.add("Found missing: " + String.join(", ", move.missing()) + ".");
    }
    if (dryRun) {
      String printed = move.isNeeded() ? script.append(preview(move)).toString() : "";
      jdbc.connection().rollback();
      return new Deployed(move.before(), move.now(), move.isNeeded(), remarks, List.of(), printed);
    }
    List<String> changesets = List.of();
    if (move.isNeeded()) {
      changesets = carryOut(move);
      advise(move);
    }
    jdbc.connection().commit();
    return new Deployed(move.before(), move.now(), move.isNeeded(), remarks, changesets, "");
  }

  private Optional<Installation> installed() throws SQLException {
    Optional<Installation> emptied = Installation.findEmptied(jdbc);
    return emptied.isPresent() ? emptied : Installation.find(jdbc);
  }

  private Move survey(@Nullable Host asked, Host ifNew) throws SQLException {
    Optional<Installation> before = installed();
    before.ifPresent(Installation::refuseIfNewer);
    Host host = asked != null ? asked : before.map(Installation::host).orElse(ifNew);
    Installation now = new Installation(Installation.ownVersion(), release.build(), host);
    List<String> missing =
        Installation.findEmptied(jdbc).isPresent()
            ? List.of("the rows of pgscd's own tables")
            : before.equals(Optional.of(now))
                ? new Inventory(jdbc, release).missing(now)
                : List.of();
    Move move = new Move(before, now, missing);
    checkRights(move);
    return move;
  }

  private void checkRights(Move move) throws SQLException {
    boolean fresh = move.before().isEmpty();
    Failure.refuseIf(
        move.toJava() && PlJava.availableVersion(jdbc).isEmpty(),
        "the server has no PL/Java",
        PlJava.PACKAGE_HINT + ". Or pass --host portable.");
    if (move.isNeeded() && (move.toJava() || move.fromJava()) && !jdbc.isSuperuser()) {
      throw Failure.refused(
          "deploying or removing the jar in PL/Java takes a superuser",
          fresh ? "Connect as one, or pass --host portable." : "Connect as one.");
    }
    Failure.refuseIf(
        fresh && jdbc.holds("to_regnamespace('scd') IS NOT NULL"),
        "this database has a schema scd that is not pgscd's",
        "Rename it with ALTER SCHEMA.");
    if (fresh && !jdbc.holds("has_database_privilege(current_database(), 'CREATE')")) {
      throw Failure.refused(
          "this role may not create the schema scd", "Connect as the database's owner.");
    }
    if (!move.isNeeded()) {
      return;
    }
    Optional<String> installer =
        jdbc.text(
            "SELECT nspowner::regrole::text FROM pg_namespace WHERE nspname = 'scd' AND NOT pg_has_role(nspowner, 'USAGE')");
    if (installer.isPresent()) {
      throw Failure.refused(
          "this role does not own the schema scd", "Connect as role " + installer.get() + ".");
    }
    Optional<String> grant = jdbc.text(GRANT_ON_PUBLIC);
    if (grant.isPresent()) {
      throw Failure.refused(
          "this role may not create scd1_merge and scd2_merge in schema public", grant.get());
    }
  }

  private String preview(Move move) throws SQLException {
    ProductChangelog changelog = openSchema(move);
    return (move.before().isEmpty() ? "\n" + CREATE_SCHEMA + ";\n" : "") + changelog.preview();
  }

  /** Returns the names of the changesets that ran. */
  private List<String> carryOut(Move move) throws SQLException {
    if (move.before().isPresent()) {
      jdbc.execute(AWAIT_MERGES);
    }
    Installation now = move.now();
    // Liquibase's own parameters would yield to environment variables, and be written to its log.
    pass("scd.new_version", now.version());
    pass("scd.new_build", now.build());
    pass("scd.new_host", now.host().toString());
    if (move.toJava()) {
      pass("scd.jar_name", Release.jarName(now.build()));
      pass("scd.jar_entries", String.valueOf(release.jarEntries()));
      pass("scd.jar", Base64.getEncoder().encodeToString(release.jar()));
    }
    List<String> changesets = openSchema(move).run();
    bringDimensionsAlong(now);
    return changesets;
  }

  private void pass(String setting, String value) throws SQLException {
    jdbc.rows("SELECT set_config(?, ?, true) IS NULL", setting, value);
  }

  /** Liquibase keeps its log in our schema, so that cannot be made by a changeset. */
  private ProductChangelog openSchema(Move move) throws SQLException {
    if (move.before().isEmpty()) {
      jdbc.execute(CREATE_SCHEMA);
    }
    List<String> contexts = new ArrayList<>(List.of(move.now().host().toString()));
    if (move.toJava() && !move.fromJava()) {
      contexts.add("entering-pljava");
    }
    if (move.fromJava() && !move.toJava() && PlJava.isCreated(jdbc)) {
      contexts.add("leaving-pljava");
    }
    if (jdbc.holds("to_regnamespace('public') IS NOT NULL")) {
      contexts.add("public-schema");
    }
    return new ProductChangelog(jdbc, contexts);
  }

  /** A dimension that cannot be brought along now does not hold up the others. */
  private void bringDimensionsAlong(Installation now) throws SQLException {
    // A dimension's own tables may be distributed.
    jdbc.execute("SET LOCAL citus.enable_ddl_propagation TO DEFAULT");
    Engine engine = new Declarations(jdbc, notice -> remarks.add(notice.message())).engine();
    for (String label : jdbc.texts("SELECT dimension FROM scd.dimension ORDER BY 1")) {
      List<SQLException> failures = new ArrayList<>();
      attempt(() -> engine.migrate(label)).ifPresent(failures::add);
      attempt(() -> engine.follow(label)).ifPresent(failures::add);
      if (now.host() == Host.PORTABLE) {
        attempt(() -> engine.storePlans(label, now.build())).ifPresent(failures::add);
      }
      if (!failures.isEmpty()) {
        String reason = ServerMessage.of(failures.get(0)).message();
        remarks.add(
            "Dimension " + label + " is left until its owner runs \"scd apply\": " + reason);
      }
    }
  }

  /** Whoever cancels a statement means the whole deployment. */
  private Optional<SQLException> attempt(Jdbc.Work work) throws SQLException {
    Optional<SQLException> failure = jdbc.failureOf(work);
    if (failure.isPresent() && ServerMessage.of(failure.get()).isCancellation()) {
      throw failure.get();
    }
    return failure;
  }

  private void advise(Move move) throws SQLException {
    List<Finding> findings = new ArrayList<>(Check.BACKUPS.examine(jdbc));
    if (move.toJava()) {
      new JavaChecks(database, jdbc).risk().ifPresent(findings::add);
    }
    findings.stream()
        .filter(finding -> finding.fix() != null)
        .forEach(finding -> remarks.add("Warning: " + finding.found() + ". " + finding.fix()));
  }
}
