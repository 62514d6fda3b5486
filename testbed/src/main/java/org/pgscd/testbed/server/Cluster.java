package org.pgscd.testbed.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A throwaway Citus cluster on the loopback address. Its workers cannot start a JVM. */
public final class Cluster implements AutoCloseable {
  private final Binaries binaries;
  private final Map<String, String> settings;
  private final LocalServer coordinator;
  private final List<LocalServer> workers = new ArrayList<>();

  public static boolean isAvailable() {
    try {
      Optional<Binaries> found = Binaries.find();
      return found.isPresent() && found.get().has("citus");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Cluster(int workerCount, Map<String, String> given) throws IOException {
    binaries = Binaries.find().orElseThrow();
    settings = new HashMap<>(given);
    settings.put("shared_preload_libraries", "citus");
    settings.put("citus.enable_statistics_collection", "off");
    settings.put("wal_level", "logical");
    coordinator = new LocalServer(binaries, settings);
    settings.put("pljava.libjvm_location", "/no/libjvm.so");
    for (int i = 0; i < workerCount; i++) {
      workers.add(new LocalServer(binaries, settings));
    }
  }

  public LocalServer coordinator() {
    return coordinator;
  }

  public List<LocalServer> workers() {
    return workers;
  }

  /** Creates a database that spans the cluster, and returns its superuser's URL. */
  public String createDatabase(String name) throws SQLException {
    createOn(coordinator, name);
    run(coordinator, name, "SELECT citus_set_coordinator_host" + address(coordinator));
    for (LocalServer worker : workers) {
      join(worker, name);
    }
    return coordinator.url(name, "postgres");
  }

  /** Starts one more worker, for one database. */
  public LocalServer addWorker(String database) throws IOException, SQLException {
    LocalServer worker = new LocalServer(binaries, settings);
    workers.add(worker);
    join(worker, database);
    return worker;
  }

  private void join(LocalServer worker, String database) throws SQLException {
    createOn(worker, database);
    run(coordinator, database, "SELECT citus_add_node" + address(worker));
  }

  private static void createOn(LocalServer node, String database) throws SQLException {
    run(node, "postgres", "CREATE DATABASE " + database);
    run(node, database, "CREATE EXTENSION citus");
  }

  private static String address(LocalServer node) {
    return "('" + node.host() + "', " + node.port() + ")";
  }

  private static void run(LocalServer node, String database, String sql) throws SQLException {
    try (Connection connection = node.connect(database);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() {
    coordinator.close();
    workers.forEach(LocalServer::close);
  }
}
