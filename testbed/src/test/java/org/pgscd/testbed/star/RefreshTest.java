package org.pgscd.testbed.star;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.Dumps;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** The star from a changelog and the command line, beside other sessions and roles. */
class RefreshTest {
  private static final String TABLES =
      """
      CREATE TABLE s AS SELECT 1 AS id, 'Lyon' AS city, date '2024-01-01' AS at;
      CREATE TABLE sale AS SELECT 1 AS buyer, 2 AS seller, date '2024-02-01' AS sold_on, NULL::bigint AS buyer_key, NULL::bigint AS seller_key;
      """;

  private static final String STAR =
      TABLES
          + "SELECT scd.define('d', 's', '{id}', effective_at => 'at', views => true), scd.link('sale', 'd', '{buyer}', 'sold_on', 'buyer_key')";

  private static final String CHANGELOG =
      """
      databaseChangeLog:
        - changeSet:
            id: star
            author: a
            runOnChange: true
            changes:
              - scdDimension: {dimension: d, source: s, key: id, effectiveAt: at}
              - scdFact:
                  table: sale
                  links:
                    - {dimension: d, key: buyer, occurredAt: sold_on, surrogate: buyer_key}
      """;

  private static final String SELLER =
      "              - {infer: true, dimension: d, key: [seller], occurredAt: sold_on, surrogate: seller_key}\n";
  private static final String LINKS = "SELECT surrogate, infer FROM scd.fact ORDER BY 1";
  private static final String WAITING =
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = '%s'";

  private static final String ADVISORY_LOCKS =
      "SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory' AND datname = current_database()";

  @TempDir Path folder;

  private Cli apply(Warehouse w, String file, String changelog) throws IOException {
    return w.scd("apply", Files.writeString(folder.resolve(file), changelog).toString());
  }

  @OnBothHosts
  void aChangelogDeclaresTheLinksAndOneCommandRefreshesThem(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(TABLES);
      apply(w, "star.yaml", CHANGELOG + SELLER).orThrow();
      assertThat(w.run(LINKS)).containsExactly("buyer_key | f", "seller_key | t");
      Cli refresh = w.scd("refresh");
      assertThat(refresh.orThrow())
          .containsPattern("d +dimension +succeeded +1 ")
          .containsPattern("sale +fact +succeeded +1 ");
      assertThat(refresh.err().lines())
          .containsExactly("Merging d", "Inferring members for sale", "Keying sale");
      assertThat(w.one("SELECT buyer_key, seller_key FROM sale")).isEqualTo("1 | 2");

      w.run("INSERT INTO s DEFAULT VALUES");
      refresh = w.scd("refresh");
      assertThat(refresh.exitCode()).isEqualTo(1);
      assertThat(refresh.out()).containsPattern("sale +fact +skipped");
      Cli status = w.scd("status", "--check");
      assertThat(status.exitCode()).isEqualTo(1);
      assertThat(status.out())
          .contains("d is failing", "sale was skipped", "since dimension d failed");
      w.run("DELETE FROM s WHERE id IS NULL");
      w.scd("refresh").orThrow();
      w.scd("status", "--check").orThrow();

      apply(w, "star.yaml", CHANGELOG).orThrow();
      assertThat(w.run(LINKS)).containsExactly("buyer_key | f");
      assertThat(apply(w, "star.yaml", CHANGELOG.replace("occurredAt", "occuredAt")).err())
          .contains("\"occurredAt\"");
      apply(
              w,
              "star.xml",
              """
              <databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog" xmlns:ext="http://www.liquibase.org/xml/ns/dbchangelog-ext"
                  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                  xsi:schemaLocation="http://www.liquibase.org/xml/ns/dbchangelog http://www.liquibase.org/xml/ns/dbchangelog/dbchangelog-latest.xsd
                                      http://www.liquibase.org/xml/ns/dbchangelog-ext http://www.liquibase.org/xml/ns/dbchangelog/dbchangelog-ext.xsd">
                <changeSet id="1" author="a">
                  <ext:scdFact table="sale"><ext:link dimension="d" key="seller" occurredAt="sold_on" surrogate="seller_key"/></ext:scdFact>
                </changeSet>
              </databaseChangeLog>
              """)
          .orThrow();
      assertThat(w.run(LINKS)).containsExactly("buyer_key | f", "seller_key | f");
    }
  }

  private static FutureTask<List<String>> start(Client client, String sql) {
    FutureTask<List<String>> task = new FutureTask<>(() -> client.run(sql));
    new Thread(task).start();
    return task;
  }

  @OnBothHosts
  void refreshesTakeTurnsAndOneThatIsKilledIsFinishedByTheNext(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect();
        Client first = w.connect();
        Client second = w.connect()) {
      w.run(STAR);
      loader.run("BEGIN; UPDATE sale SET seller = 3");
      FutureTask<List<String>> killed = start(first, "CALL scd.refresh()");
      Warehouse.await(w, WAITING.formatted("transactionid"));
      FutureTask<List<String>> next = start(second, "CALL scd.refresh()");
      Warehouse.await(w, WAITING.formatted("advisory"));
      String pid = w.one(WAITING.formatted("transactionid"));
      w.run("SELECT pg_terminate_backend(" + pid + ")");
      assertThatThrownBy(killed::get).hasMessageContaining("terminating connection");
      Warehouse.await(w, WAITING.formatted("transactionid") + " AND pid <> " + pid);
      loader.run("COMMIT");
      next.get();
      assertThat(w.one("SELECT seller, buyer_key FROM sale")).isEqualTo("3 | 1");
      assertThat(w.run("SELECT name, status FROM scd.refresh_step ORDER BY refresh_at, step"))
          .containsExactly(
              "d | succeeded", "sale | unfinished", "d | succeeded", "sale | succeeded");
      w.scd("status", "--check").orThrow();
    }
  }

  @OnBothHosts
  void aTimeoutOrACancelAtAnyMomentLeavesNoLockAndShows(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect();
        Client timed = w.connect()) {
      w.run(STAR);
      timed.run("CALL scd.refresh()");
      // It is stopped inside a step, and then while it waits between two.
      for (String obstacle :
          List.of(
              "LOCK sale",
              "SELECT pg_advisory_xact_lock(hashtext('pgscd refresh'), hashtext(current_user))")) {
        loader.run("BEGIN; " + obstacle);
        timed.run("SET statement_timeout = '1500ms'");
        assertThat(Warehouse.refusal(timed, "CALL scd.refresh()").code()).isEqualTo("57014");
        loader.run("ROLLBACK");
        assertThat(w.run(ADVISORY_LOCKS)).isEmpty();
        assertThat(w.run("SELECT name FROM scd.problems()")).contains("sale");
        timed.run("RESET statement_timeout");
        assertThat(timed.run("SELECT name FROM scd.problems()")).contains("sale");
        w.run("CALL scd.refresh()");
        assertThat(w.run("SELECT name FROM scd.problems()")).isEmpty();
      }

      loader.run("BEGIN; LOCK sale");
      FutureTask<List<String>> cancelled = start(timed, "CALL scd.refresh()");
      Warehouse.await(w, WAITING.formatted("relation"));
      assertThat(w.run("SELECT name FROM scd.problems()")).as("while it runs").isEmpty();
      w.run("SELECT pg_cancel_backend(pid) FROM (" + WAITING.formatted("relation") + ") w");
      assertThatThrownBy(cancelled::get).hasMessageContaining("canceling statement");
      loader.run("ROLLBACK");
      assertThat(w.run(ADVISORY_LOCKS)).isEmpty();
      assertThat(w.run("SELECT name FROM scd.problems()")).containsExactly("sale");
    }
  }

  @OnBothHosts
  void aLoaderThatMergesAndThenTruncatesItsFactsTakesItsTurn(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host);
        Client loader = w.connect();
        Client refresher = w.connect()) {
      w.run(
          TABLES
              + "SELECT scd.define(name, 's', '{id}', effective_at => 'at') FROM unnest('{d,e}'::text[]) name");
      w.run(
          "SELECT scd.link('sale', 'd', '{buyer}', 'sold_on', 'buyer_key', infer => true), scd.link('sale', 'e', '{seller}', 'sold_on', 'seller_key', infer => true)");
      for (String dimension : List.of("d", "e")) {
        loader.run("BEGIN; SELECT scd2_merge('" + dimension + "')");
        FutureTask<List<String>> refresh = start(refresher, "CALL scd.refresh('{sale}')");
        Warehouse.await(w, WAITING.formatted("transactionid"));
        loader.run("TRUNCATE sale; INSERT INTO sale VALUES (1, 1, '2024-03-01'); COMMIT");
        refresh.get();
        assertThat(w.one("SELECT count(buyer_key), count(seller_key) FROM sale"))
            .isEqualTo("1 | 1");
      }
    }
  }

  @Test
  void aFactTableThatWasRenamedBeforeADumpIsFoundAfterTheRestore() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE);
        Warehouse restored = Warehouse.empty()) {
      w.run(STAR);
      w.run("ALTER TABLE sale RENAME TO sold; CREATE TABLE copy (LIKE sold INCLUDING ALL)");
      Path dump = Files.writeString(folder.resolve("dump.sql"), Dumps.run("pg_dump", w.url()));
      Dumps.run("psql", restored.url(), "--set=ON_ERROR_STOP=1", "--file=" + dump);
      restored.scd("refresh").orThrow();
      assertThat(restored.one("SELECT fact, buyer_key FROM scd.fact, sold")).isEqualTo("sold | 1");
    }
  }

  @OnBothHosts
  void aRoleRefreshesWhatItOwns(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String role = w.newRole();
      w.run(STAR);
      w.run(
          "GRANT CREATE ON SCHEMA public TO "
              + role
              + "; SELECT scd.grant_read('d', '"
              + role
              + "')");
      w.run("CALL scd.merge_all()");
      try (Client analyst = new Client(w.url(role))) {
        assertThat(Warehouse.refusal(analyst, "SELECT scd.unlink('sale', 'buyer_key')").code())
            .isEqualTo("42501");
        assertThat(
                Warehouse.refusal(
                        analyst,
                        "SELECT scd.link('sale', 'd', '{seller}', 'sold_on', 'seller_key')")
                    .code())
            .isEqualTo("42501");
        analyst.run(
            "CREATE TABLE visit AS SELECT id, now() AS at, NULL::int AS d_key FROM d_current");
        analyst.run("SELECT scd.link('visit', 'd', '{id}', 'at', 'd_key', append_only => true)");
        analyst.run("CALL scd.refresh()");
        assertThat(analyst.one("SELECT name, status, d_key FROM scd.refresh_step, visit"))
            .isEqualTo("visit | succeeded | 1");
        w.run("SELECT scd.define('e', 's', '{id}', effective_at => 'at', renamed_from => 'd')");
        assertThat(w.run("SELECT fact, dimension FROM scd.fact ORDER BY 1"))
            .containsExactly("sale | e", "visit | e");
      }
    }
  }

  @Test
  void linksAndViewsSurviveADumpAndARestore() throws Exception {
    try (Warehouse w = Warehouse.on(Host.PORTABLE);
        Warehouse restored = Warehouse.empty()) {
      w.run(STAR);
      Path dump = Files.writeString(folder.resolve("dump.sql"), Dumps.run("pg_dump", w.url()));
      Dumps.run("psql", restored.url(), "--set=ON_ERROR_STOP=1", "--file=" + dump);
      restored.scd("refresh").orThrow();
      assertThat(
              restored.one(
                  "SELECT city FROM sale JOIN d_as_of('2024-02-01') ON scd_id = buyer_key"))
          .isEqualTo("Lyon");
    }
  }

  @OnBothHosts
  void onCitusARefreshMergesAndLinksAndViewsAreRefusedByName(Host host) throws Exception {
    try (Distributed cluster = Distributed.on(host, 4)) {
      cluster.run(TABLES);
      cluster.run("SELECT scd.define('d', 's', '{id}', effective_at => 'at')");
      cluster.run("CALL scd.refresh()");
      assertThat(cluster.one("SELECT city FROM d")).isEqualTo("Lyon");
      for (String call :
          List.of(
              "link('sale', 'd', '{buyer}', 'sold_on', 'buyer_key')",
              "define('d', 's', '{id}', effective_at => 'at', views => true)")) {
        assertThat(Warehouse.refusal(cluster, "SELECT scd." + call).message())
            .contains("distributed");
      }
    }
  }
}
