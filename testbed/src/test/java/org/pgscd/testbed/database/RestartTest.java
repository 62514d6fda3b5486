package org.pgscd.testbed.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Warehouse;
import org.pgscd.testbed.server.LocalServer;
import org.pgscd.testbed.server.Server;

/** What a connection's JVM can do to the whole server. The tests have a server of their own. */
class RestartTest {
  /** How many first calls are cut short. */
  private static final int TRIES = Integer.getInteger("scd.interruptions", 6);

  private static final String MERGE = "SELECT inserted FROM scd2_merge('d')";

  private static LocalServer server;
  private static String installed;
  private static int java;
  private static int databases;

  private String database;
  private String url;

  /** Any connection is lost when the server restarts. */
  private Client witness;

  private interface Interruption {
    void strike(Client victim, String pid) throws SQLException;
  }

  @BeforeAll
  static void startAServer() throws Exception {
    Warehouse.local(Warehouse.server());
    Warehouse.require(Host.PLJAVA);
    server = (LocalServer) Server.start(Map.of("fsync", "off"));
    String template = server.url("template1", "postgres");
    installed = Cli.at(template, "install", "--host", "pljava").orThrow();
    try (Client client = new Client(template)) {
      FaultsTest.prepare(client);
      java = Integer.parseInt(client.one("SELECT substring(scd._engine_jvm() FROM '\\d+')"));
    }
  }

  @BeforeEach
  void createADatabase() throws Exception {
    database = "restarts" + ++databases;
    try (Client admin = new Client(server.url("postgres", "postgres"))) {
      admin.run("CREATE DATABASE " + database);
      // Else crash recovery copies the template again, and sets its sequences back.
      admin.run("CHECKPOINT");
    }
    url = server.url(database, "postgres");
    // A copy lacks the settings of its template.
    Cli.at(url, "install").orThrow();
    witness = new Client(url);
  }

  @AfterEach
  void disconnect() throws SQLException {
    witness.close();
  }

  @AfterAll
  static void stopTheServer() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void aClientThatGoesAwayNeverRestartsTheServer() throws Exception {
    assertThat(restarts("disconnects", (victim, pid) -> hangUp(victim))).isZero();
  }

  @Test
  void aTerminationNeverDoesOnJava21AndLosesNothingOnAny() throws Exception {
    int restarts =
        restarts(
            "terminations",
            (victim, pid) -> witness.run("SELECT pg_terminate_backend(" + pid + ")"));
    if (java >= 21) {
      assertThat(restarts).isZero();
    }
    witness.run(MERGE);
    assertThat(witness.run("SELECT count(*) FROM d; SELECT * FROM scd.validate('d')"))
        .containsExactly("200");
  }

  @Test
  void aClientThatGoesAwayWhileClassesLoadDoesNot() throws Exception {
    Client victim = new Client(url);
    String pid = victim.one("SELECT pg_backend_pid()");
    try (Client holder = new Client(url)) {
      holder.run("BEGIN; LOCK sqlj.jar_entry");
      CompletableFuture<String> call = call(victim);
      awaitWaiting(pid, 0);
      hangUp(victim);
      assertThat(call.join()).isEqualTo("08006");
      // Past every timer that could notice.
      awaitWaiting(pid, 4);
    }
    assertThat(survives(pid)).isTrue();
  }

  @Test
  void aFirstCallThatHasWaitedForSecondsCanBeCancelled() throws Exception {
    // The first waits in a trigger, with Java loaded, and the second for the first, before it is.
    try (Client first = new Client(url);
        Client second = new Client(url)) {
      witness.run("SELECT pg_advisory_lock(1)");
      String firstPid = first.one("SELECT pg_backend_pid()");
      String secondPid = second.one("SELECT pg_backend_pid()");
      CompletableFuture<String> firstCall = call(first);
      awaitWaiting(firstPid, 0);
      CompletableFuture<String> secondCall = call(second);
      awaitWaiting(secondPid, 3);
      witness.run("SELECT pg_cancel_backend(" + secondPid + ")");
      assertThat(secondCall.get(1, TimeUnit.MINUTES)).isEqualTo("57014");
      witness.run("SELECT pg_cancel_backend(" + firstPid + ")");
      assertThat(firstCall.get(1, TimeUnit.MINUTES)).isEqualTo("57014");
      assertThat(first.one("SHOW client_connection_check_interval")).isEqualTo("250ms");
    }
  }

  @Test
  void theRemedyOfDoctorEndsAShutdownThatAnIdleJvmHoldsUp() throws Exception {
    assertThat(Cli.at(url, "doctor").orThrow()).contains("fast shutdown", "pg_ctl kill HUP");
    String pid = witness.one("SELECT pg_backend_pid() FROM scd2_merge('d')");
    try (Client plain = new Client(url)) {
      server.control("stop", "--no-wait", "--mode=fast");
      assertThat(Warehouse.refusal(plain, "SELECT pg_sleep(60)").code()).isIn("57P01", "08006");
    }
    // A timer of its own may have woken it already.
    if (ProcessHandle.of(Long.parseLong(pid)).isPresent()) {
      server.control("kill", "HUP", pid);
    }
    for (int tries = 0; Files.exists(server.data().resolve("postmaster.pid")); tries++) {
      assertThat(tries).isLessThan(4000);
      Thread.sleep(25);
    }
    server.start();
  }

  @Test
  void anOlderJvmIsWarnedOfAndCanBeKeptFromRoles() throws Exception {
    String report = Cli.at(url, "doctor").orThrow();
    for (String said : List.of(installed, report)) {
      assertThat(said.contains("can restart the whole server")).isEqualTo(java < 21);
    }
    assumeTrue(java < 21, "only Java 17 to 20 need the REVOKE");
    witness.run("CREATE ROLE etl LOGIN; SELECT scd.grant_merge('d', 'etl')");
    witness.run(report.replaceFirst("(?s).*run: (REVOKE .*?) Then.*", "$1"));
    witness.run("UPDATE scd.installation SET build = 'earlier'");
    Cli.at(url, "upgrade").orThrow();
    assertThat(Cli.at(url, "doctor").orThrow()).containsPattern("ok +Java rights");

    try (Client etl = new Client(server.url(database, "etl"))) {
      for (String start :
          List.of(
              "scd.explain('d')",
              "scd._java_load()",
              "scd._engine_jvm()",
              "sqlj.get_classpath('scd')")) {
        assertThat(Warehouse.refusal(etl, "SELECT " + start).code()).isEqualTo("42501");
      }
      assertThat(etl.one("SELECT current_setting('pljava.enable', true)")).isEqualTo("NULL");
      witness.run(Warehouse.refusal(etl, MERGE).hint().replaceFirst(".*run: ", ""));
      assertThat(etl.one(MERGE)).isEqualTo("100");
    }
  }

  /** Cuts first calls short at random moments, up to the time that a whole one takes. */
  private int restarts(String what, Interruption interruption) throws Exception {
    long whole;
    try (Client client = new Client(url)) {
      long start = System.nanoTime();
      client.run(MERGE);
      whole = System.nanoTime() - start;
    }
    Random random = new Random();
    int restarts = 0;
    for (int i = 0; i < TRIES; i++) {
      Client victim = new Client(url);
      String pid = victim.one("SELECT pg_backend_pid()");
      CompletableFuture<String> call = call(victim);
      TimeUnit.NANOSECONDS.sleep(random.nextLong(whole));
      interruption.strike(victim, pid);
      call.join();
      hangUp(victim);
      if (!survives(pid)) {
        restarts++;
        reconnect();
      }
    }
    System.out.printf(
        "Java %d: %d restarts in %d %s, within first calls of %d ms%n",
        java, restarts, TRIES, what, whole / 1_000_000);
    return restarts;
  }

  private static CompletableFuture<String> call(Client client) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return client.one(MERGE);
          } catch (SQLException e) {
            return e.getSQLState();
          }
        },
        task -> new Thread(task).start());
  }

  private static void hangUp(Client client) throws SQLException {
    client.jdbc().connection().abort(Runnable::run);
  }

  private void awaitWaiting(String pid, int seconds) throws Exception {
    Warehouse.await(
        witness,
        "SELECT 1 FROM pg_locks WHERE pid = %s AND waitstart <= clock_timestamp() - interval '%d s'"
            .formatted(pid, seconds));
  }

  /** Waits until the postmaster has seen the backend's exit, and has had its say on it. */
  private boolean survives(String pid) {
    ProcessHandle.of(Long.parseLong(pid)).ifPresent(RestartTest::awaitExit);
    try {
      new Client(url).close();
      witness.run("SELECT 1");
      return true;
    } catch (SQLException | Failure restarting) {
      return false;
    }
  }

  private static void awaitExit(ProcessHandle backend) {
    backend.onExit().orTimeout(1, TimeUnit.MINUTES).join();
  }

  private void reconnect() throws InterruptedException, SQLException {
    witness.close();
    for (int tries = 0; ; tries++) {
      try {
        witness = new Client(url);
        return;
      } catch (Failure recovering) {
        assertThat(tries).isLessThan(2000);
        Thread.sleep(50);
      }
    }
  }
}
