package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.pgscd.testbed.Client;

/** Facts at many times get the versions that the model has for them. */
record FactCheck(Client client, Subject subject) {
  void run(List<List<Version>> versions) throws SQLException {
    Setup setup = subject.setup();
    client.run(
        "DELETE FROM fact; INSERT INTO fact SELECT k, 'k', %s + hour * interval '1 hour' FROM generate_series(0, %s) k, generate_series(0, 100, 7) hour"
            .formatted(Times.sql(0L), versions.size() - 1));
    String assign = "SELECT scd.assign_keys('dim', 'fact', '" + setup.key() + "', 'at', 'sk')";
    client.run(assign);
    Set<Integer> present =
        subject.rows().stream()
            .filter(row -> !row.retired())
            .map(Subject.Stored::key)
            .collect(Collectors.toSet());
    List<String> expected = new ArrayList<>();
    for (int key = 0; key < versions.size(); key++) {
      for (Version version : present.contains(key) ? versions.get(key) : List.<Version>of()) {
        for (long time = 0; time <= 100 * Times.HOUR; time += 7 * Times.HOUR) {
          boolean first = version.equals(versions.get(key).get(0));
          if ((first || version.start() <= time)
              && (version.end() == null || time < version.end())) {
            expected.add(key + " | " + version.start());
          }
        }
      }
    }
    assertThat(
            client.run(
                "SELECT dim.k, "
                    + subject.micros("vf")
                    + " FROM fact JOIN dim USING (k, sk) ORDER BY fact.k, at"))
        .as("facts under %s", setup)
        .isEqualTo(expected);
    assertThat(client.one(assign)).isEqualTo("0");
  }
}
