package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.plan.schema.LedgerPlan;
import org.pgscd.engine.sql.Sql;

/** What distribute_by adds to a declaration: its refusals, and the calls to Citus. */
public record Distribution(Session session, Options options) {
  private boolean wanted() {
    return options.distributeBy() != null;
  }

  /** Comes before any statement on the dimension's tables. */
  void prepare() throws SQLException {
    boolean citus = session.holds("to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL");
    if (wanted() && !citus) {
      throw unsupported("without Citus", "Run CREATE EXTENSION citus, or omit distribute_by.");
    } else if (wanted()) {
      useOneConnectionPerWorker();
    } else if (citus) {
      refuseIfSpread();
    }
  }

  /** Only one connection to a worker can see what this transaction creates there. */
  private void useOneConnectionPerWorker() throws SQLException {
    session.execute("SET LOCAL citus.multi_shard_modify_mode = sequential");
  }

  private void refuseIfSpread() throws SQLException {
    Catalog catalog = new Catalog(session);
    for (TableName table : List.of(options.table(), catalog.ledger(options.table()))) {
      String spread =
          "EXISTS (SELECT FROM pg_dist_partition WHERE colocationid <> 0 AND logicalrelid = %s)";
      if (!catalog.constraints(table).contains(LedgerPlan.PURGED)
          && session.holds(spread.formatted(Sql.oid(table)))) {
        throw new Refusal(
            SqlState.UNSUPPORTED,
            "table " + table + " is a distributed or reference table, and distribute_by is not set",
            "Distribute the dimension by a column of its key, and name that in distribute_by. Or keep it on the coordinator, with undistribute_table.");
      }
    }
  }

  /** Refuses what would be wrong on shards. */
  void check(Declaration declaration, ExistingTable existingTable, boolean restarts)
      throws SQLException {
    if (!wanted()) {
      return;
    }
    List<Carried> key =
        declaration.carried().stream().filter(column -> column.role() == Role.KEY).toList();
    List<String> names = key.stream().map(Carried::source).toList();
    String by =
        Spelling.match(requireNonNull(options.distributeBy()), names)
            .orElseThrow(
                () ->
                    Refusal.badOption(
                        "distribute_by of dimension " + options.label() + " is not in its key",
                        "Name one of: " + String.join(", ", names) + "."));
    if (options.reading().incrementalBy() != null) {
      throw unsupported(
          "with incremental_by",
          "The mark would pass rows that a worker has yet to commit. Stage only the new rows instead.");
    }
    if (declaration.unknownMembers().stream().anyMatch(member -> member.key().isEmpty())) {
      throw unsupported("with an unknown member that has no key", "Give it one in unknown_member.");
    }
    if (restarts && requireNonNull(existingTable.prior()).options().distributeBy() != null) {
      throw unsupported(
          "under another key or layout",
          "Run scd.undefine with purge => true, drop the empty table, and declare it again.");
    }
    session.execute(
        "SELECT scd._check_colocated(%1$s, %2$s, %3$s, %2$s)"
            .formatted(
                Sql.literal(options.label()),
                Sql.literal(Sql.name(options.source())),
                Sql.literal(by)));
  }

  /** Refuses a change of the stored rows that only a table on one server can make. */
  void refuseInPlace(String change) {
    if (wanted()) {
      throw new Refusal(
          SqlState.UNSUPPORTED,
          "distributed dimension " + options.label() + " cannot " + change + " in place",
          "Leave this dimension as it is, and declare a new one under another name.");
    }
  }

  /** Distributes whichever of the dimension's tables is not yet. */
  void spread(Dimension dimension) throws SQLException {
    session.execute(
        "SELECT scd._distribute(%s, %s, %s)"
            .formatted(
                Sql.literal(options.label()),
                Sql.literal(dimension.distributedBy().orElseThrow().name()),
                dimension.declaration().created()));
  }

  /** Gives the workers this release's function. That needs no source. */
  public void migrate() throws SQLException {
    if (wanted()) {
      useOneConnectionPerWorker();
      session.execute(
          "SELECT scd._create_shard_runner(r) FROM scd._registry r WHERE dimension = "
              + Sql.literal(options.label()));
    }
  }

  private Refusal unsupported(String how, String hint) {
    return new Refusal(
        SqlState.UNSUPPORTED,
        "dimension " + options.label() + " cannot be distributed " + how,
        hint);
  }
}
