package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** A dimension that an upgrade cannot migrate stays whole, and "scd apply" finishes it. */
class UnfinishedUpgradeTest {
  private static final String CHANGELOG =
      """
      --liquibase formatted sql
      --changeset test:d
      CREATE TABLE s AS SELECT 1 AS id, 'A' AS v, date '2024-01-01' + n AS at FROM unnest('{0,2}'::int[]) n;
      SELECT scd.define('d', 's', '{id}', effective_at => 'at', time_zone => 'UTC');
      """;
  private static final String LEFT = "Dimension d is left until its owner runs \"scd apply\"";

  @OnBothHosts
  void whileItsTableIsAway(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host)) {
      fill(w.url());
      w.run("ALTER TABLE d RENAME TO away");
      assertThat(w.scd("upgrade").orThrow()).contains(LEFT);
      w.run("ALTER TABLE away RENAME TO d");
      assertThatApplyFinishes(w.url());
    }
  }

  @Test
  void whileRowSecurityHidesItsRows() throws Exception {
    try (Warehouse w = Warehouse.empty()) {
      String owner = w.newRole();
      String url = w.url(owner);
      w.run("ALTER DATABASE %s OWNER TO %s".formatted(w.name(), owner));
      PreviousRelease.THIRD.jar().run("install", "--host", "portable", "--url", url).orThrow();
      fill(url);
      w.run("ALTER TABLE d ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
      assertThat(Cli.at(url, "upgrade").orThrow()).contains(LEFT + ": row security hides");
      assertThat(Cli.at(url, "apply").err()).contains("row security hides");
      w.run("ALTER TABLE d NO FORCE ROW LEVEL SECURITY");
      assertThatApplyFinishes(url);
    }
  }

  @OnBothHosts
  void aCancelledMigrationEndsTheUpgrade(Host host) throws Exception {
    try (Warehouse w = Warehouse.of(PreviousRelease.THIRD, host);
        Client holder = w.connect()) {
      fill(w.url());
      holder.run("BEGIN; LOCK _scdlog_d IN SHARE MODE");
      Process upgrade = new Jar(Jar.BUILT).start(Map.of(), "upgrade", "--url", w.url());
      String waiting = "FROM pg_locks WHERE relation = '_scdlog_d'::regclass AND NOT granted";
      Warehouse.await(w, "SELECT 1 " + waiting);
      w.run("SELECT pg_cancel_backend(pid) " + waiting);
      assertThat(Jar.finish(upgrade).exitCode()).isEqualTo(1);
      assertThat(w.one("SELECT version FROM scd.installation")).isEqualTo("3.0.0");
    }
  }

  private void fill(String url) throws IOException, SQLException {
    PreviousRelease.THIRD.apply(CHANGELOG, url);
    try (Client client = new Client(url)) {
      client.run("SELECT scd2_merge('d')");
    }
  }

  /** Only the ledger knows that A was seen again after the late row's time. */
  private static void assertThatApplyFinishes(String url) throws SQLException {
    Cli.at(url, "apply").orThrow();
    try (Client client = new Client(url)) {
      client.run("TRUNCATE s; INSERT INTO s VALUES (1, 'B', '2024-01-02'); SELECT scd2_merge('d')");
      assertThat(client.run("SELECT v FROM d ORDER BY valid_from")).containsExactly("A", "B", "A");
    }
  }
}
