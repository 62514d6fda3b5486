package org.pgscd.installer.change;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.pgscd.engine.run.Engine;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Host;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;

/**
 * Carries out declarations from outside the server, which on the portable host means running the
 * engine.
 */
public record Declarations(Jdbc jdbc, Consumer<ServerMessage> notices) {

  /** Runs a call of scd.define, on either host. */
  void declare(String call) throws SQLException {
    openQueue();
    try (Statement statement = jdbc.connection().createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(call);
      ServerMessage.relay(statement.getWarnings(), notices);
    }
    carryOutQueued();
  }

  /** Lets scd.define queue its requests on the portable host, where it would else refuse. */
  public void openQueue() throws SQLException {
    jdbc.execute(
        "SELECT set_config('scd.declarations', coalesce(nullif(current_setting('scd.declarations', true), ''), '[]'), false)");
  }

  public void carryOutQueued() throws SQLException {
    List<String> requests =
        jdbc.texts(
            "SELECT jsonb_array_elements(nullif(current_setting('scd.declarations', true), '')::jsonb)");
    if (!requests.isEmpty()) {
      jdbc.execute("SET scd.declarations = '[]'");
      String build = matchingInstallation().build();
      for (String request : requests) {
        engine().storePlans(engine().define(request), build);
      }
    }
  }

  /** Makes a dimension follow its source's columns, and on the portable host plans it anew. */
  void refresh(String label) throws SQLException {
    Installation installation = matchingInstallation();
    engine().follow(label);
    if (installation.host() == Host.PORTABLE) {
      engine().storePlans(label, installation.build());
    }
  }

  /** Brings what is stored of a dimension to this release, and to its source's columns. */
  public void follow(String label) throws SQLException {
    engine().follow(label);
  }

  /** Plans a dimension anew for the portable host, and changes nothing else. */
  public void replan(String label, String build) throws SQLException {
    engine().storePlans(label, build);
  }

  private Engine engine() {
    return new Engine(new JdbcSession(jdbc, notices));
  }

  private Installation matchingInstallation() throws SQLException {
    Installation installation = Installation.require(jdbc);
    if (!installation.version().equals(Installation.ownVersion())) {
      throw Failure.refused(
          "this database has pgscd "
              + installation.version()
              + ", and this installer is "
              + Installation.ownVersion(),
          "Run \"scd upgrade\" first.");
    }
    return installation;
  }
}
