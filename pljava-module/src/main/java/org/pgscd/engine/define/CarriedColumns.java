package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Changes;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.sql.Sql;

/** Settles which source columns a dimension holds, in what role, and whether their types agree. */
public record CarriedColumns(
    Options options,
    SourceTable sourceTable,
    ExistingTable existingTable,
    Map<Service, String> service) {

  /**
   * The key, then the columns carried before in their old order, then the new ones.
   *
   * @param stillFilling columns that the ledger says came late
   */
  public List<Carried> settle(Set<String> stillFilling) {
    List<Carried> carried = new ArrayList<>();
    roles()
        .forEach(
            (source, role) ->
                carried.add(carry(sourceTable.source().require(source), role, stillFilling)));
    Declaration prior = existingTable.prior();
    if (prior != null) {
      List<String> before = prior.carried().stream().map(Carried::name).toList();
      carried.sort(
          Comparator.comparingInt(
              column ->
                  column.role() == Role.KEY
                      ? -1
                      : before.contains(column.name())
                          ? before.indexOf(column.name())
                          : before.size()));
      checkNoneMissing(prior, carried);
    }
    return carried;
  }

  private Map<String, Role> roles() {
    Map<String, Role> named = new LinkedHashMap<>();
    options
        .roles()
        .forEach(
            (role, names) ->
                names.forEach(
                    typed -> {
                      String name = inSource(typed);
                      if (options.exclude().stream().anyMatch(name::equalsIgnoreCase)) {
                        throw Refusal.badOption(
                            "column \"%s\" is named in both %s and exclude"
                                .formatted(name, Spelling.word(role)),
                            "Give each column one role.");
                      }
                      Role other = named.put(name, role);
                      if (other != null) {
                        throw Refusal.badOption(
                            "column \"%s\" is named in both %s and %s"
                                .formatted(name, Spelling.word(other), Spelling.word(role)),
                            "Give each column one role.");
                      }
                    }));
    Map<String, Role> roles = new LinkedHashMap<>(named);
    roles.values().removeIf(role -> role != Role.KEY);
    List<String> steering = sourceTable.steering();
    for (String name : sourceTable.source().columns().keySet()) {
      Role role = named.containsKey(name) ? named.get(name) : defaultRole(name, steering);
      if (role != null) {
        roles.putIfAbsent(name, options.history() ? role : role.withoutHistory());
      }
    }
    return roles;
  }

  private String inSource(String typed) {
    Declaration prior = existingTable.prior();
    if (sourceTable.source().find(typed).isEmpty()
        && prior != null
        && existingTable.filled()
        && prior.carried().stream().anyMatch(column -> column.source().equalsIgnoreCase(typed))) {
      throw missing(typed);
    }
    return sourceTable.source().require(typed).name();
  }

  private @Nullable Role defaultRole(String name, List<String> steering) {
    Table table = existingTable.given();
    Optional<Column> existing = table == null ? Optional.empty() : table.find(name);
    if ((existing.isPresent() && existing.get().computed())
        || (options.excludes(name) && !steering.contains(name))) {
      return null;
    }
    if (steering.contains(name)) {
      boolean copied = existing.isPresent() && !service.containsValue(existing.get().name());
      return !copied ? null : options.history() ? Role.IGNORE : Role.OVERWRITE;
    }
    return options.roles().containsKey(Role.TRACK) ? null : Role.TRACK;
  }

  private Carried carry(Column source, Role role, Set<String> stillFilling) {
    Column existing = inTable(source);
    String name = existing == null ? source.name() : existing.name();
    checkNoClash(name);
    if (role == Role.KEY && (existing == null ? source : existing).equality() == null) {
      throw SourceTable.unusable(
          sourceTable.source(),
          source,
          "A key needs a type with a true equality. A staging view can cast it.");
    }
    Table given = existingTable.given();
    if (role == Role.KEY && existing == null && given != null && existingTable.prior() == null) {
      given.require(name);
    }
    Declaration prior = existingTable.prior();
    if (role == Role.KEY
        && existing == null
        && prior != null
        && existingTable.filled()
        && requireNonNull(options.roles().get(Role.KEY)).size() > prior.key().size()) {
      throw Refusal.badOption(
          "key column \"%s\" is not in table %s yet".formatted(name, options.label()),
          "Run ALTER TABLE %s ADD %s %s, give every row its value, and declare the dimension again."
              .formatted(Sql.name(options.table()), Sql.name(name), source.baseType()));
    }
    Carried before = prior == null ? null : prior.carried(name).orElse(null);
    if (existing != null && given != null) {
      checkType(source, existing, before);
    }
    boolean cameLate =
        existingTable.filled()
            && (existing == null || prior != null || stillFilling.contains(name));
    if (before != null && existing != null) {
      cameLate = before.addedLater();
    }
    // The other roles take every new value anyway.
    boolean waitsForValue = role.takesFirst() || role == Role.TRACK;
    return new Carried(
        name, source.name(), role, source.baseType(), cameLate && waitsForValue, null);
  }

  /** A source may have two columns that differ only in case; neither may take the other's place. */
  private @Nullable Column inTable(Column source) {
    Table table = existingTable.table();
    return table == null
        ? null
        : table
            .find(source.name())
            .filter(
                found ->
                    found.name().equals(source.name())
                        || !sourceTable.source().columns().containsKey(found.name()))
            .filter(
                found -> found.name().equals(source.name()) || !service.containsValue(found.name()))
            .orElse(null);
  }

  private void checkNoClash(String name) {
    service.forEach(
        (role, taken) -> {
          if (taken.equals(name)) {
            throw Refusal.badOption(
                "column \"" + name + "\" of " + options.source() + " clashes with a service column",
                "Rename the service column with columns => '{\"%s\": \"another_name\"}', or rename the source's in a view."
                    .formatted(Spelling.word(role)));
          }
        });
  }

  /** {@link TypeChanges} has followed what it can. */
  private void checkType(Column source, Column existing, @Nullable Carried before) {
    String type = source.baseType();
    if (!Capacity.related(type, existing.baseType())
        && (before == null || !Capacity.holds(existing.baseType(), type))) {
      throw new Refusal(
          SqlState.BAD_TYPE,
          "column \"%s\" of %s is of type %s, which dimension %s cannot take"
              .formatted(source.name(), options.source(), source.declaredType(), options.label()),
          "Its own column is of type " + existing.declaredType() + ".",
          "Cast it to that type in a staging view, or name it in exclude.");
    }
  }

  private void checkNoneMissing(Declaration prior, List<Carried> carried) {
    // A track list may drop a column. But if it gains one too, the two may be the same.
    if (existingTable.malleable()
        || (options.roles().containsKey(Role.TRACK)
            && Changes.between(prior, carried).added().isEmpty())) {
      return;
    }
    Set<String> kept = carried.stream().map(Carried::name).collect(Collectors.toSet());
    for (Carried before : prior.carried()) {
      if (!kept.contains(before.name())
          && !options.excludes(before.source())
          && sourceTable.source().find(before.source()).isEmpty()) {
        throw missing(before.source());
      }
    }
  }

  private Refusal missing(String column) {
    return new Refusal(
        SqlState.NO_COLUMN,
        "column \"" + column + "\" of " + options.source() + " does not exist",
        "Dimension " + options.label() + " holds it.",
        "If it was renamed, declare renamed_columns => '{\"%s\": \"new_name\"}' (renamedColumns in a changelog). If it is gone, name it in exclude and in no other option: its stored values stay."
            .formatted(column));
  }
}
