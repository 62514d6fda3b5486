package org.pgscd.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.Operation;
import org.pgscd.engine.plan.Step;
import org.pgscd.engine.run.Engine;
import org.pgscd.engine.run.Runner;

/** The static methods behind the {@code LANGUAGE java} functions. */
public final class Functions {
  /** The resource in which the installer names the build of the jar that it deploys. */
  public static final String BUILD_RESOURCE = "org/pgscd/engine/build";

  private static final int MAX_CACHED_PLANS = 16;

  /** By operation and a digest of the declaration, which covers the shapes of its tables. */
  private static final Map<String, List<Step>> plans = new HashMap<>();

  private static @Nullable String loadedBuild;

  private Functions() {}

  public static void define(String request, String build) throws SQLException, IOException {
    Session session = connect();
    checkBuild(session, build);
    new Engine(session).define(request);
  }

  public static String run(String dimension, String operation, String json)
      throws SQLException, IOException {
    Session session = connect();
    Document arguments =
        session.pairs("SELECT key, value FROM jsonb_each_text(?::text::jsonb)", json);
    checkBuild(session, arguments.text("build"));

    boolean reshaped = arguments.isTrue("reshaped");
    String key = operation + arguments.text("declaration");
    List<Step> plan = reshaped ? null : plans.get(key);
    if (plan == null) {
      plan =
          new Engine(session)
              .plan(dimension, Operation.valueOf(operation.toUpperCase(Locale.ROOT)), reshaped);
      if (plans.size() == MAX_CACHED_PLANS) {
        plans.clear();
      }
      if (!reshaped) {
        plans.put(key, plan);
      }
    }
    return Runner.run(session, plan, arguments);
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

  private static Session connect() throws SQLException {
    return new Session(DriverManager.getConnection("jdbc:default:connection"), null);
  }

  /** A connection keeps the jar that it first loaded, which must not run on a newer catalog. */
  private static void checkBuild(Session session, String installed)
      throws SQLException, IOException {
    if (loadedBuild == null) {
      try (InputStream resource =
          requireNonNull(Functions.class.getResourceAsStream("/" + BUILD_RESOURCE))) {
        loadedBuild = new String(resource.readAllBytes(), UTF_8);
      }
    }
    if (!loadedBuild.equals(installed)) {
      session.raise(
          SqlState.WRONG_STATE,
          "pgscd was upgraded after this connection loaded it",
          null,
          "Reconnect, and try again.");
    }
  }
}
