package org.pgscd.testbed.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.server.Cluster;
import org.pgscd.testbed.server.LocalServer;

/** Initial and daily on two workers against one server, and what daily costs the coordinator. */
final class OnCluster {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "shared_buffers", "1GB",
          "max_wal_size", "8GB",
          // A connection's byte count goes with it, so none may close.
          "citus.max_cached_conns_per_worker", "64",
          "citus.max_cached_connection_lifetime", "-1");

  private static final Pattern SOCKET =
      Pattern.compile("(\\S+:\\d+) +\\S+:\\d+\\s+[^\\n]*bytes_received:(\\d+)");

  private final Cluster cluster;
  private final Timings timings = new Timings();
  private final StringJoiner costs = new StringJoiner("\n");

  private OnCluster(Cluster cluster) {
    this.cluster = cluster;
  }

  static String run(Lab single, int runs) throws SQLException, IOException {
    if (!Cluster.isAvailable()) {
      return "Skipping the cluster: no installed PostgreSQL has Citus.";
    }
    try (Cluster cluster = new Cluster(2, SETTINGS)) {
      String url = cluster.createDatabase("bench");
      Cli.at(url, "install", "--host", single.host().toString()).orThrow();
      OnCluster bench = new OnCluster(cluster);
      try (Lab spread = new Lab(url, single.host())) {
        for (long keys : List.of(single.keys() / 10, single.keys())) {
          single.load(keys);
          spread.runScript("workload.sql", keys);
          bench.compare(single, spread, keys, runs);
        }
      }
      return bench.timings.table() + "\n\nThe coordinator in each daily merge:\n" + bench.costs;
    }
  }

  private void compare(Lab single, Lab spread, long keys, int runs)
      throws SQLException, IOException {
    for (String table : List.of("load.day1", "load.day2")) {
      spread.run("CREATE TABLE %1$s (LIKE %1$s_rows)".formatted(table));
      spread.run("SELECT create_distributed_table('" + table + "', 'customer_id')");
      spread.run("INSERT INTO %1$s TABLE %1$s_rows".formatted(table));
      spread.settle(table);
    }
    String size = String.format(Locale.ROOT, ", %,d keys", keys);
    ProcessHandle backend =
        ProcessHandle.of(spread.number("SELECT pg_backend_pid()")).orElseThrow();
    for (int run = 0; run < runs; run++) {
      ScenarioPlayer player = new ScenarioPlayer(single, false);
      timings.add("initial" + size, "one server", player.play(Scenario.INITIAL));
      timings.add("daily" + size, "one server", player.play(Scenario.DAILY));

      spread.dropDimension();
      prepare(spread, "load.day1");
      timings.add("initial" + size, "two workers", merge(spread, "2024-01-01"));
      prepare(spread, "load.day2");
      Map<String, Long> before = received();
      long cpu = cpuMillis(backend);
      timings.add("daily" + size, "two workers", merge(spread, "2024-01-02"));
      cpu = cpuMillis(backend) - cpu;
      long bytes =
          received().entrySet().stream()
              .mapToLong(socket -> socket.getValue() - before.getOrDefault(socket.getKey(), 0L))
              .sum();
      costs.add(
          String.format(
              Locale.ROOT, "  %,d keys: %d ms of CPU, %,d bytes received", keys, cpu, bytes));
    }
    Lab.check("the digest on the cluster", spread.digest("TABLE dim"), single.digest("TABLE dim"));
  }

  private void prepare(Lab spread, String source) throws SQLException {
    spread.define(source, false, true, "distribute_by => 'customer_id'");
    spread.settleDimension();
    spread.run("SELECT run_command_on_workers('CHECKPOINT')");
  }

  private static double merge(Lab spread, String asOf) throws SQLException {
    return spread.time("SELECT scd2_merge('dim', '" + asOf + "')");
  }

  private static long cpuMillis(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis();
  }

  /** The bytes that each open connection to a worker has brought, by Linux's ss. */
  private Map<String, Long> received() throws IOException {
    Map<String, Long> sockets = new HashMap<>();
    for (LocalServer worker : cluster.workers()) {
      Process ss = new ProcessBuilder("ss", "-Htin", "dport", "=", ":" + worker.port()).start();
      SOCKET
          .matcher(new String(ss.getInputStream().readAllBytes(), UTF_8))
          .results()
          .forEach(socket -> sockets.put(socket.group(1), Long.valueOf(socket.group(2))));
    }
    return sockets;
  }
}
