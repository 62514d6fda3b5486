package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Layout;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Creates a dimension's table, or changes its columns to fit a declaration and its source. */
public record TablePlan(Declaration declaration, Table source, ExistingTable existingTable) {
  private static final int MAX_KEY_COLUMNS = 31;

  /** PostgreSQL's 1600, less the columns that a merge adds in its work tables. */
  private static final int MAX_COLUMNS = 1560;

  /** PostgreSQL's 8160, less a row's header and our own columns. */
  private static final int MAX_FIXED_BYTES = 7700;

  /**
   * It is empty if nothing must change.
   *
   * @param restarts whether an empty table of ours sheds its old key and service columns
   */
  public Step steps(boolean restarts) {
    checkLimits();
    Table table = existingTable.table();
    if (table == null) {
      return Step.of(
          create(),
          declaration.service().containsKey(Service.TOMBSTONE) ? warnOfTombstones() : Step.NONE);
    }
    List<String> changes = new ArrayList<>();
    Set<String> present = new HashSet<>(table.columns().keySet());
    Declaration prior = existingTable.prior();
    if (restarts && existingTable.malleable() && prior != null) {
      prior.service().values().stream()
          .filter(present::remove)
          .forEach(name -> changes.add("DROP COLUMN " + Sql.name(name)));
      prior.key().stream()
          .filter(present::contains)
          .forEach(name -> changes.add("ALTER " + Sql.name(name) + " DROP NOT NULL"));
      declaration.key().stream()
          .filter(present::contains)
          .forEach(name -> changes.add(require(name)));
    }
    for (Carried carried : declaration.carried()) {
      if (!present.contains(carried.name())) {
        changes.add("ADD COLUMN " + definition(carried));
      } else if (changesType(carried)) {
        String type = Alterations.type(source.require(carried.source()));
        changes.add("ALTER " + Sql.name(carried.name()) + " TYPE " + type + " USING NULL");
      }
    }
    for (Map.Entry<Service, String> named : declaration.service().entrySet()) {
      String value =
          Sql.when(existingTable.filled() && named.getKey() == Service.CURRENT, " DEFAULT true");
      if (!present.contains(named.getValue())) {
        changes.add("ADD COLUMN " + definition(named.getKey(), named.getValue()) + value);
      }
    }
    return alter(changes.stream());
  }

  public boolean changesTypes() {
    return declaration.carried().stream().anyMatch(this::changesType);
  }

  /** Adds service columns to a table that has rows, which {@link #requireValues} must follow. */
  public Step addEmpty(Map<Service, String> service) {
    return alter(
        service.entrySet().stream()
            .map(each -> "ADD COLUMN " + Sql.name(each.getValue()) + " " + type(each.getKey())));
  }

  public Step requireValues(Map<Service, String> service) {
    return alter(
        service.entrySet().stream()
            .filter(each -> isRequired(each.getKey()))
            .map(each -> require(each.getValue())));
  }

  private static String require(String column) {
    return "ALTER " + Sql.name(column) + " SET NOT NULL";
  }

  private void checkLimits() {
    List<Carried> carried = declaration.carried();
    check(
        declaration.key().size(),
        MAX_KEY_COLUMNS,
        "key columns",
        "PostgreSQL allows 32 columns in an index, and one is ours.");
    check(
        carried.size(),
        MAX_COLUMNS,
        "columns",
        "PostgreSQL allows 1600 columns in a table, and a merge needs 40 of its own.");
    check(
        carried.size()
            + (int) carried.stream().filter(column -> column.unchanged() != null).count(),
        MAX_COLUMNS,
        "columns, counting those of unchanged twice",
        "A merge needs a column of its own for each that can be left unstated.");
    check(
        carried.stream().mapToInt(column -> source.require(column.source()).width()).sum(),
        MAX_FIXED_BYTES,
        "bytes in columns of fixed width",
        "PostgreSQL allows 8160 bytes in a row, and a merge needs 460 of its own.");
  }

  private void check(int count, int limit, String of, String reason) {
    if (count > limit) {
      throw new Refusal(
          SqlState.PAST_LIMIT,
          "dimension %s has %s %s, and the limit is %s"
              .formatted(declaration.options().label(), count, of, limit),
          reason,
          "Leave columns out with track, or combine them in a staging view.");
    }
  }

  private Step create() {
    List<String> columns = new ArrayList<>();
    Map<Service, String> service = new EnumMap<>(Service.class);
    service.putAll(declaration.service());
    String surrogate = service.remove(Service.SURROGATE);
    if (surrogate != null) {
      columns.add(definition(Service.SURROGATE, surrogate));
    }
    declaration.carried().forEach(carried -> columns.add(definition(carried)));
    service.forEach((role, name) -> columns.add(definition(role, name)));
    // With room on its page, a row that is closed or renumbered stays there.
    return new Step.Run(
        "Create the dimension.",
        "CREATE TABLE "
            + table()
            + " (\n  "
            + String.join(",\n  ", columns)
            + ") WITH (fillfactor = 90)");
  }

  private Step warnOfTombstones() {
    return new Step.Raise(
        SqlState.WARNING,
        "the tombstone column of dimension "
            + declaration.options().label()
            + " will never be true",
        "SELECT 'It marks the rows with which another loader recorded deletions. Here a deletion only ends its version.' AS detail",
        "To see which versions ended by deletion, ask for status in columns instead.");
  }

  private String definition(Carried carried) {
    Column column = source.require(carried.source());
    // A domain that forbids NULL could not be added to the rows that are there.
    String type = existingTable.filled() ? column.baseType() : column.declaredType();
    return Sql.name(carried.name())
        + " "
        + type
        + Sql.collation(column)
        + Sql.when(carried.role() == Role.KEY, " NOT NULL");
  }

  private String definition(Service role, String name) {
    return Sql.name(name) + " " + type(role) + Sql.when(isRequired(role), " NOT NULL");
  }

  private boolean isRequired(Service role) {
    return switch (role) {
      case VALID_FROM, CURRENT, STATUS -> true;
      case VALID_TO -> declaration.periods().openEnd() != null;
      default -> false;
    };
  }

  private String type(Service role) {
    TimeType time = declaration.periods().type();
    boolean md5 = declaration.options().layout().has(Layout.Habit.MD5_SURROGATE);
    return switch (role) {
      case SURROGATE -> (md5 ? "text" : "bigint GENERATED ALWAYS AS IDENTITY") + " PRIMARY KEY";
      case VALID_FROM, VALID_TO -> time.sql();
      case CURRENT -> "boolean";
      case VERSION -> "integer";
      case RUN_ID -> "bigint";
      case INSERTED_AT, UPDATED_AT -> time == TimeType.TIMESTAMP ? "timestamp" : "timestamptz";
      case STATUS, HASH, TOMBSTONE -> "text";
    };
  }

  /** An empty table of ours simply takes its source's types. */
  private boolean changesType(Carried carried) {
    Table table = existingTable.table();
    Column existing = table == null ? null : table.columns().get(carried.name());
    return existing != null
        && existingTable.malleable()
        && !carried.sourceType().equals(existing.baseType());
  }

  private Step alter(Stream<String> changes) {
    String start = "ALTER TABLE " + table() + " ";
    return Step.of(changes.map(each -> new Step.Run("Change the columns.", start + each)).toList());
  }

  private String table() {
    return Sql.name(declaration.options().table());
  }
}
