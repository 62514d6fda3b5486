package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.Warehouse;

/**
 * Runs the scenario files on both hosts. A file is paragraphs of SQL, each one transaction. Below a
 * line "----" stands all that the paragraph must answer: rows, notices or an error. One without
 * that line must answer nothing. A first line "only HOST" limits a paragraph to that host, and the
 * paragraph "scd apply" runs that command. With -Dscd.rewrite the answers are written instead.
 */
public class ScenarioTest {
  public static final String RULE = "\n----\n";

  static Stream<Arguments> scenarios() throws IOException {
    String only = System.getProperty("scd.scenario", "");
    try (Stream<Path> files = Files.list(Testbed.file("testbed/src/test/scenarios"))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> Pattern.compile(only).matcher(name).find())
          .sorted()
          .toList()
          .stream()
          .flatMap(
              name ->
                  Stream.of(Host.values())
                      .filter(host -> host.toString().contains(System.getProperty("scd.host", "")))
                      .map(host -> Arguments.of(name, host)));
    }
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("scenarios")
  void answersAsWritten(String name, Host host) throws Exception {
    Path file = Testbed.file("testbed/src/test/scenarios").resolve(name);
    List<String> paragraphs =
        new ArrayList<>(List.of(Files.readString(file).strip().split("\n\n", -1)));
    try (Warehouse warehouse = Warehouse.on(host)) {
      warehouse.run("SET TimeZone = 'UTC'");
      for (int i = 0; i < paragraphs.size(); i++) {
        String input = paragraphs.get(i).split(RULE, -1)[0];
        if (input.startsWith("only ") && !input.startsWith("only " + host + "\n")) {
          continue;
        }
        String answer = answer(warehouse, warehouse.url(), input.replaceFirst("^only \\w+\n", ""));
        String actual = answer.isEmpty() ? input : input + RULE + answer;
        if (Boolean.getBoolean("scd.rewrite")
            && (host == Host.PLJAVA || input.startsWith("only "))) {
          paragraphs.set(i, actual);
          Files.writeString(file, String.join("\n\n", paragraphs) + "\n");
        }
        assertThat(actual).as(name + " on " + host).isEqualTo(paragraphs.get(i));
      }
      assertThat(
              warehouse.run(
                  "SELECT relname FROM pg_class WHERE relpersistence = 't' AND relname ~ '^_scd'"))
          .isEmpty();
    }
  }

  public static String answer(Client warehouse, String url, String input) {
    if (input.equals("scd apply")) {
      return Cli.at(url, "apply").err().strip();
    }
    List<String> lines = new ArrayList<>();
    try {
      List<String> rows = warehouse.run(input);
      warehouse
          .takeNotices()
          .forEach(
              notice ->
                  lines.add(notice.format(notice.code().equals("00000") ? "NOTICE" : "WARNING")));
      lines.addAll(rows);
    } catch (SQLException e) {
      warehouse.takeNotices();
      lines.add(ServerMessage.of(e).format("ERROR " + e.getSQLState()));
    }
    return String.join("\n", lines);
  }
}
