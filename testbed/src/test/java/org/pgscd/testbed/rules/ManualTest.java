package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Distributed;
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

  static Stream<Arguments> pages() throws IOException {
    List<Arguments> pages = new ArrayList<>();
    try (Stream<Path> docs = Files.list(Testbed.file("docs"))) {
      for (Path page :
          Stream.concat(Stream.of(Testbed.file("README.md")), docs.sorted()).toList()) {
        if (BLOCK.matcher(Files.readString(page)).find()) {
          Stream.of(Host.values())
              .forEach(
                  host ->
                      pages.add(Arguments.of(Testbed.file("").relativize(page).toString(), host)));
        }
      }
    }
    return pages.stream();
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("pages")
  void examplesRunAsShown(String page, Host host, @TempDir Path folder) throws Exception {
    try (Client w =
        page.endsWith("distributing.md") ? Distributed.on(host, 4) : Warehouse.on(host)) {
      w.run(
          "SET TimeZone = 'UTC'; CREATE TABLE customer AS SELECT 1 AS customer_id, 'Ada' AS name, 'Lyon' AS city");
      String url = w instanceof Distributed cluster ? cluster.url() : ((Warehouse) w).url();
      for (Matcher block = BLOCK.matcher(Files.readString(Testbed.file(page))); block.find(); ) {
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
}
