package org.pgscd.extension;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.Engine;

/**
 * Carries out declarations from outside the server, which on the portable host means running the
 * engine.
 */
public record Declarations(Jdbc jdbc, Consumer<ServerMessage> notices) {

  /** Runs a call of scd.define, on either host. */
  void declare(String call) throws SQLException {
    jdbc.inTransaction(
        () -> {
          boolean wasOpen = jdbc.holds("current_setting('scd.declarations', true) <> ''");
          if (!wasOpen) {
            openQueue();
          }
          try (Statement statement = jdbc.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(call);
            ServerMessage.relay(statement.getWarnings(), notices);
          }
          carryOutQueued();
          if (!wasOpen) {
            jdbc.execute("SET LOCAL scd.declarations = ''");
          }
        });
  }

  /**
   * Lets scd.define queue its requests on the portable host, where it would else refuse, until this
   * transaction ends.
   */
  public void openQueue() throws SQLException {
    jdbc.execute("SET LOCAL scd.declarations = '[]'");
  }

  /** For a backend that is ours alone, where changesets may also run outside a transaction. */
  public void openQueueForSession() throws SQLException {
    jdbc.execute("SET scd.declarations = '[]'; SET scd.declarations_last = 'session'");
  }

  public void carryOutQueued() throws SQLException {
    List<String> requests =
        jdbc.texts(
            "SELECT jsonb_array_elements(nullif(current_setting('scd.declarations', true), '')::jsonb)");
    if (!requests.isEmpty()) {
      jdbc.execute(
          "SELECT set_config('scd.declarations', '[]', current_setting('scd.declarations_last', true) IS DISTINCT FROM 'session')");
      String build = Installation.requireCurrent(jdbc).build();
      for (String request : requests) {
        Optional<String> link = jdbc.text("SELECT ?::text::jsonb -> 'link'", request);
        if (link.isPresent()) {
          jdbc.rows("SELECT scd._add_link(?::text::jsonb)", link.get());
        } else {
          jdbc.inTransaction(() -> engine().storePlans(engine().define(request), build));
        }
      }
    }
  }

  /**
   * Carries out the oldest declaration that this role has filed, in the open transaction. One that
   * is refused stays, with its error.
   */
  public Optional<Filed> carryOutFiled() throws SQLException {
    List<Map<String, @Nullable Object>> waiting =
        jdbc.rows(
            "SELECT id, dimension, request FROM scd._filing WHERE error IS NULL ORDER BY id LIMIT 1 FOR UPDATE");
    if (waiting.isEmpty()) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> filing = waiting.get(0);
    Installation installation = Installation.requireCurrent(jdbc);
    Optional<ServerMessage> refusal =
        jdbc.failureOf(
                () -> {
                  String label = engine().define(String.valueOf(filing.get("request")));
                  if (installation.host() == Host.PORTABLE) {
                    engine().storePlans(label, installation.build());
                  }
                  jdbc.rows(
                      "DELETE FROM scd._filing WHERE id = ? OR id < ? AND dimension = ?",
                      filing.get("id"),
                      filing.get("id"),
                      label);
                })
            .map(ServerMessage::of);
    if (refusal.isPresent()) {
      jdbc.rows(
          "UPDATE scd._filing SET error = ? WHERE id = ?",
          refusal.get().format("ERROR"),
          filing.get("id"));
    }
    return Optional.of(new Filed(String.valueOf(filing.get("dimension")), refusal.orElse(null)));
  }

  /** A filed declaration that was carried out, unless it has an error. */
  public record Filed(String dimension, @Nullable ServerMessage error) {}

  /**
   * Makes a dimension follow its source's columns, and on the portable host plans it anew. Returns
   * false if its table is gone and cannot be made yet.
   */
  public boolean refresh(String label) throws SQLException {
    Installation installation = Installation.requireCurrent(jdbc);
    if (!engine().recreateIfGone(label)) {
      return false;
    }
    engine().follow(label);
    if (installation.host() == Host.PORTABLE) {
      engine().storePlans(label, installation.build());
    }
    return true;
  }

  public Engine engine() {
    return new Engine(new JdbcSession(jdbc, notices));
  }
}
