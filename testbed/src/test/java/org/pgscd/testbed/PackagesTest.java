package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackagesTest {
  /** Each of the engine's folders may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          "definition",
          "sql",
          "plan/table",
          "plan/history",
          "plan/source",
          "plan/upkeep",
          "plan/merge",
          "plan/repair",
          "plan/schema",
          "plan",
          "catalog",
          "run",
          "define",
          "",
          "pljava");

  private static final Pattern USE =
      Pattern.compile("import (?:static )?org\\.pgscd\\.engine\\.([a-z.]+)\\.[A-Z]");

  @Test
  void arrowsPointOneWay() throws IOException {
    Path engine = Testbed.file("pljava-module/src/main/java/org/pgscd/engine");
    try (Stream<Path> files = Files.walk(engine)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String folder = engine.relativize(file.getParent()).toString().replace('\\', '/');
        assertThat(ORDER).contains(folder);
        List<String> used =
            USE.matcher(Files.readString(file))
                .results()
                .map(use -> use.group(1).replace('.', '/'))
                .toList();
        assertThat(used)
            .as("what %s uses", engine.relativize(file))
            .isSubsetOf(ORDER.subList(0, ORDER.indexOf(folder) + 1));
      }
    }
  }
}
