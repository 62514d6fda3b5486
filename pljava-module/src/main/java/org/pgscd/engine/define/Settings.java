package org.pgscd.engine.define;

import java.sql.SQLException;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Document;

/** The settings that a declaration is read and carried out under, whatever the caller's are. */
public record Settings(Session session, Document callers) {

  public static Settings enter(Session session) throws SQLException {
    Document callers =
        session.pairs(
            "SELECT name, pg_catalog.current_setting(name) FROM pg_catalog.unnest('{search_path,TimeZone,DateStyle,IntervalStyle,quote_all_identifiers,jit}'::pg_catalog.text[]) name");
    Settings settings = new Settings(session, callers);
    settings.set("search_path", "pg_catalog, pg_temp");
    settings.set("DateStyle", "ISO");
    settings.set("IntervalStyle", "postgres");
    settings.set("quote_all_identifiers", "off");
    // Compiling a query of the catalog takes longer than the whole declaration.
    settings.set("jit", "off");
    return settings;
  }

  public void set(String name, String value) throws SQLException {
    session.pairs(
        "SELECT 'value'::pg_catalog.text, pg_catalog.set_config(?, ?, true)", name, value);
  }

  /** After an error there is nothing to do: the rollback restores them. */
  public void leave() throws SQLException {
    for (String name : callers.values().keySet()) {
      set(name, callers.text(name));
    }
  }
}
