package org.pgscd.engine.define;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.catalog.TableContents;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.ExistingTable;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.UnknownMember;

/** Settles which row is a dimension's unknown member. */
record UnknownMembers(
    Session session,
    Options options,
    ExistingTable existingTable,
    Map<Service, String> service,
    List<Carried> carried) {
  @Nullable UnknownMember settle() throws SQLException {
    List<Document.Member> values = options.unknownMember();
    if (values == null) {
      return null;
    }
    String column = service.get(Service.SURROGATE);
    if (column == null) {
      throw Refusal.badOption(
          "an unknown member needs a surrogate key, and dimension " + options.label() + " has none",
          "Add one with columns => '{\"surrogate\": ...}'.");
    }
    String surrogate = requireNonNullElse(given(values, column), "-1");
    List<String> names =
        carried.stream().filter(part -> part.role() == Role.KEY).map(Carried::name).toList();
    TableContents contents = new TableContents(session, options.table());
    Optional<List<String>> stored =
        existingTable.filled() ? contents.keyOf(column, surrogate, names) : Optional.empty();
    if (stored.isPresent()) {
      return new UnknownMember(surrogate, stored.get());
    }

    List<String> key = new ArrayList<>();
    for (String name : names) {
      String value = given(values, name);
      if (value == null) {
        throw Refusal.badOption(
            "unknown_member has no value for key column \"" + name + "\"",
            "Give it one that no real key has, such as -1.");
      }
      key.add(value);
    }
    if (existingTable.filled() && contents.hasKey(names, key)) {
      throw Refusal.badOption(
          "dimension " + options.label() + " already has a row with the key of unknown_member",
          "Give that row's surrogate key as \""
              + column
              + "\" in unknown_member, or choose another key.");
    }
    return new UnknownMember(surrogate, key);
  }

  private static @Nullable String given(List<Document.Member> values, String column) {
    List<String> names = values.stream().map(Document.Member::name).toList();
    return Spelling.match(column, names)
        .map(name -> values.get(names.indexOf(name)).text())
        .orElse(null);
  }
}
