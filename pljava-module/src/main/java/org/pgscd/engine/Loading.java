package org.pgscd.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Loads the whole engine before its first use. PL/Java fetches each class with a query, and if that
 * is cancelled while the JVM links one class to another, the link stays broken until a reconnect. A
 * load by name can simply be tried again.
 *
 * <p>The class keeps its name in every release: a connection that has an older jar is asked for its
 * build by it.
 */
public final class Loading {
  /**
   * The resource in which the installer lists the jar's build, and then its classes, one a line.
   */
  public static final String CONTENTS = "org/pgscd/engine/contents";

  private static @Nullable String build;

  private Loading() {}

  public static String load() throws SQLException {
    if (build == null) {
      try (InputStream contents = Loading.class.getResourceAsStream("/" + CONTENTS)) {
        if (contents == null) {
          throw new IOException(CONTENTS);
        }
        String[] lines = new String(contents.readAllBytes(), UTF_8).split("\n", -1);
        for (int i = 1; i < lines.length; i++) {
          Class.forName(lines[i], false, Loading.class.getClassLoader());
        }
        build = lines[0];
      } catch (IOException | ClassNotFoundException | NoClassDefFoundError swallowedByTheLoader) {
        throw new SQLException(
            "canceling statement while loading pgscd", "57014", swallowedByTheLoader);
      }
    }
    return build;
  }

  public static String describeJvm() {
    Runtime runtime = Runtime.getRuntime();
    return "Java "
        + Runtime.version()
        + ", heap "
        + (runtime.totalMemory() >> 20)
        + " MB of at most "
        + (runtime.maxMemory() >> 20)
        + " MB";
  }
}
