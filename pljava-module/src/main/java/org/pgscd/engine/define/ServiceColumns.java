package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TimeType;

/** Settles the names of a dimension's service columns and the type of its periods. */
public final class ServiceColumns {
  private ServiceColumns() {}

  public static Map<Service, String> of(Options options, ExistingTable existingTable) {
    Map<Service, String> service = named(options, existingTable);
    Table table = existingTable.given();
    if (table != null) {
      service.replaceAll((role, name) -> inTable(options, table, role, name));
      service
          .entrySet()
          .removeIf(named -> leftToItself(options, table, named.getKey(), named.getValue()));
    }
    Set<String> seen = new HashSet<>();
    for (String name : service.values()) {
      if (!seen.add(name)) {
        throw Refusal.badOption(
            "column \"" + name + "\" is named for two service roles",
            "Give each role in columns its own name.");
      }
    }
    return service;
  }

  private static Map<Service, String> named(Options options, ExistingTable existingTable) {
    Map<Service, String> service = options.layout().columns();
    Table table = existingTable.given();
    service.computeIfPresent(
        Service.TOMBSTONE,
        (role, name) -> table != null && table.find(name).isPresent() ? name : null);
    options
        .columns()
        .forEach((role, name) -> service.compute(role, (same, old) -> name.orElse(null)));
    if (options.history()) {
      if (!service.containsKey(Service.VALID_FROM) || !service.containsKey(Service.VALID_TO)) {
        throw Refusal.badOption(
            "a type 2 dimension needs valid_from and valid_to",
            "Rename them in columns if you must, but do not omit them.");
      }
      return service;
    }
    for (Service role : Service.values()) {
      if (role.needsHistory()
          && options.columns().getOrDefault(role, Optional.empty()).isPresent()) {
        throw Refusal.badOption(
            "a type 1 dimension has no " + Spelling.word(role) + " column",
            "Leave it out of columns, or use type 2.");
      }
    }
    service.keySet().removeIf(Service::needsHistory);
    if (options.deletes()) {
      if (options.columns().containsKey(Service.CURRENT) && !service.containsKey(Service.CURRENT)) {
        throw Refusal.badOption(
            "a type 1 dimension that can delete needs a current column",
            "Do not omit it in columns.");
      }
      service.putIfAbsent(Service.CURRENT, "is_current");
    } else if (table == null
        || table.find(service.getOrDefault(Service.CURRENT, "is_current")).isEmpty()) {
      service.remove(Service.CURRENT);
    } else if (!options.columns().containsKey(Service.CURRENT)) {
      // A flag that is already there must stay true to the rows.
      service.putIfAbsent(Service.CURRENT, "is_current");
    }
    return service;
  }

  /** A generated column keeps itself up to date, unless it is one that says what the history is. */
  private static boolean leftToItself(Options options, Table table, Service role, String name) {
    Column column = table.columns().get(name);
    if (column == null || !column.computed() || role == Service.SURROGATE) {
      return false;
    }
    if (role == Service.VALID_FROM
        || role == Service.VALID_TO
        || (role == Service.CURRENT && !options.history() && options.deletes())) {
      throw Refusal.badOption(
          "column \""
              + name
              + "\" of "
              + table.name()
              + " is generated, and a merge must write it as "
              + role.word(),
          "Run ALTER TABLE with ALTER COLUMN ... DROP EXPRESSION, or name another column.");
    }
    return true;
  }

  private static String inTable(Options options, Table table, Service role, String name) {
    Optional<Column> column = table.find(name);
    if (column.isPresent()) {
      return column.get().name();
    }
    if (role == Service.RUN_ID || (role == Service.CURRENT && !options.history())) {
      return name;
    }
    String word = Spelling.word(role);
    throw new Refusal(
        SqlState.NO_COLUMN,
        "column \"" + name + "\" of " + table.name() + " does not exist",
        "It would be the dimension's "
            + word
            + ". "
            + Spelling.suggest(name, table.columns().keySet()),
        "Choose another layout, or name the column or null in columns => '{\""
            + word
            + "\": ...}'."
            + (role == Service.VALID_FROM
                ? " If the table has no history yet, declare it with type => 1 first, and then with type => 2."
                : ""));
  }

  public static TimeType timeType(
      Options options,
      SourceTable sourceTable,
      ExistingTable existingTable,
      Map<Service, String> service) {
    Table table = existingTable.given();
    TimeType asked = options.timeType();
    if (table != null && options.history()) {
      Column from = table.require(requireNonNull(service.get(Service.VALID_FROM)));
      Column to = table.require(requireNonNull(service.get(Service.VALID_TO)));
      TimeType found = TimeType.require(table, from);
      if (found != TimeType.require(table, to)
          || !Periods.resolution(from).equals(Periods.resolution(to))) {
        throw SourceTable.unusable(table, to, "Both ends of a period must be of one type.");
      }
      if (asked != null && asked != found) {
        throw Refusal.badOption(
            "time_type of dimension " + options.label() + " cannot change",
            "Its periods are of type " + found.sql() + ". Leave time_type out.");
      }
      return found;
    }
    if (asked != null) {
      return asked;
    }
    Declaration prior = existingTable.prior();
    if (table != null && prior != null) {
      return prior.periods().type();
    }
    Column effectiveAt = sourceTable.effectiveAt();
    return requireNonNullElse(
        options.layout().timeType(),
        effectiveAt == null
            ? TimeType.TIMESTAMPTZ
            : TimeType.require(sourceTable.source(), effectiveAt));
  }
}
