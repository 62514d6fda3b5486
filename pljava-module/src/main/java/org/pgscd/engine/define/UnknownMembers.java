package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.catalog.TableContents;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.UnknownMember;

/** Settles which rows are a dimension's unknown members. */
record UnknownMembers(
    Session session,
    Options options,
    ExistingTable existingTable,
    Map<Service, String> service,
    List<Carried> carried) {
  /**
   * Those that are declared, and then those that were adopted.
   *
   * @param foreignRows whether the table is being adopted
   */
  List<UnknownMember> settle(boolean foreignRows) throws SQLException {
    String column = service.get(Service.SURROGATE);
    if (column == null && options.unknownMembers().isEmpty()) {
      return List.of();
    } else if (column == null) {
      throw Refusal.badOption(
          "an unknown member needs a surrogate key, and dimension " + options.label() + " has none",
          "Add one with columns => '{\"surrogate\": ...}'.");
    }
    List<UnknownMember> members = new ArrayList<>();
    List<String> declared = declaredSurrogates(column);
    for (List<Document.Member> values : options.unknownMembers()) {
      UnknownMember member = declared(values, column, declared.get(members.size()));
      if (members.stream()
          .anyMatch(
              other ->
                  other.surrogate().equals(member.surrogate())
                      || (!member.key().isEmpty() && other.key().equals(member.key())))) {
        throw Refusal.badOption(
            "two entries of unknown_member have one key or one surrogate key",
            "Give each its own.");
      }
      members.add(member);
    }
    List<String> adopted = new ArrayList<>(adoptedSurrogates(column, foreignRows));
    adopted.removeAll(declared);
    for (String surrogate : adopted) {
      stored(column, surrogate).ifPresent(members::add);
    }
    if (foreignRows && !adopted.isEmpty()) {
      session.raise(
          SqlState.NOTICE,
          "rows of dimension "
              + options.label()
              + " with negative surrogate keys are unknown members",
          "They are " + String.join(", ", adopted) + ".",
          "No merge changes them, and source rows with their keys are ignored.");
    }
    return members;
  }

  /**
   * An entry that gives none keeps the one that its key has, or takes the next of -1, -2 and so on.
   */
  private List<String> declaredSurrogates(String column) {
    List<Optional<String>> known =
        options.unknownMembers().stream()
            .map(values -> given(values, column).or(() -> formerSurrogate(values)))
            .toList();
    Set<String> taken = new HashSet<>();
    known.forEach(surrogate -> surrogate.ifPresent(taken::add));
    List<String> surrogates = new ArrayList<>();
    for (Optional<String> surrogate : known) {
      surrogates.add(
          surrogate.orElseGet(
              () ->
                  Stream.iterate(-1, n -> n - 1)
                      .map(String::valueOf)
                      .filter(taken::add)
                      .findFirst()
                      .orElseThrow()));
    }
    return surrogates;
  }

  private Optional<String> formerSurrogate(List<Document.Member> values) {
    List<String> key = keyNames().stream().flatMap(name -> given(values, name).stream()).toList();
    return formerMembers().stream()
        .filter(member -> !key.isEmpty() && member.key().equals(key))
        .map(UnknownMember::surrogate)
        .findFirst();
  }

  private List<UnknownMember> formerMembers() {
    Declaration prior = existingTable.prior();
    return prior == null || !existingTable.filled() ? List.of() : prior.unknownMembers();
  }

  private List<String> adoptedSurrogates(String column, boolean foreignRows) throws SQLException {
    Table table = existingTable.table();
    Declaration prior = existingTable.prior();
    if (foreignRows) {
      boolean numbered =
          table != null
              && table
                  .find(column)
                  .filter(found -> found.baseType().matches("smallint|integer|bigint|numeric.*"))
                  .isPresent();
      return numbered ? contents().reservedSurrogates(column, keyNames()) : List.of();
    }
    return formerMembers().stream()
        .skip(prior == null ? 0 : prior.declaredMembers().size())
        .map(UnknownMember::surrogate)
        .toList();
  }

  private UnknownMember declared(List<Document.Member> values, String column, String surrogate)
      throws SQLException {
    Optional<UnknownMember> stored = stored(column, surrogate);
    if (stored.isPresent()) {
      return stored.get();
    }
    List<String> key = new ArrayList<>();
    for (String name : keyNames()) {
      key.add(
          given(values, name)
              .orElseThrow(
                  () ->
                      Refusal.badOption(
                          "unknown_member has no value for key column \"" + name + "\"",
                          "Give it one that no real key has, such as -1.")));
    }
    if (existingTable.filled() && contents().hasKey(keyNames(), key)) {
      throw Refusal.badOption(
          "dimension " + options.label() + " already has a row with the key of unknown_member",
          "Give that row's surrogate key as \""
              + column
              + "\" in unknown_member, or choose another key.");
    }
    return new UnknownMember(surrogate, key);
  }

  private Optional<UnknownMember> stored(String column, String surrogate) throws SQLException {
    return existingTable.filled()
        ? contents()
            .keyOf(column, surrogate, keyNames())
            .map(key -> new UnknownMember(surrogate, key))
        : Optional.empty();
  }

  private TableContents contents() {
    return new TableContents(session, options.table());
  }

  private List<String> keyNames() {
    return carried.stream().filter(part -> part.role() == Role.KEY).map(Carried::name).toList();
  }

  private static Optional<String> given(List<Document.Member> values, String column) {
    List<String> names = values.stream().map(Document.Member::name).toList();
    return Spelling.match(column, names).map(name -> values.get(names.indexOf(name)).text());
  }
}
