package org.pgscd.installer.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Console;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.newsclub.net.unix.AFUNIXSocketFactory;
import org.pgscd.installer.Failure;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.Terminal;
import org.postgresql.Driver;
import org.postgresql.jdbcurlresolver.PgServiceConfParser;

/**
 * A database to connect to: by the URL, else its service, else the PG variables, else the defaults.
 */
public final class Database {
  private static final List<String> SOCKET_FOLDERS = List.of("/var/run/postgresql", "/tmp");

  private final String jdbcUrl;
  private final Properties properties = new Properties();

  public Database(@Nullable String url, Map<String, String> environment) {
    boolean jdbc = url != null && url.startsWith("jdbc:");
    Map<Keyword, String> settings =
        settings(url == null || jdbc ? Map.of() : ConnectionString.parse(url), environment);
    properties.setProperty("ApplicationName", "scd");
    settings.forEach(
        (keyword, value) -> {
          if (keyword.driverName != null) {
            properties.setProperty(keyword.driverName, value);
          }
        });
    if (properties.remove("sslrootcert", "system")) {
      properties.setProperty("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
      properties.putIfAbsent("sslmode", "verify-full");
    }
    if (settings.containsKey(Keyword.PASSFILE)) {
      System.setProperty("org.postgresql.pgpassfile", settings.get(Keyword.PASSFILE));
    }
    jdbcUrl = url != null && jdbc ? url : jdbcUrl(settings);
    if (Driver.parseURL(jdbcUrl, properties) == null) {
      throw Failure.usage(
          "the connection settings are malformed",
          "Check the host and the port in --url and the PG variables.");
    }
  }

  private static Map<Keyword, String> settings(
      Map<String, String> given, Map<String, String> environment) {
    Map<Keyword, String> settings = new EnumMap<>(Keyword.class);
    for (Keyword keyword : Keyword.values()) {
      String value = environment.getOrDefault(keyword.variable, "");
      if (!value.isEmpty()) {
        settings.put(keyword, value);
      }
    }
    String service = given.getOrDefault("service", settings.get(Keyword.SERVICE));
    if (service != null) {
      Properties found = PgServiceConfParser.getServiceProperties(service);
      if (found == null) {
        throw Failure.usage(
            "service \"" + service + "\" is not defined, or has an option that is not supported",
            "Look in ~/.pg_service.conf, or in the file that PGSERVICEFILE names.");
      }
      // The driver hands back host, port and dbname as PGHOST, PGPORT and PGDBNAME.
      found.forEach(
          (name, value) ->
              settings.put(
                  Keyword.of(name.toString().replaceFirst("^PG", "").toLowerCase(Locale.ROOT)),
                  value.toString()));
    }
    given.forEach((name, value) -> settings.put(Keyword.of(name), value));
    return settings;
  }

  private String jdbcUrl(Map<Keyword, String> settings) {
    List<String> ports =
        Stream.of(settings.getOrDefault(Keyword.PORT, "").split(",", -1))
            .map(port -> port.isEmpty() ? "5432" : port)
            .toList();
    String socket = "/.s.PGSQL." + ports.get(0);
    String host = settings.getOrDefault(Keyword.HOSTADDR, settings.get(Keyword.HOST));
    if (host == null) {
      host =
          SOCKET_FOLDERS.stream()
              .filter(folder -> Files.exists(Path.of(folder + socket)))
              .findFirst()
              .orElse("localhost");
    }
    if (host.startsWith("/")) {
      properties.setProperty("socketFactory", AFUNIXSocketFactory.FactoryArg.class.getName());
      properties.setProperty("socketFactoryArg", host + socket);
      properties.setProperty("sslmode", "disable");
      host = "localhost";
    }
    String target = settings.getOrDefault(Keyword.TARGET_SESSION_ATTRS, "any");
    properties.setProperty(
        "targetServerType",
        Map.of(
                "read-write",
                "primary",
                "read-only",
                "secondary",
                "standby",
                "secondary",
                "prefer-standby",
                "preferSecondary")
            .getOrDefault(target, target));

    List<String> addresses = new ArrayList<>();
    for (String name : host.split(",", -1)) {
      addresses.add(
          (name.contains(":") ? "[" + name + "]" : name)
              + ":"
              + ports.get(Math.min(addresses.size(), ports.size() - 1)));
    }
    String name =
        settings.getOrDefault(
            Keyword.DBNAME, settings.getOrDefault(Keyword.USER, System.getProperty("user.name")));
    return "jdbc:postgresql://"
        + String.join(",", addresses)
        + "/"
        + URLEncoder.encode(name, UTF_8);
  }

  public Connection connect() {
    try {
      return DriverManager.getConnection(jdbcUrl, properties);
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains("no password was provided") && askForPassword()) {
        return connect();
      }
      String reason =
          ServerMessage.of(e).message()
              + (e.getCause() instanceof IOException cause ? " (" + cause.getMessage() + ")" : "");
      throw new Failure(
          Failure.Kind.NO_CONNECTION,
          "could not connect: " + reason,
          "3D000".equals(e.getSQLState())
              ? "Create it with createdb, or name another in --url or PGDATABASE."
              : "Pass --url, or set PGHOST, PGPORT, PGDATABASE and PGUSER. A password can come from PGPASSWORD or ~/.pgpass.",
          e);
    }
  }

  private boolean askForPassword() {
    Console console = Terminal.find().orElse(null);
    char[] typed =
        console == null || properties.containsKey("password")
            ? null
            : console.readPassword("Password: ");
    if (typed != null) {
      properties.setProperty("password", new String(typed));
    }
    return typed != null;
  }
}
