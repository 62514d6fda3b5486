package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.testbed.Client;

/**
 * Copies of the table before and after each write, against which the journal's answers are checked.
 */
final class Copies {
  /** What a preview cannot know, or takes from the clock. */
  private static final String UNFORESEEN = " - 'sk'";

  private final Client client;
  private final Setup setup;
  private final List<String> moments = new ArrayList<>();
  private final List<List<String>> copies = new ArrayList<>();
  private final Map<Long, Integer> copyBefore = new LinkedHashMap<>();

  Copies(Client client, Setup setup) {
    this.client = client;
    this.setup = setup;
  }

  /** Once the table has other columns, or its journal was forgotten. */
  void startOver() {
    moments.clear();
    copies.clear();
    copyBefore.clear();
  }

  void take() throws SQLException {
    moments.add(client.one("SELECT clock_timestamp()"));
    copies.add(client.run("SELECT to_jsonb(d) FROM dim d"));
  }

  /** Takes a copy after a run, for which one was taken before. */
  void takeAfter(long run) throws SQLException {
    copyBefore.put(run, copies.size() - 1);
    take();
  }

  /** The table as a preview says that it will be. */
  List<String> foresee(String asOf) throws SQLException {
    return client.run(
        """
        WITH change AS MATERIALIZED (SELECT * FROM scd.preview('dim', %s, true))
        SELECT r%s FROM ((SELECT to_jsonb(d) FROM dim d EXCEPT ALL SELECT old FROM change)
                         UNION ALL SELECT new FROM change) t (r)
        """
            .formatted(asOf, UNFORESEEN));
  }

  void checkForeseen(List<String> foreseen) throws SQLException {
    assertThat(foreseen)
        .as("preview under %s", setup)
        .containsExactlyInAnyOrderElementsOf(
            client.run("SELECT to_jsonb(d)" + UNFORESEEN + " FROM dim d"));
  }

  /** Whatever was written since. */
  void checkThePast() throws SQLException {
    for (int i = 0; i < moments.size(); i++) {
      assertThat(
              sorted(
                  client.run(
                      "SELECT to_jsonb(d) FROM scd.as_known_at(NULL::dim, '"
                          + moments.get(i)
                          + "') d")))
          .as("copy %s under %s", i, setup)
          .isEqualTo(sorted(copies.get(i)));
    }
    for (Map.Entry<Long, Integer> run : copyBefore.entrySet()) {
      List<String> rows = new ArrayList<>(copies.get(run.getValue()));
      for (String change :
          client.run("SELECT old, new FROM scd.changes('dim', " + run.getKey() + ")")) {
        String[] images = change.split(" \\| ", -1);
        assertThat(images[0].equals("NULL") || rows.remove(images[0]))
            .as("%s under %s", change, setup)
            .isTrue();
        if (!images[1].equals("NULL")) {
          rows.add(images[1]);
        }
      }
      assertThat(sorted(rows))
          .as("changes of run %s under %s", run.getKey(), setup)
          .isEqualTo(sorted(copies.get(run.getValue() + 1)));
    }
  }

  private static List<String> sorted(List<String> rows) {
    return rows.stream().sorted().toList();
  }
}
