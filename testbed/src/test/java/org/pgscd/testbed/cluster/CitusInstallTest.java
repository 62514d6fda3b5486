package org.pgscd.testbed.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.Server;

class CitusInstallTest {
  private static final String OURS =
      """
      SELECT to_regnamespace('scd'), to_regnamespace('sqlj'), to_regproc('scd2_merge'),
             (SELECT count(*) FROM pg_db_role_setting)
      """;

  @OnBothHosts
  void workersGetNothingAndNeedNoJvm(Host host) throws Exception {
    Warehouse.local(Warehouse.server());
    Warehouse.require(host);
    assumeTrue(Warehouse.available("citus"), "Citus is not installed in " + Warehouse.server());
    try (Server coordinator = Server.start(Map.of("shared_preload_libraries", "citus"));
        Server worker =
            Server.start(
                Map.of(
                    "shared_preload_libraries",
                    "citus",
                    "pljava.libjvm_location",
                    "/no/libjvm.so"));
        Client onCoordinator = new Client(coordinator.url("postgres", "postgres"));
        Client onWorker = new Client(worker.url("postgres", "postgres"))) {
      String url = coordinator.url("postgres", "postgres");
      onWorker.run("CREATE EXTENSION citus");
      onCoordinator.run("CREATE EXTENSION citus");
      onCoordinator.run(
          "SELECT citus_set_coordinator_host('127.0.0.1', " + coordinator.port() + ")");
      onCoordinator.run("SELECT citus_add_node('127.0.0.1', " + worker.port() + ")");
      onCoordinator.run(
          "CREATE TABLE s (id int, v text); SELECT create_distributed_table('s', 'id')");
      onCoordinator.run("INSERT INTO s SELECT id, 'A' FROM generate_series(1, 10) id");

      Cli.at(url, "install", "--host", host.toString()).orThrow();
      try (Client client = new Client(url)) {
        client.run("SELECT scd.define('d', 's', '{id}')");
        client.run("UPDATE scd.installation SET build = 'earlier'");
        assertThat(Cli.at(url, "upgrade").orThrow())
            .contains("Installed")
            .doesNotContain("Dimension");
        assertThat(client.one("SELECT inserted FROM scd2_merge('d')")).isEqualTo("10");
      }
      assertThat(onWorker.one(OURS)).isEqualTo("NULL | NULL | NULL | 0");
      Cli.at(url, "doctor").orThrow();
      Cli.at(url, "uninstall", "--force").orThrow();
    }
  }
}
