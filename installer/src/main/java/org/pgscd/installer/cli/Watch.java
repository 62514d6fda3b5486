package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Terminal;

/**
 * Watches a running statement: shows its notices, and on a terminal its time, and cancels it in the
 * server on Ctrl-C.
 */
final class Watch implements AutoCloseable {
  private final Thread onInterrupt;
  private final Thread ticker;
  private final CountDownLatch answered = new CountDownLatch(1);
  private final CountDownLatch finished = new CountDownLatch(1);

  /** With no activity it shows no time: several statements cannot share the line. */
  Watch(Statement statement, @Nullable String activity, Output output) {
    onInterrupt = new Thread(() -> cancel(statement));
    Runtime.getRuntime().addShutdownHook(onInterrupt);
    ticker =
        new Thread(() -> tick(statement, Terminal.find().isPresent() ? activity : null, output));
    ticker.start();
  }

  /** Holds the exit back briefly, so that the failure can be logged. */
  private void cancel(Statement statement) {
    try {
      // A statement that is only about to start would miss a single cancel.
      int tries = 0;
      do {
        statement.cancel();
      } while (!finished.await(100, TimeUnit.MILLISECONDS) && ++tries < 50);
    } catch (SQLException | InterruptedException e) {
      // The process is ending, and the server rolls back when the connection goes.
    }
  }

  private void tick(Statement statement, @Nullable String activity, Output output) {
    SQLWarning told = null;
    try {
      boolean done = false;
      for (int tenths = 2; !done; tenths += 2) {
        done = answered.await(200, TimeUnit.MILLISECONDS);
        output.err().append(activity == null ? "" : "\r\033[K");
        for (SQLWarning next = told == null ? statement.getWarnings() : told.getNextWarning();
            next != null;
            next = next.getNextWarning()) {
          told = next;
          output.relay(next);
        }
        if (activity != null && !done) {
          output.err().printf(Locale.ROOT, "%s: %.1f s (Ctrl-C cancels)", activity, tenths / 10.0);
        }
        output.err().flush();
      }
    } catch (InterruptedException | SQLException e) {
      // Nothing is left to show.
    }
  }

  /** Passes on the last notices, and takes the progress line off the terminal. */
  void clear() {
    answered.countDown();
    try {
      ticker.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    clear();
    finished.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(onInterrupt);
    } catch (IllegalStateException alreadyEnding) {
      // The hook has run or is running.
    }
  }
}
