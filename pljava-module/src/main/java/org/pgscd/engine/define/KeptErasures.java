package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.sql.Sql;

/** Carries the erasures of a ledger over to the new one that replaces it. */
record KeptErasures(Session session, Declaration declaration) {
  /** Holds the marks meanwhile. Unlike a temporary table, it can be used beside shards. */
  private static final String SETTING = "'scd.erasures'";

  /** Sets them aside, and says whether there are any. */
  boolean setAside(Table ledger) throws SQLException {
    boolean any =
        session
            .evaluate(
                "SELECT set_config(%s, coalesce(jsonb_agg(mark)::text, ''), true) <> '' AS found FROM (SELECT to_jsonb(l.*) AS mark FROM %s l WHERE _kind = 'erased') m"
                    .formatted(SETTING, Sql.name(ledger.name())))
            .isTrue("found");
    if (any && !new Catalog(session).hasKey(ledger.name(), declaration.key())) {
      throw new Refusal(
          SqlState.BAD_OPTION,
          "key of dimension " + declaration.options().label() + " cannot change",
          "Its erasures are kept under the old key.",
          "Run DROP TABLE %s, declare the dimension, and erase those people again under the new key before it is merged."
              .formatted(Sql.name(ledger.name())));
    }
    return any;
  }

  void putBack(Table ledger) throws SQLException {
    List<String> columns = new ArrayList<>(List.of("_at", "_kind", "_columns"));
    declaration.carried().forEach(column -> columns.add(Sql.name(Spelling.beside(column.name()))));
    session.execute(
        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM jsonb_populate_recordset(NULL::%1$s, current_setting(%3$s)::jsonb)"
            .formatted(Sql.name(ledger.name()), Sql.list(columns), SETTING));
  }
}
