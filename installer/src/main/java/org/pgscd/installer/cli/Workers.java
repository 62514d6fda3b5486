package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;

/** Runs one job several times at once, each on its own connection. */
final class Workers {
  private Workers() {}

  /** What each worker does. */
  interface Job {
    void run(Jdbc own) throws SQLException;
  }

  /** All connect before any starts, so a full server refuses the whole command and not a part. */
  static void run(Database database, Jdbc first, int count, Job job) throws SQLException {
    List<Jdbc> connections = new ArrayList<>(List.of(first));
    try {
      while (connections.size() < count) {
        connections.add(new Jdbc(database.connect()));
      }
      CompletableFuture.allOf(
              connections.stream().map(own -> start(job, own)).toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      for (Jdbc opened : connections.subList(1, connections.size())) {
        opened.connection().close();
      }
    }
  }

  private static CompletableFuture<Void> start(Job job, Jdbc own) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            job.run(own);
          } catch (SQLException e) {
            throw new CompletionException(e);
          }
        },
        task -> new Thread(task).start());
  }
}
