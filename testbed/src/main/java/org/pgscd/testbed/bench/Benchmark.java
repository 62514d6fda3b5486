package org.pgscd.testbed.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.server.Server;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The bench command. */
@Command(
    name = "bench",
    description = "Time merges against hand-written SQL, on a throwaway server with fsync on.")
public final class Benchmark implements Callable<Integer> {
  /** In the order that they run: the last one replaces the workload. */
  enum Part {
    SCENARIOS,
    INCREMENTAL,
    HISTORIES,
    MATRIX,
    STARTUP,
    SHAPES,
    REPAIRS,
    FACTS,
    STAR,
    CLUSTER,
    SCALE
  }

  @Parameters(
      paramLabel = "PART",
      description =
          "Any of scenarios (the default), incremental, histories, matrix, startup, shapes, repairs, facts, star, cluster and scale.")
  private List<Part> parts = List.of(Part.SCENARIOS);

  @Option(names = "--keys", description = "Default: ${DEFAULT-VALUE}.")
  private long keys = 1_000_000;

  @Option(
      names = "--runs",
      description = "How many times to take each measurement. Default: ${DEFAULT-VALUE}.")
  private int runs = 3;

  @Option(
      names = "--host",
      paramLabel = "pljava|portable",
      description = "Default: each that the server has.")
  private List<Host> hosts = List.of(Host.values());

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      description = "The scenarios to time, of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<Scenario> only = List.of(Scenario.values());

  @Option(
      names = "--variants",
      split = ",",
      paramLabel = "NAME",
      description = "The matrix's declarations, of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<Variant> variants = List.of(Variant.values());

  @Option(names = "--keep", description = "Afterwards, print a psql line, and wait.")
  private boolean keep;

  @Override
  public Integer call() throws SQLException, IOException, InterruptedException {
    try (Server server =
        Server.start(
            Map.of(
                "fsync",
                "on",
                "synchronous_commit",
                "on",
                "shared_buffers",
                "2GB",
                "max_wal_size",
                "8GB"))) {
      List<Lab> labs = new ArrayList<>();
      for (Host host : hosts) {
        open(server, host).ifPresent(labs::add);
      }
      System.out.printf(
          Locale.ROOT,
          "%,d keys, medians of %d, on PostgreSQL %s with %d cores%n",
          keys,
          runs,
          labs.get(0).one("SHOW server_version"),
          Runtime.getRuntime().availableProcessors());
      for (Part part : new TreeSet<>(parts)) {
        System.out.println("\n" + run(part, server, labs));
      }
      if (keep) {
        System.out.println("\nLook around with:");
        for (Lab lab : labs) {
          System.out.println("  psql " + server.url(lab.host().toString(), "postgres"));
        }
        System.out.println("Press Ctrl-C to stop the server.");
        new CountDownLatch(1).await();
      }
    }
    return 0;
  }

  private Optional<Lab> open(Server server, Host host) throws SQLException, IOException {
    try (Client admin = new Client(server.url("postgres", "postgres"))) {
      admin.run("CREATE DATABASE " + host);
    }
    String url = server.url(host.toString(), "postgres");
    Cli install = Cli.at(url, "install", "--host", host.toString());
    if (install.exitCode() != 0) {
      System.out.print("Skipping the " + host + " host. " + install.err());
      return Optional.empty();
    }
    Lab lab = new Lab(url, host);
    lab.load(keys);
    return Optional.of(lab);
  }

  private String run(Part part, Server server, List<Lab> labs) throws SQLException, IOException {
    return switch (part) {
      case SCENARIOS -> Scenarios.run(labs, EnumSet.copyOf(only), runs);
      case INCREMENTAL ->
          Incremental.run(labs.get(0), runs) + "\n\n" + IdleMerges.run(labs.get(0), runs);
      case HISTORIES -> WholeHistories.run(labs.get(0), runs);
      case MATRIX -> Matrix.run(labs.get(0), variants, runs);
      case SHAPES ->
          String.join(
              "\n\n",
              Shapes.run(labs.get(0), runs),
              LongHistories.run(labs.get(0), runs),
              Storage.run(labs.get(0)));
      case FACTS ->
          Facts.run(labs.get(0), runs) + "\n\n" + FactsOfLongHistories.run(labs.get(0), runs);
      case REPAIRS -> Repairs.run(labs.get(0), runs);
      case STAR -> Star.run(labs.get(0), runs);
      case CLUSTER -> OnCluster.run(labs.get(0), runs);
      case SCALE -> Scale.run(labs.get(0), runs);
      case STARTUP -> {
        StringJoiner tables = new StringJoiner("\n\n");
        for (Lab lab : labs) {
          tables.add(StartUp.run(lab, server.url(lab.host().toString(), "postgres")));
        }
        yield tables.toString();
      }
    };
  }
}
