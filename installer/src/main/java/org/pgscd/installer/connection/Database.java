package org.pgscd.installer.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Console;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.ServerMessage;
import org.pgscd.installer.Terminal;
import org.postgresql.Driver;

/**
 * A database to connect to: by the URL, else its service, else the PG variables, else the defaults.
 */
public final class Database {
  private final @Nullable String jdbcUrl;
  private final Map<Keyword, String> settings;
  private List<Route> routes;

  public Database(@Nullable String url, Map<String, String> environment) {
    jdbcUrl = url != null && url.startsWith("jdbc:") ? url : null;
    settings =
        settings(
            url == null || jdbcUrl != null ? Map.of() : ConnectionString.parse(url), environment);
    Path certificates = Path.of(home(environment), ".postgresql");
    settings.putIfAbsent(Keyword.SSLROOTCERT, certificates.resolve("root.crt").toString());
    boolean hasRoot = Files.exists(Path.of(requireNonNull(settings.get(Keyword.SSLROOTCERT))));
    if (jdbcUrl != null) {
      // Such a URL has its own hosts.
      settings.remove(Keyword.HOSTADDR);
      settings.remove(Keyword.TARGET_SESSION_ATTRS);
      settings.put(Keyword.HOST, "localhost");
    }
    routes = Route.all(settings, hasRoot);
    Path revoked = certificates.resolve("root.crl");
    if (hasRoot && Files.exists(revoked) && routes.stream().anyMatch(Route::mayUseTls)) {
      throw Failure.usage(
          "the revocation list " + revoked + " is not supported",
          "The JDBC driver cannot honour it. Move it away, or set HOME to another folder.");
    }
    for (Route route : routes) {
      settings.forEach(
          (keyword, value) -> {
            if (keyword.bearsOn(route)) {
              keyword.refuseUnlessHonoured(value);
            }
          });
      if (Driver.parseURL(url(route), properties(route)) == null) {
        throw Failure.usage(
            "the connection settings are malformed",
            "Check the host and the port in --url and the PG variables.");
      }
    }
    if (settings.containsKey(Keyword.PASSFILE)) {
      System.setProperty("org.postgresql.pgpassfile", settings.get(Keyword.PASSFILE));
    }
  }

  static String home(Map<String, String> environment) {
    return environment.getOrDefault("HOME", System.getProperty("user.home"));
  }

  private static Map<Keyword, String> settings(
      Map<String, String> given, Map<String, String> environment) {
    Map<Keyword, String> settings = new EnumMap<>(Keyword.class);
    for (Keyword keyword : Keyword.values()) {
      settings.put(keyword, environment.getOrDefault(keyword.variable, ""));
    }
    String service = given.getOrDefault("service", environment.getOrDefault("PGSERVICE", ""));
    if (!service.isEmpty()) {
      ServiceFile.options(service, environment)
          .forEach((name, value) -> settings.put(Keyword.of(name), value));
    }
    given.forEach((name, value) -> settings.put(Keyword.of(name), value));
    settings.values().removeIf(String::isEmpty);
    return settings;
  }

  private String url(Route route) {
    String name =
        settings.getOrDefault(
            Keyword.DBNAME, settings.getOrDefault(Keyword.USER, System.getProperty("user.name")));
    return jdbcUrl != null
        ? jdbcUrl
        : "jdbc:postgresql://" + route.address() + "/" + URLEncoder.encode(name, UTF_8);
  }

  private Properties properties(Route route) {
    Properties properties = route.properties();
    properties.setProperty("ApplicationName", "scd");
    // A named statement would outlive its transaction, in a backend that a pooler hands on.
    properties.setProperty("prepareThreshold", "0");
    // The driver would else believe what it saw of a host's role for ten seconds.
    properties.setProperty("hostRecheckSeconds", "0");
    if (!route.isSocket()) {
      properties.setProperty(
          "tcpKeepAlive", String.valueOf(!"0".equals(settings.get(Keyword.KEEPALIVES))));
    }
    settings.forEach(
        (keyword, value) -> {
          if (keyword.driverName != null) {
            properties.setProperty(keyword.driverName, value);
          }
        });
    if (properties.remove("sslrootcert", "system")) {
      properties.setProperty("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
    }
    return properties;
  }

  /** Later connections go where the first one went. */
  public Connection connect() {
    SQLException first = null;
    for (Route route : routes) {
      try {
        Connection connection = DriverManager.getConnection(url(route), properties(route));
        routes = List.of(route);
        return connection;
      } catch (SQLException e) {
        boolean wantsPassword = String.valueOf(e.getMessage()).contains("no password was provided");
        if (wantsPassword && askForPassword()) {
          return connect();
        }
        if (wantsPassword || "28P01".equals(e.getSQLState()) || "3D000".equals(e.getSQLState())) {
          throw failure(e);
        }
        first = first == null ? e : first;
      }
    }
    throw failure(requireNonNull(first));
  }

  private static Failure failure(SQLException e) {
    String reason =
        ServerMessage.of(e).message()
            + (e.getCause() instanceof IOException cause ? " (" + cause.getMessage() + ")" : "");
    return new Failure(
        Failure.Kind.NO_CONNECTION,
        "could not connect: " + reason,
        "3D000".equals(e.getSQLState())
            ? "Create it with createdb, or name another in --url or PGDATABASE."
            : "Pass --url, or set PGHOST, PGPORT, PGDATABASE and PGUSER. A password can come from PGPASSWORD or ~/.pgpass.",
        e);
  }

  private boolean askForPassword() {
    Console console = Terminal.find().orElse(null);
    char[] typed =
        console == null || settings.containsKey(Keyword.PASSWORD)
            ? null
            : console.readPassword("Password: ");
    if (typed != null) {
      settings.put(Keyword.PASSWORD, new String(typed));
    }
    return typed != null;
  }
}
