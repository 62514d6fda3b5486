package org.pgscd.testbed.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.rules.ScenarioTest;

/**
 * Runs scenario files on distributed dimensions. The hosts take turns, unless -Dscd.host names one.
 * The other files start from what Citus cannot hold, such as a NULL key or a trigger.
 */
class DistributedScenarioTest {
  /**
   * A file, run up to the first paragraph whose own SQL Citus refuses. Surrogate keys are those of
   * one server only where there is one shard.
   */
  record Part(String file, int shards, String until) {
    Part(String file, int shards) {
      this(file, shards, "\0");
    }

    @Override
    public String toString() {
      return file;
    }
  }

  private static final List<Part> PARTS =
      List.of(
          new Part("adopt-dbt", 4),
          new Part("backfill", 4),
          new Part("change-feeds", 4, "FROM by_number a, by_time b"),
          new Part("corrected-rules", 4),
          new Part("corrections", 1, "REFERENCES d"),
          new Part("deletions", 4, "UPDATE even SET id"),
          new Part("erase", 4),
          new Part("filled-columns", 4),
          new Part("last-word", 4, "CREATE EXTENSION hstore"),
          new Part("late-rows", 1),
          new Part("past-of-many-keys", 4),
          new Part("mass-deletion", 4, "(SELECT count(*) FROM scd.run)"),
          new Part("roles", 1),
          new Part("scopes", 4),
          new Part("undo", 1, "REFERENCES d"),
          new Part("undo-after-roles", 4),
          new Part("undo-surrogates", 1, "CLUSTER d"),
          new Part("whole-histories", 4));

  static Stream<Arguments> parts() {
    List<Host> hosts =
        Stream.of(Host.values())
            .filter(host -> host.toString().contains(System.getProperty("scd.host", "")))
            .toList();
    return IntStream.range(0, PARTS.size())
        .mapToObj(i -> Arguments.of(PARTS.get(i), hosts.get(i % hosts.size())));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("parts")
  void answersAsOnOneServer(Part part, Host host) throws Exception {
    String text =
        Files.readString(Testbed.file("testbed/src/test/scenarios/" + part.file() + ".scenario"));
    try (Distributed cluster = Distributed.on(host, part.shards())) {
      // A paragraph may write a table and then declare a dimension, which takes this mode.
      cluster.run("SET citus.multi_shard_modify_mode = sequential");
      cluster.run("SET TimeZone = 'UTC'; SET citus.enable_unsupported_feature_messages = off");
      for (String paragraph : text.strip().split("\n\n", -1)) {
        String input = paragraph.split(ScenarioTest.RULE, -1)[0];
        if (input.contains(part.until())) {
          break;
        }
        if (!input.startsWith("only ") || input.startsWith("only " + host + "\n")) {
          String answer =
              ScenarioTest.answer(cluster, cluster.url(), input.replaceFirst("^only \\w+\n", ""));
          assertThat(answer.isEmpty() ? input : input + ScenarioTest.RULE + answer)
              .isEqualTo(paragraph);
        }
      }
    }
  }
}
