package org.pgscd.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Registry;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.define.Definer;
import org.pgscd.engine.define.Distribution;
import org.pgscd.engine.define.Settings;
import org.pgscd.engine.define.SideTables;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.Operation;
import org.pgscd.engine.plan.schema.IndexPlan;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.run.PlPgSql;
import org.pgscd.engine.run.Runner;
import org.pgscd.engine.run.Script;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** What the engine can be asked to do in a session, inside the server or from the installer. */
public final class Engine {
  /** Citus would send a function on to its workers, which have no use for plans. */
  private static final String SENDS_DDL = "citus.enable_ddl_propagation";

  private final Session session;
  private final Catalog catalog;
  private final Registry registry;

  public Engine(Session session) {
    this.session = session;
    catalog = new Catalog(session);
    registry = new Registry(session);
  }

  /** Carries out a request from {@code scd.define}, and returns the dimension's label. */
  public String define(String request) throws SQLException {
    registry.applyRenames(request);
    return define(request, Definer.Cause.DECLARED).options().label();
  }

  /**
   * Brings what is kept beside a declared dimension to this release's format. Its source may be
   * missing.
   */
  public void migrate(String label) throws SQLException {
    try {
      registry.claim(label);
      Settings settings = Settings.enter(session);
      Declaration declaration = registry.find(label).orElseThrow();
      Options options = declaration.options();
      settings.set("TimeZone", options.timeZone());
      catalog.requireAllRows(label, options.table());
      new Distribution(session, options).migrate();
      new SideTables(session, declaration).migrate();
      DimensionSql db = new DimensionSql(catalog.dimension(declaration));
      Runner.run(session, new IndexPlan(db, catalog.keyIndex(options.table())).identifyRows());
      settings.leave();
    } catch (Refusal refusal) {
      throw raised(refusal);
    }
  }

  /**
   * Starts a dimension anew if nothing is left of it, as after DROP SCHEMA. Returns false, with a
   * warning, while its schema or its source is missing too.
   */
  public boolean recreateIfGone(String label) throws SQLException {
    Options options = registry.find(label).orElseThrow().options();
    TableName table = options.table();
    if (catalog.kind(table) != null || catalog.kind(catalog.ledger(table)) != null) {
      return true;
    }
    String gone = "Its table and its ledger were dropped.";
    if (catalog.kind(options.source()) == null
        || !session.holds(
            "to_regnamespace(" + Sql.literal(Sql.name(table.schema())) + ") IS NOT NULL")) {
      session.raise(
          SqlState.WARNING,
          "dimension " + label + " is left out",
          gone,
          "Once schema %s and source %s exist, \"scd apply\" starts it anew. To forget it, run: SELECT scd.undefine(%s, purge => true);"
              .formatted(table.schema(), options.source(), Sql.literal(label)));
      return false;
    }
    define(registry.followedRequest(label), Definer.Cause.DECLARED);
    session.raise(
        SqlState.NOTICE,
        "dimension " + label + " starts anew, with no rows",
        gone,
        "Its next merge fills it. Grants on the old table are gone too.");
    return true;
  }

  /** Follows any change in the columns of a declared dimension or its source, and any upgrade. */
  public void follow(String label) throws SQLException {
    Declaration declaration = registry.find(label).orElseThrow();
    if (catalog.kind(declaration.options().table()) == null) {
      session.raise(
          SqlState.NO_TABLE,
          "the table of dimension " + label + " does not exist",
          null,
          "Restore it. Or declare it in a new changeset, which starts an empty one unless renamedFrom gives its former name.");
    }
    if (!registry.isReshaped(label) && !new SideTables(session, declaration).isCurrent()) {
      migrate(label);
    }
    if (registry.isReshaped(label)) {
      registry.claim(label, declaration.options().source());
    } else {
      registry.claim(label);
    }
    if (registry.isReshaped(label)) {
      define(registry.followedRequest(label), Definer.Cause.RESHAPED);
    }
  }

  private Declaration define(String request, Definer.Cause cause) throws SQLException {
    try {
      Settings settings = Settings.enter(session);
      Options options = registry.request(request);
      settings.set("TimeZone", options.timeZone());
      Declaration declaration = new Definer(session, request, options, cause).define();
      settings.leave();
      return declaration;
    } catch (Refusal refusal) {
      throw raised(refusal);
    }
  }

  /**
   * Plans an operation.
   *
   * @param reshaped whether the columns have changed, and must be followed first
   */
  public Step plan(String label, Operation operation, boolean reshaped) throws SQLException {
    try {
      Declaration declaration =
          reshaped
              ? define(registry.followedRequest(label), Definer.Cause.RESHAPED)
              : registry.find(label).orElseThrow();
      return operation.plan(
          current(declaration),
          operation.readsSource() ? sourceTable(declaration) : null,
          Script::of);
    } catch (Refusal refusal) {
      throw raised(refusal);
    }
  }

  /**
   * Stores a dimension's plans for the portable host. While its source is missing or changed, those
   * that read it are left out, and a merge says to run {@code scd apply}.
   */
  public void storePlans(String label, String build) throws SQLException {
    try {
      Settings settings = Settings.enter(session);
      Declaration declaration = registry.find(label).orElseThrow();
      Dimension dimension = current(declaration);
      SourceTable sourceTable = registry.isReshaped(label) ? null : sourceTable(declaration);
      Map<Operation, Step> plans = new EnumMap<>(Operation.class);
      for (Operation operation : Operation.values()) {
        if (sourceTable != null || !operation.readsSource()) {
          plans.put(operation, operation.plan(dimension, sourceTable, Script::of));
        }
      }
      String sent =
          session
              .evaluate("SELECT current_setting('" + SENDS_DDL + "', true) AS sent")
              .find("sent");
      settings.set(SENDS_DDL, "off");
      session.execute(
          """
          DROP FUNCTION IF EXISTS %1$s(text, jsonb);
          CREATE FUNCTION %1$s(operation text, v jsonb) RETURNS text LANGUAGE plpgsql AS %2$s;
          GRANT EXECUTE ON FUNCTION %1$s(text, jsonb) TO PUBLIC;
          ALTER FUNCTION %1$s(text, jsonb) OWNER TO %3$s;
          COMMENT ON FUNCTION %1$s(text, jsonb) IS 'Generated by pgscd: the plans of the dimension beside it. Do not edit.'
          """
              .formatted(
                  Sql.name(dimension.ledger().name()),
                  PlPgSql.dollarQuoted(PlPgSql.body(plans, build, registry.shapeOfTables(label))),
                  Sql.name(requireNonNull(catalog.owner(declaration.options().table())))));
      settings.set(SENDS_DDL, requireNonNullElse(sent, "on"));
      settings.leave();
    } catch (Refusal refusal) {
      throw raised(refusal);
    }
  }

  private Dimension current(Declaration declaration) throws SQLException {
    if (!new SideTables(session, declaration).isCurrent()) {
      throw new Refusal(
          SqlState.WRONG_STATE,
          "dimension "
              + declaration.options().label()
              + " has no journal, or a ledger of an earlier release",
          "Run \"scd apply\" as its owner.");
    }
    return catalog.dimension(declaration);
  }

  private SourceTable sourceTable(Declaration declaration) throws SQLException {
    return SourceTable.of(declaration.options(), catalog.source(declaration.options()));
  }

  /** Has the server raise a refusal, since only its errors carry a detail and a hint. */
  private RuntimeException raised(Refusal refusal) throws SQLException {
    session.raise(
        refusal.state(), requireNonNull(refusal.getMessage()), refusal.detail(), refusal.hint());
    return refusal;
  }
}
