package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.LocalServer;
import org.pgscd.testbed.server.Server;

/** Roles that are no superusers, as on a managed service. Each hint is pasted as it is printed. */
class ManagedServerTest {
  private static final String ZONES = "SELECT dimension, time_zone FROM scd.dimension ORDER BY 1";

  @TempDir Path folder;

  private Cli declare(String url, String dimension, String more, String... options)
      throws IOException {
    Path changelog =
        Files.writeString(
            folder.resolve(dimension + ".yaml"),
            "databaseChangeLog: [{changeSet: {id: 1, author: a, changes: [{scdDimension: {dimension: %s, source: s, key: id%s}}]}}]"
                .formatted(dimension, more));
    return options.length == 0
        ? Cli.at(url, "apply", changelog.toString())
        : Cli.at(url, "apply", changelog.toString(), options[0]);
  }

  private static String statements(String hint) {
    assertThat(hint).contains("run: ");
    return hint.substring(hint.lastIndexOf("run: ") + "run: ".length());
  }

  private static void psql(String url, String sql) throws IOException {
    Dumps.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-c", sql, url);
  }

  @Test
  void aZoneThatCannotBeReadIsAskedFor() throws Exception {
    try (Server server = Server.start(Map.of("fsync", "off", "timezone", "Europe/Paris"));
        Client root = new Client(server.url("postgres", "postgres"))) {
      Warehouse.local(server);
      String admin = server.url("postgres", "admin");
      String etl = server.url("postgres", "etl");
      root.run(
          """
          CREATE ROLE admin LOGIN; CREATE ROLE etl LOGIN; ALTER DATABASE postgres OWNER TO admin;
          CREATE TABLE s (id int); GRANT SELECT ON s TO PUBLIC; CREATE SCHEMA etl AUTHORIZATION etl
          """);
      Cli.at(admin, "install").orThrow();

      String refusal = declare(admin, "b", "").err();
      assertThat(refusal).contains("needs a time zone", "timeZone", "ALTER DATABASE postgres");
      declare(admin, "a", ", timeZone: Asia/Tokyo").orThrow();
      declare(server.url("postgres", "postgres"), "c", "").orThrow();
      psql(etl, statements(declare(etl, "e", "").err()));
      declare(etl, "e", "").orThrow();
      psql(admin, statements(refusal));
      declare(admin, "b", "").orThrow();
      assertThat(root.run(ZONES))
          .containsExactly(
              "a | Asia/Tokyo", "b | Europe/Paris", "c | Europe/Paris", "etl.e | Europe/Paris");
    }
  }

  @OnBothHosts
  void aSuperusersInstallationReadsTheZoneForEveryRole(Host host) throws Exception {
    Warehouse.require(host);
    try (Server server = Server.start(Map.of("fsync", "off", "timezone", "Europe/Paris"))) {
      LocalServer local = Warehouse.local(server);
      String root = server.url("postgres", "postgres");
      String etl = server.url("postgres", "etl");
      Cli.at(root, "install", "--host", host.toString()).orThrow();
      psql(root, "CREATE ROLE etl LOGIN; GRANT CREATE ON SCHEMA public TO etl");
      psql(etl, "CREATE TABLE s (id int)");
      declare(etl, "a", "").orThrow();
      String log = local.socketFolder().resolve("log").toString();
      local.control("restart", "-w", "-m", "immediate", "-l", log, "-o", "-c timezone=Asia/Tokyo");
      declare(etl, "b", "").orThrow();
      try (Client client = new Client(etl)) {
        assertThat(client.run(ZONES)).containsExactly("a | Europe/Paris", "b | Asia/Tokyo");
      }
    }
  }

  @Test
  void installingNamesTheRightsThatItLacks() throws Exception {
    try (Warehouse w = Warehouse.empty()) {
      String role = w.newRole();
      w.run("GRANT CREATE ON DATABASE " + w.name() + " TO " + role);
      String refusal = Cli.at(w.url(role), "install").err();
      assertThat(refusal).contains("in schema public", "As role postgres");
      w.run(statements(refusal));
      Cli.at(w.url(role), "install").orThrow();

      w.run("UPDATE scd.installation SET build = 'earlier'");
      assertThat(Cli.at(w.url(w.newRole()), "upgrade").err()).contains("Connect as role " + role);
    }
  }

  @OnBothHosts
  void applyingNamesTheRightsThatItLacks(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE TABLE s (id int); GRANT SELECT ON s TO PUBLIC");
      String first = w.newRole();
      w.run(statements(declare(w.url(first), "a", "").err()));
      declare(w.url(first), "a", "").orThrow();

      String second = w.url(w.newRole());
      String refusal = declare(second, "b", "").err();
      assertThat(refusal).contains("cannot keep Liquibase's log", "as role " + first);
      try (Client owner = new Client(w.url(first))) {
        owner.run(statements(refusal));
      }
      refusal = declare(second, "b", "").err();
      assertThat(refusal).contains("may not create tables in schema public");
      w.run(statements(refusal));
      declare(second, "b", "").orThrow();

      w.run(statements(declare(second, "c", "", "--tracking-schema=logs").err()));
      declare(second, "c", "", "--tracking-schema=logs").orThrow();
      assertThat(w.run(ZONES)).containsExactly("a | UTC", "b | UTC", "c | UTC");
    }
  }

  @OnBothHosts
  void aRoleSchedulesItsOwnJobFromPgCronsDatabase(Host host) throws Exception {
    assumeTrue(Warehouse.available("pg_cron"), "pg_cron is not installed in " + Warehouse.server());
    try (Warehouse w = Warehouse.on(host)) {
      String role = w.newRole();
      w.run("CREATE TABLE s (id int); SELECT scd.define('d', 's', '{id}')");
      w.run("SELECT scd.grant_merge('d', '" + role + "')");
      try (Client here = new Client(w.url(role));
          Client there = new Client(Warehouse.server().url("postgres", role));
          Client admin = new Client(Warehouse.server().url("postgres", "postgres"))) {
        ServerMessage refusal = Warehouse.refusal(here, "SELECT scd.schedule('d', '0 0 1 1 *')");
        admin.run(refusal.detail().replaceFirst(".*run there: ", ""));
        there.run(statements(refusal.hint()));
        String jobs = "SELECT username, database FROM cron.job";
        assertThat(there.one(jobs)).isEqualTo(role + " | " + w.name());
        there.run(statements(Warehouse.refusal(here, "SELECT scd.unschedule('d')").hint()));
        assertThat(there.run(jobs)).isEmpty();
      }
    }
  }
}
