package org.pgscd.installer.connection;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.newsclub.net.unix.AFUNIXSocketFactory;

/**
 * One attempt to connect. Each host is tried alone, as libpq does, so that it has its own line of
 * .pgpass.
 *
 * @param serverType the driver's targetServerType
 */
record Route(String host, String port, String sslmode, String serverType) {
  private static final List<String> SOCKET_FOLDERS = List.of("/var/run/postgresql", "/tmp");

  /** In the order in which libpq would try them. */
  static List<Route> all(Map<Keyword, String> settings, boolean hasRootCertificate) {
    String[] ports = settings.getOrDefault(Keyword.PORT, "").split(",", -1);
    List<Map.Entry<String, String>> servers = new ArrayList<>();
    for (String host :
        settings
            .getOrDefault(Keyword.HOSTADDR, settings.getOrDefault(Keyword.HOST, ""))
            .split(",", -1)) {
      String given = ports[Math.min(servers.size(), ports.length - 1)];
      String port = given.isEmpty() ? "5432" : given;
      servers.add(Map.entry(host.isEmpty() ? defaultHost(port) : host, port));
    }
    if ("random".equals(settings.get(Keyword.LOAD_BALANCE_HOSTS))) {
      Collections.shuffle(servers);
    }
    List<Route> routes = new ArrayList<>();
    for (String type : serverTypes(settings.getOrDefault(Keyword.TARGET_SESSION_ATTRS, "any"))) {
      for (Map.Entry<String, String> server : servers) {
        for (String mode :
            server.getKey().startsWith("/")
                ? List.of("disable")
                : sslmodes(settings, hasRootCertificate)) {
          routes.add(new Route(server.getKey(), server.getValue(), mode, type));
        }
      }
    }
    return routes;
  }

  private static String defaultHost(String port) {
    return SOCKET_FOLDERS.stream()
        .filter(folder -> Files.exists(Path.of(folder, ".s.PGSQL." + port)))
        .findFirst()
        .orElse("localhost");
  }

  private static List<String> serverTypes(String attributes) {
    return switch (attributes) {
      case "read-write" -> List.of("primary");
      case "read-only", "standby" -> List.of("secondary");
      case "prefer-standby" -> List.of("secondary", "any");
      default -> List.of(attributes);
    };
  }

  /** Given a root certificate, libpq checks the server's against it in every mode. */
  private static List<String> sslmodes(Map<Keyword, String> settings, boolean hasRootCertificate) {
    String unstated =
        "system".equals(settings.get(Keyword.SSLROOTCERT))
            ? "verify-full"
            : "1".equals(settings.get(Keyword.REQUIRESSL)) ? "require" : "prefer";
    String mode = settings.getOrDefault(Keyword.SSLMODE, unstated);
    if (!hasRootCertificate) {
      return List.of(mode);
    }
    return switch (mode) {
      case "allow" -> List.of("disable", "verify-ca");
      case "prefer" -> List.of("verify-ca", "disable");
      case "require" -> List.of("verify-ca");
      default -> List.of(mode);
    };
  }

  boolean isSocket() {
    return host.startsWith("/");
  }

  boolean mayUseTls() {
    return !sslmode.equals("disable");
  }

  String address() {
    return (isSocket() ? "localhost" : host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("sslmode", sslmode);
    properties.setProperty("targetServerType", serverType);
    if (isSocket()) {
      properties.setProperty("socketFactory", AFUNIXSocketFactory.FactoryArg.class.getName());
      properties.setProperty("socketFactoryArg", host + "/.s.PGSQL." + port);
    }
    return properties;
  }
}
