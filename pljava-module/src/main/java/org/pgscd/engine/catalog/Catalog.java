package org.pgscd.engine.catalog;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    Optional<Table> source = table(options.source());
    if (source.isEmpty()) {
      throw new Refusal(
          SqlState.NO_TABLE,
          "source " + options.source() + " of dimension " + options.label() + " does not exist",
          "Create the staging table or view first.");
    }
    return source.get();
  }

  public Dimension dimension(Declaration declaration) throws SQLException {
    TableName name = declaration.options().table();
    Optional<Table> table = table(name);
    if (table.isEmpty()) {
      throw new Refusal(
          SqlState.NO_TABLE,
          "the table of dimension " + declaration.options().label() + " does not exist",
          "Restore it, or declare the dimension again.");
    }
    return Dimension.of(
        declaration,
        table.get(),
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

  public TableName ledger(TableName dimension) throws SQLException {
    return beside("_scd_", dimension);
  }

  public TableName keyIndex(TableName dimension) throws SQLException {
    return beside("_scdkey_", dimension);
  }

  /** The index that identifies rows to a subscriber, where nothing else does. */
  public TableName rowIndex(TableName dimension) throws SQLException {
    return beside("_scdrow_", dimension);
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

  private TableName beside(String prefix, TableName dimension) throws SQLException {
    return dimension.beside(
        requireNonNull(session.value("SELECT scd._beside(?, ?)::text", prefix, dimension.name())));
  }

  /** The relation's relkind, if it exists. */
  public @Nullable String kind(TableName name) throws SQLException {
    return session.value(
        "SELECT relkind::text FROM pg_class WHERE oid = scd._relation(?, ?)",
        name.schema(),
        name.name());
  }

  public @Nullable String owner(TableName name) throws SQLException {
    return session.value(
        "SELECT pg_get_userbyid(scd._owner(?, ?))::text", name.schema(), name.name());
  }

  public boolean owns(TableName name) throws SQLException {
    return "true"
        .equals(
            session.value(
                "SELECT pg_has_role(scd._owner(?, ?), 'USAGE')::text", name.schema(), name.name()));
  }

  public @Nullable String cryptoSchema() throws SQLException {
    return session.value(
        "SELECT nspname::text FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'pgcrypto'");
  }

  public boolean hasConstraint(TableName table, String name) throws SQLException {
    return session.value(
            "SELECT conname::text FROM pg_constraint WHERE conrelid = scd._relation(?, ?) AND conname = ?",
            table.schema(),
            table.name(),
            name)
        != null;
  }

  /** The number in the name of a table's constraint with a prefix, or 1 if it has none. */
  public int format(TableName table, String prefix) throws SQLException {
    return Integer.parseInt(
        requireNonNull(
            session.value(
                "SELECT coalesce(max(substring(conname FROM '[0-9]+$')::int), 1)::text FROM pg_constraint WHERE conrelid = scd._relation(?, ?) AND starts_with(conname, ?)",
                table.schema(),
                table.name(),
                prefix)));
  }
}
