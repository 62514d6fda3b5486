package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** Under incremental_by no row is lost, whenever the transaction that took its mark commits. */
class ConcurrentWritersTest {
  private static final List<String> MARKS = List.of("serial", "clock", "began");
  private static final String TAKE_MARKS =
      "BEGIN; SELECT format('%s, %L, %L', nextval('marks'), clock_timestamp(), now())";
  private static final String MERGE =
      "SELECT max(rows_read) FROM scd.dimension d, scd2_merge(d.dimension)";

  /** A landing table that another role writes, and a dimension for each kind of mark. */
  private record Landing(Client merger, Client quick, Client slow) {
    void write(Client writer, String marks) throws SQLException {
      writer.run("INSERT INTO landed VALUES (nextval('ids'), 'v', " + marks + ")");
    }

    void writeAndCommit() throws SQLException {
      write(quick, quick.one(TAKE_MARKS));
      quick.run("COMMIT");
    }

    int merge(String isolation) throws SQLException {
      return Integer.parseInt(
          merger.one("BEGIN ISOLATION LEVEL " + isolation + "; " + MERGE + "; COMMIT"));
    }

    void assertNothingLostAndMarkMovesOn(String isolation, String story) throws SQLException {
      merge(isolation);
      for (String mark : MARKS) {
        assertThat(merger.run("SELECT id FROM landed EXCEPT SELECT id FROM by_" + mark))
            .as("lost by %s under %s, where %s", mark, isolation, story)
            .isEmpty();
      }
      writeAndCommit();
      int read = merge(isolation);
      for (int i = 0; i < 4 && read > 1; i++) {
        read = merge(isolation);
      }
      assertThat(read).as("rows still read under %s, where %s", isolation, story).isLessThan(2);
    }
  }

  @OnBothHosts
  void noRowIsLostAndTheMarkMovesOn(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      String etl = w.newRole();
      String loader = w.newRole();
      w.run(
          """
          CREATE TABLE landed (id int, v text, serial bigint, clock timestamptz, began timestamptz);
          CREATE SEQUENCE ids; CREATE SEQUENCE marks;
          GRANT CREATE ON SCHEMA public TO %1$s; GRANT SELECT ON landed TO %1$s;
          GRANT INSERT ON landed TO %2$s; GRANT USAGE ON ids, marks TO %2$s
          """
              .formatted(etl, loader));
      try (Client merger = new Client(w.url(etl));
          Client quick = new Client(w.url(loader));
          Client slow = new Client(w.url(loader))) {
        for (String mark : MARKS) {
          merger.run(
              "SELECT scd.define('by_%1$s', 'landed', '{id}', track => '{v}', incremental_by => '%1$s')"
                  .formatted(mark));
        }
        Landing landing = new Landing(merger, quick, slow);
        for (String isolation : List.of("READ COMMITTED", "REPEATABLE READ")) {
          staysOpen(landing, isolation, true);
          staysOpen(landing, isolation, false);
        }
        commitsAfterTheSnapshot(landing, false);
        commitsAfterTheSnapshot(landing, true);
        interleave(landing, Integer.getInteger("scd.steps", 30));
      }
    }
  }

  private static void staysOpen(Landing landing, String isolation, boolean written)
      throws SQLException {
    String marks = landing.slow().one(TAKE_MARKS);
    if (written) {
      landing.write(landing.slow(), marks);
    }
    for (int i = 0; i < 3; i++) {
      landing.writeAndCommit();
      landing.merge(isolation);
    }
    if (!written) {
      landing.write(landing.slow(), marks);
    }
    landing.slow().run("COMMIT");
    landing.assertNothingLostAndMarkMovesOn(
        isolation, written ? "a writer stayed open" : "a writer had only taken its marks");
  }

  /** Every merge of the transaction is blind to a writer that is no longer running. */
  private static void commitsAfterTheSnapshot(Landing landing, boolean awaited)
      throws SQLException {
    landing.merge("READ COMMITTED");
    landing.write(landing.slow(), landing.slow().one(TAKE_MARKS));
    landing.writeAndCommit();
    if (awaited) {
      landing.merge("READ COMMITTED");
    }
    landing.merger().run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    landing.slow().run("COMMIT");
    landing.merger().run(MERGE + ";" + MERGE + "; COMMIT");
    landing.assertNothingLostAndMarkMovesOn("READ COMMITTED", "one snapshot was merged twice");
  }

  private static void interleave(Landing landing, int steps) throws SQLException {
    Random random = new Random(11);
    String marks = "";
    boolean merging = false;
    for (int step = 0; step < steps; step++) {
      switch (random.nextInt(4)) {
        case 0 -> landing.writeAndCommit();
        case 1 -> {
          if (!marks.isEmpty()) {
            landing.write(landing.slow(), marks);
            landing.slow().run("COMMIT");
          }
          marks = marks.isEmpty() ? landing.slow().one(TAKE_MARKS) : "";
        }
        case 2 -> {
          landing
              .merger()
              .run(merging ? "COMMIT" : "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
          merging = !merging;
        }
        default -> landing.merger().run(MERGE);
      }
    }
    landing.slow().run("COMMIT");
    landing.merger().run("COMMIT");
    landing.assertNothingLostAndMarkMovesOn("READ COMMITTED", "all took turns at random");
  }
}
