package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.sql.Sql;

/** Checks the columns that a feed's options name, and settles which of them may be unstated. */
record ReadingColumns(Session session, Options options, SourceTable sourceTable) {
  List<Carried> settle(List<Carried> carried) throws SQLException {
    Reading reading = options.reading();
    Set<String> scope = new HashSet<>();
    for (String name : reading.missingWithin()) {
      Carried column = find(carried, name, "missing_within");
      if (column.role() != Role.KEY && reading.wholeHistory()) {
        throw Refusal.badOption(
            "column \"" + column.source() + "\" of missing_within is not in the key",
            "With on_missing => 'withdraw', a key's whole history must lie in one scope.");
      } else if (column.role() != Role.KEY && column.role() != Role.TRACK) {
        throw Refusal.badOption(
            "column \"" + column.source() + "\" of missing_within is in " + column.role().word(),
            "Each version must show its scope, so track the column or make it part of the key.");
      }
      scope.add(column.source());
    }
    checkCodes();

    Map<String, Document.Member> named = new HashMap<>();
    Document.Member others = null;
    for (Document.Member given : reading.unchanged()) {
      if (given.name().equals("*")) {
        others = given;
      } else if (given.name().equals("?") && given.text() != null) {
        sourceTable.source().require(given.text());
      } else {
        named.put(find(carried, given.name(), "unchanged").source(), given);
      }
    }
    Map<String, Optional<Carried.Marker>> byType = new HashMap<>();
    List<Carried> settled = new ArrayList<>();
    for (Carried column : carried) {
      boolean mustBeStated =
          column.role() == Role.KEY
              || scope.contains(column.source())
              || sourceTable.steering().contains(column.source());
      Document.Member given = named.get(column.source());
      Optional<Carried.Marker> marker = Optional.empty();
      if (given != null) {
        marker = Optional.of(namedMarker(column, given, mustBeStated));
      } else if (others != null && !mustBeStated) {
        if (!byType.containsKey(column.sourceType())) {
          byType.put(column.sourceType(), marker(others, column.sourceType()));
        }
        marker = requireNonNull(byType.get(column.sourceType()));
      }
      boolean listed = reading.listing() != null && !mustBeStated;
      settled.add(column.withMarker(marker.orElse(listed ? new Carried.Marker(null) : null)));
    }
    return settled;
  }

  private Carried find(List<Carried> carried, String name, String option) {
    String source = sourceTable.source().require(name).name();
    return carried.stream()
        .filter(column -> column.source().equals(source))
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.badOption(
                    "column \"" + source + "\" of " + option + " is not carried",
                    "Give it a role, or leave it out of " + option + "."));
  }

  private Carried.Marker namedMarker(Carried column, Document.Member given, boolean mustBeStated)
      throws SQLException {
    if (mustBeStated) {
      throw Refusal.badOption(
          "column \"" + column.source() + "\" cannot be left unchanged",
          "Each row must state its key, its scope and the columns that order it.");
    }
    return marker(given, column.sourceType())
        .orElseThrow(
            () ->
                Refusal.badOption(
                    "column \"%s\" of type %s cannot hold %s"
                        .formatted(column.source(), column.sourceType(), given.json()),
                    "Give the value as the source has it, or null."));
  }

  private Optional<Carried.Marker> marker(Document.Member given, String type) throws SQLException {
    if (given.text() == null) {
      return Optional.of(new Carried.Marker(null));
    }
    return Optional.ofNullable(
            session
                .evaluate(
                    "SELECT scd._marker(%s, %s) AS marker"
                        .formatted(Sql.literal(given.json()), Sql.literal(type)))
                .find("marker"))
        .map(Carried.Marker::new);
  }

  /** Has PostgreSQL refuse now a code that the column's type cannot read. */
  private void checkCodes() throws SQLException {
    Column deleted = sourceTable.deleted();
    for (String code : options.reading().deletedWhen()) {
      session.holds(Sql.literal(code) + "::" + requireNonNull(deleted).baseType() + " IS NULL");
    }
  }
}
