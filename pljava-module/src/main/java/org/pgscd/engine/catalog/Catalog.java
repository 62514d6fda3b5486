package org.pgscd.engine.catalog;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Layout;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Sql;

/** Reads the shapes of tables from PostgreSQL's catalog. */
public record Catalog(Session session) {

  public Optional<Table> table(TableName name) throws SQLException {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (List<@Nullable String> row :
        session.rows(
            """
            SELECT name, declared_type, base_type, width::text, equality, collated_as,
                   has_default::text, computed::text
            FROM scd._columns(scd._relation(?, ?))
            """,
            name.schema(),
            name.name())) {
      Column column =
          new Column(
              requireNonNull(row.get(0)),
              requireNonNull(row.get(1)),
              requireNonNull(row.get(2)),
              Integer.parseInt(requireNonNull(row.get(3))),
              row.get(4),
              row.get(5),
              "true".equals(row.get(6)),
              "true".equals(row.get(7)));
      columns.put(column.name(), column);
    }
    return columns.isEmpty() ? Optional.empty() : Optional.of(new Table(name, columns));
  }

  public Table source(Options options) throws SQLException {
    String missing = "source " + options.source() + " of dimension " + options.label();
    return required(options.source(), missing, "Create the staging table or view first.");
  }

  private Table required(TableName name, String what, String hint) throws SQLException {
    return table(name)
        .orElseThrow(() -> new Refusal(SqlState.NO_TABLE, what + " does not exist", hint));
  }

  public Dimension dimension(Declaration declaration) throws SQLException {
    TableName name = declaration.options().table();
    String missing = "the table of dimension " + declaration.options().label();
    return Dimension.of(
        declaration,
        required(name, missing, "Restore it, or declare the dimension again."),
        present(ledger(name)),
        present(beside("_scdlog_", name)),
        declaration.options().layout().has(Layout.Habit.SHA1_HASH) ? cryptoSchema() : null);
  }

  /** A table that has no columns if it is not there. */
  private Table present(TableName name) throws SQLException {
    return table(name).orElse(new Table(name, Map.of()));
  }

  /** Keeps a relation, if there is one, from changing its shape until commit. */
  public void hold(TableName name) throws SQLException {
    session.value("SELECT scd._hold(?, ?, false)::text", name.schema(), name.name());
  }

  /** Refuses unless row security lets this role see all of a dimension's table, if there is one. */
  public void requireAllRows(String label, TableName name) throws SQLException {
    session.execute(
        "SELECT scd._check_sees_all(" + Sql.literal(label) + ", " + Sql.oid(name) + ")");
  }

  public TableName ledger(TableName dimension) throws SQLException {
    return beside("_scd_", dimension);
  }

  public TableName keyIndex(TableName dimension) throws SQLException {
    return beside("_scdkey_", dimension);
  }

  /** Whether a ledger has that key. */
  public boolean hasKey(TableName ledger, List<String> key) throws SQLException {
    return session
        .pairs(
            "SELECT name, NULL::text FROM scd._ledger_key(scd._relation(?, ?)) name",
            ledger.schema(),
            ledger.name())
        .values()
        .keySet()
        .equals(key.stream().map(Spelling::beside).collect(Collectors.toSet()));
  }

  public TableName beside(String prefix, TableName dimension) throws SQLException {
    return dimension.beside(
        requireNonNull(session.value("SELECT scd._beside(?, ?)::text", prefix, dimension.name())));
  }

  /** The relation's relkind, if it exists. */
  public @Nullable String kind(TableName name) throws SQLException {
    return ofRelation(name, "relkind");
  }

  public @Nullable String owner(TableName name) throws SQLException {
    return ofRelation(name, "pg_get_userbyid(relowner)");
  }

  public boolean owns(TableName name) throws SQLException {
    return "true".equals(ofRelation(name, "pg_has_role(relowner, 'USAGE')"));
  }

  private @Nullable String ofRelation(TableName name, String expression) throws SQLException {
    String query = "SELECT " + expression + "::text FROM pg_class WHERE oid = scd._relation(?, ?)";
    return session.value(query, name.schema(), name.name());
  }

  public @Nullable String cryptoSchema() throws SQLException {
    return session.value(
        "SELECT nspname::text FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'pgcrypto'");
  }

  /**
   * A ledger says by the names of its constraints what format it has, and whether it was purged.
   */
  public Set<String> constraints(TableName table) throws SQLException {
    String query =
        "SELECT conname::text, NULL::text FROM pg_constraint WHERE conrelid = scd._relation(?, ?)";
    return session.pairs(query, table.schema(), table.name()).values().keySet();
  }
}
