package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.sql.Sql;

/** Follows the columns whose types have changed since the prior declaration. */
record TypeChanges(Session session, Declaration prior, Table source, Table table, Table ledger) {
  /** Returns the columns that were converted by hand, and are NULL in the ledger for now. */
  Set<String> follow() throws SQLException {
    Set<String> converted = new HashSet<>();
    for (Carried carried : prior.carried()) {
      Column given = source.columns().get(carried.source());
      Column stored = table.columns().get(carried.name());
      Column kept = ledger.columns().get(Spelling.beside(carried.name()));
      if (given == null || stored == null || kept == null) {
        continue;
      }
      if (!kept.baseType().equals(stored.baseType())) {
        if (followTable(carried, kept, stored)) {
          converted.add(carried.name());
        }
      } else if (!given.baseType().equals(carried.sourceType())
          && !Capacity.fits(given.baseType(), stored.baseType())) {
        followSource(given, stored, kept);
      }
    }
    return converted;
  }

  private void followSource(Column given, Column stored, Column kept) throws SQLException {
    String label = prior.options().label();
    if (prior.options().distributeBy() != null
        && !Capacity.fits(stored.baseType(), given.baseType())) {
      throw new Refusal(
          SqlState.UNSUPPORTED,
          "column \"%s\" of distributed dimension %s can only widen"
              .formatted(stored.name(), label),
          "Cast it to " + stored.baseType() + " in a staging view.");
    }
    List<String> names =
        Stream.of(given.name(), stored.name(), kept.name(), stored.baseType(), given.baseType())
            .map(Sql::literal)
            .toList();
    session.execute(
        "SELECT scd._retype(%s, %s, %s, %s)"
            .formatted(
                Sql.literal(label),
                Sql.oid(source.name()),
                Sql.list(names),
                Capacity.holds(stored.baseType(), given.baseType())));
  }

  /** Nothing says how the owner converted the values, so the ledger takes them from the rows. */
  private boolean followTable(Carried carried, Column kept, Column stored) throws SQLException {
    if (carried.role() == Role.KEY) {
      if (!Capacity.related(kept.baseType(), stored.baseType())
          && !Capacity.related(kept.baseType(), "text")
          && !Capacity.related(stored.baseType(), "text")) {
        throw BindingChanges.needsAdoption(prior.options(), "the type of the key", "");
      }
      new AnalystViews(session, prior.options()).drop();
      return false;
    } else if (Capacity.holds(stored.baseType(), kept.baseType())) {
      return false;
    }
    session.execute(
        "ALTER TABLE %1$s ALTER %2$s TYPE %3$s USING NULL; DELETE FROM %1$s WHERE _kind = 'patch' AND _columns[1] = %4$s"
            .formatted(
                Sql.name(ledger.name()),
                Sql.name(kept.name()),
                stored.baseType(),
                Sql.literal(carried.name())));
    new SideTables(session, prior).restartJournal();
    return true;
  }
}
