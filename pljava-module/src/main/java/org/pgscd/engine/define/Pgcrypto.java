package org.pgscd.engine.define;

import java.sql.SQLException;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Layout;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Sql;

/** The extension that one layout's hash needs. */
record Pgcrypto(Session session) {
  void installFor(Declaration declaration) throws SQLException {
    Options options = declaration.options();
    if (!options.layout().has(Layout.Habit.SHA1_HASH)
        || !declaration.service().containsKey(Service.HASH)
        || new Catalog(session).cryptoSchema() != null) {
      return;
    }
    if (!session.holds("has_database_privilege(current_database(), 'CREATE')")) {
      throw new Refusal(
          SqlState.NOT_PERMITTED,
          "the hash of layout " + Spelling.word(options.layout()) + " needs the extension pgcrypto",
          "As the database's owner, run CREATE EXTENSION pgcrypto. Or omit the hash with columns => '{\"hash\": null}'.");
    }
    session.execute(
        "CREATE EXTENSION pgcrypto SCHEMA "
            + (session.holds("to_regnamespace('public') IS NULL")
                ? Sql.name(options.table().schema())
                : "public"));
  }
}
