package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.catalog.TableContents;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Flag;
import org.pgscd.engine.definition.Layout;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.TimeRules;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.sql.Sql;

/** Works out what options come to, from the shapes and contents of the tables. Changes nothing. */
record DeclarationResolver(
    Session session, Options options, SourceTable sourceTable, ExistingTable existingTable) {

  /**
   * Settles the declaration.
   *
   * @param foreignRows whether the table has rows that were not written under the prior declaration
   * @param lateColumns what a ledger that outlived its declaration marks as having come late
   */
  Declaration settle(boolean foreignRows, Set<String> lateColumns) throws SQLException {
    Declaration prior = existingTable.prior();
    Map<Service, String> service = ServiceColumns.of(options, existingTable);
    List<Carried> carried =
        new ReadingColumns(session, options, sourceTable)
            .settle(
                new CarriedColumns(options, sourceTable, existingTable, service)
                    .settle(lateColumns));
    long keyParts = carried.stream().filter(column -> column.role() == Role.KEY).count();
    return new Declaration(
        options,
        service,
        carried,
        periods(service),
        flag(service),
        existingTable.table() == null || (prior != null && prior.created()),
        existingTable.filled()
            && prior != null
            && (prior.widened() || keyParts > prior.key().size()),
        options.history() && hasUniqueStarts(service),
        TimeRules.of(
            options, sourceTable.timesDeletions(), prior != null && prior.timing().renews()),
        new UnknownMembers(session, options, existingTable, service, carried).settle(foreignRows));
  }

  private boolean hasUniqueStarts(Map<Service, String> service) throws SQLException {
    Table table = existingTable.given();
    String surrogate = service.get(Service.SURROGATE);
    if (table == null || surrogate == null) {
      return false;
    }
    // A generated surrogate key cannot identify a row to a subscriber, so its start may have to.
    return table.require(surrogate).computed()
        || new TableContents(session, table.name())
            .isUniqueOn(requireNonNull(service.get(Service.VALID_FROM)), surrogate);
  }

  private Periods periods(Map<Service, String> service) throws SQLException {
    TimeType type = ServiceColumns.timeType(options, sourceTable, existingTable, service);
    if (!options.history()) {
      return new Periods(type, null, null, Duration.ZERO);
    }
    Table table = existingTable.given();
    String from = requireNonNull(service.get(Service.VALID_FROM));
    Duration resolution =
        table != null
            ? Periods.resolution(table.require(from))
            : type == TimeType.DATE ? Duration.ofDays(1) : Periods.resolution(null);
    String stored = table == null ? type.sql() : table.require(from).baseType();
    String end = openEnd(from, requireNonNull(service.get(Service.VALID_TO)));
    // Stored rows rest on what the same words came to before.
    Declaration prior = existingTable.filled() ? existingTable.prior() : null;
    Periods periods =
        new Periods(
            type,
            prior != null && Objects.equals(prior.options().minValidFrom(), options.minValidFrom())
                ? prior.periods().minValidFrom()
                : time("min_valid_from", options.minValidFrom(), type, stored),
            prior != null && end.equals(prior.options().maxValidTo())
                ? prior.periods().openEnd()
                : time("max_valid_to", end.equalsIgnoreCase("none") ? null : end, type, stored),
            Periods.endGap(options, resolution));
    if (session.holds(
        "%1$s::%3$s >= %2$s::%3$s"
            .formatted(
                Sql.literal(periods.minValidFrom()),
                Sql.literal(requireNonNullElse(periods.openEnd(), "infinity")),
                type.sql()))) {
      throw Refusal.badOption("min_valid_from is not before max_valid_to", "Give an earlier time.");
    }
    return periods;
  }

  private String openEnd(String from, String to) throws SQLException {
    String asked = options.maxValidTo();
    if (asked != null) {
      return asked;
    }
    Declaration prior = existingTable.prior();
    Table table = existingTable.given();
    if (table != null
        && prior != null
        && prior.options().history()
        && (prior.options().maxValidTo() == null || !prior.created())) {
      return requireNonNullElse(prior.periods().openEnd(), "none");
    }
    String found =
        table != null && (prior == null || !prior.created())
            ? new TableContents(session, table.name())
                .openEnd(from, to, options.layout().has(Layout.Habit.ENDS_ARE_PAST))
            : null;
    return requireNonNullElse(
        found, options.layout().has(Layout.Habit.NULL_END) ? "none" : "9999-12-31");
  }

  private @Nullable String time(
      String option, @Nullable String given, TimeType type, String storedAs) throws SQLException {
    return given == null
        ? null
        : session
            .evaluate(
                "SELECT scd._checked_time('%s', %s, '%s')::%s::text AS time"
                    .formatted(option, Sql.literal(given), type.sql(), storedAs))
            .text("time");
  }

  private Flag flag(Map<Service, String> service) throws SQLException {
    String name = service.get(Service.CURRENT);
    Table table = existingTable.given();
    Declaration prior = existingTable.prior();
    if (name == null || table == null || table.find(name).isEmpty()) {
      return Flag.BOOLEAN;
    }
    if (prior != null && name.equals(prior.service().get(Service.CURRENT))) {
      return prior.flag();
    }
    return Flag.of(table.require(name), new TableContents(session, table.name()).sample(name));
  }
}
