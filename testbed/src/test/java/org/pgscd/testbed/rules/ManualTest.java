package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
import org.pgscd.testbed.OnOneHost;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.Warehouse;

/**
 * Runs the manual. The sql blocks of a page run in order in one database, and a text block straight
 * after one is its rows. A yaml block is applied. Blocks in other languages are only shown. A
 * statement goes on over a semicolon if the next line is indented or starts with END.
 */
class ManualTest {
  private static final Pattern BLOCK =
      Pattern.compile("```(sql|yaml)\n(.*?)```(?:\n\n```text\n(.*?)```)?", Pattern.DOTALL);

  /** What CHANGELOG.md says to add, and after which words of release 3's manual. */
  private static final Map<String, String> UPGRADE_STEPS =
      Map.of(
          "'stg_client', '{id}', effective_at => 'changed_at'", ", on_same_time => 'correct'",
          "'address', '{id}', effective_at => 'since'", ", on_same_time => 'correct'",
          "valid_to FROM dim_customer_history", " WHERE member IS DISTINCT FROM 'unknown'");

  private static List<String> pages(Path home) throws IOException {
    List<String> pages = new ArrayList<>();
    try (Stream<Path> docs = Files.list(home.resolve("docs"))) {
      for (Path page :
          Stream.concat(Stream.of(home.resolve("README.md")), docs.sorted()).toList()) {
        if (BLOCK.matcher(Files.readString(page)).find()) {
          pages.add(home.relativize(page).toString());
        }
      }
    }
    return pages;
  }

  static Stream<Arguments> pages() throws IOException {
    return pages(Testbed.file("")).stream()
        .flatMap(page -> Stream.of(Host.values()).map(host -> Arguments.of(page, host)));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("pages")
  void examplesRunAsShown(String page, Host host, @TempDir Path folder) throws Exception {
    try (Client w =
        page.endsWith("distributing.md") ? Distributed.on(host, 4) : Warehouse.on(host)) {
      run(w, host, Files.readString(Testbed.file(page)), folder);
    }
  }

  /** ClusterUpgradeTest does what its page on distributing shows. */
  @OnOneHost
  @EnabledIfSystemProperty(
      named = "scd.oldManual",
      matches = ".*",
      disabledReason = "needs -Dscd.oldManual")
  void release3sExamplesRunAfterAnUpgrade(Host host, @TempDir Path folder) throws Exception {
    Path home = PreviousRelease.THIRD.sources();
    String upgraded;
    try (Warehouse old = Warehouse.of(PreviousRelease.THIRD, host)) {
      old.scd("upgrade").orThrow();
      upgraded = old.name();
    }
    for (String page : pages(home)) {
      String text = Files.readString(home.resolve(page));
      for (Map.Entry<String, String> step : UPGRADE_STEPS.entrySet()) {
        text = text.replace(step.getKey(), step.getKey() + step.getValue());
      }
      if (!page.endsWith("distributing.md")) {
        try (Warehouse w = Warehouse.copyOf(upgraded)) {
          run(w, host, text, folder);
        }
      }
    }
  }

  private static void run(Client w, Host host, String page, Path folder) throws Exception {
    w.run(
        "SET TimeZone = 'UTC'; CREATE TABLE customer AS SELECT 1 AS customer_id, 'Ada' AS name, 'Lyon' AS city");
    String url = w instanceof Distributed cluster ? cluster.url() : ((Warehouse) w).url();
    for (Matcher block = BLOCK.matcher(page); block.find(); ) {
      if (block.group(1).equals("yaml")) {
        Cli.at(
                url,
                "apply",
                Files.writeString(folder.resolve(block.start() + ".yaml"), block.group(2))
                    .toString())
            .orThrow();
        continue;
      }
      List<String> rows = List.of();
      for (String statement : block.group(2).split(";( +--.*)?\n(?! |END)", -1)) {
        if (statement.contains("scd.define(")) {
          w.jdbc().execute(statement);
          if (host == Host.PORTABLE) {
            Cli.at(url, "apply").orThrow();
          }
        } else if (!statement.isBlank()) {
          rows = w.run(statement);
        }
      }
      if (block.group(3) != null) {
        assertThat(rows)
            .as(block.group(2))
            .isEqualTo(
                block
                    .group(3)
                    .lines()
                    .skip(1)
                    .map(line -> line.replaceAll(" *\\| *", " | ").strip())
                    .toList());
      }
    }
    assertThat(w.run("SELECT v.* FROM scd.dimension, scd.validate(dimension) v")).isEmpty();
  }
}
