package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.pgscd.extension.Host;
import org.pgscd.extension.ServerMessage;
import org.pgscd.testbed.server.LocalServer;
import org.pgscd.testbed.server.Server;

/** A fresh database on the server that the tests share, with a superuser's connection to it. */
public final class Warehouse extends Client {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final Map<Host, String> TEMPLATES = new EnumMap<>(Host.class);
  private static Server server;

  private static final Map<List<Object>, String> OLD_TEMPLATES = new HashMap<>();

  private final String name;

  private Warehouse(String name) {
    super(server().url(name, "postgres"));
    this.name = name;
  }

  public static synchronized Server server() {
    if (server == null) {
      try {
        server =
            Server.start(
                Map.of(
                    "fsync", "off", "full_page_writes", "off", "autovacuum", "off", "jit", "off"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      System.out.println("Testing on " + server);
    }
    return server;
  }

  /** Skips the test unless the server's own files and programs are within reach. */
  public static LocalServer local(Server server) {
    assumeTrue(
        server instanceof LocalServer,
        "needs installed PostgreSQL binaries, and this is " + server);
    return (LocalServer) server;
  }

  /** Skips the test if the server cannot run the host, or fails it under -Dscd.requirePlJava. */
  public static void require(Host host) throws SQLException {
    if (host == Host.PLJAVA && !available("pljava")) {
      String reason = "PL/Java is not installed in " + server();
      assertThat(Boolean.getBoolean("scd.requirePlJava")).as(reason).isFalse();
      Assumptions.abort(reason);
    }
  }

  /** The host that -Dscd.host names, else PL/Java where it is installed. */
  public static Stream<Host> oneHost() throws SQLException {
    String named = System.getProperty("scd.host", available("pljava") ? "pljava" : "portable");
    return Stream.of(Host.values()).filter(host -> host.toString().equals(named));
  }

  public static boolean available(String extension) throws SQLException {
    return !admin("SELECT 1 FROM pg_available_extensions WHERE name = '" + extension + "'")
        .isEmpty();
  }

  /** A database without pgscd. */
  public static Warehouse empty() throws SQLException {
    return new Warehouse(create("template0"));
  }

  /** A database with pgscd installed. */
  public static synchronized Warehouse on(Host host) throws SQLException {
    require(host);
    if (!TEMPLATES.containsKey(host)) {
      String template = create("template0");
      Cli.at(server().url(template, "postgres"), "install", "--host", host.toString()).orThrow();
      TEMPLATES.put(host, template);
    }
    return copyOf(TEMPLATES.get(host));
  }

  /** A database with an earlier release installed. */
  public static synchronized Warehouse of(PreviousRelease release, Host host)
      throws SQLException, IOException {
    require(host);
    List<Object> which = List.of(release, host);
    if (!OLD_TEMPLATES.containsKey(which)) {
      String template = create("template0");
      release
          .jar()
          .run("install", "--host", host.toString(), "--url", server().url(template, "postgres"))
          .orThrow();
      OLD_TEMPLATES.put(which, template);
    }
    return copyOf(OLD_TEMPLATES.get(which));
  }

  /** A copy, with its settings, of a database to which nobody is connected. */
  public static Warehouse copyOf(String template) throws SQLException {
    String copy = create(template);
    for (String setting :
        admin(
            "SELECT format('%s = %L', split_part(s, '=', 1), substr(s, strpos(s, '=') + 1)) FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) s WHERE datname = '"
                + template
                + "'")) {
      admin("ALTER DATABASE " + copy + " SET " + setting);
    }
    return new Warehouse(copy);
  }

  private static String create(String template) throws SQLException {
    String name = "warehouse" + COUNT.incrementAndGet();
    admin("CREATE DATABASE " + name + " TEMPLATE " + template);
    return name;
  }

  private static List<String> admin(String sql) throws SQLException {
    try (Client admin = new Client(server().url("postgres", "postgres"))) {
      return admin.run(sql);
    }
  }

  /** A new connection in place of this one, which has the database's settings as they are now. */
  public Warehouse reconnected() throws SQLException {
    close();
    return new Warehouse(name);
  }

  /** What Java 18 to 23 need before a dump can be restored here. */
  public void allowJava() throws SQLException {
    run("ALTER DATABASE " + name + " SET pljava.vmoptions = '-Djava.security.manager=allow'");
  }

  /** A new role that can log in. */
  public String newRole() throws SQLException {
    String role = "role" + COUNT.incrementAndGet();
    run("CREATE ROLE " + role + " LOGIN");
    return role;
  }

  public String name() {
    return name;
  }

  public String url() {
    return url("postgres");
  }

  public String url(String role) {
    return server().url(name, role);
  }

  public Client connect() {
    return new Client(url());
  }

  public Cli scd(String... arguments) {
    return Cli.at(url(), arguments);
  }

  /** Waits until a query gives a row. */
  public static void await(Client client, String query) throws SQLException, InterruptedException {
    for (int tries = 0; client.run(query).isEmpty(); tries++) {
      assertThat(tries).as("waiting for: " + query).isLessThan(4000);
      Thread.sleep(25);
    }
  }

  /** The error that a statement fails with. */
  public static ServerMessage refusal(Client client, String sql) {
    SQLException failure = catchThrowableOfType(SQLException.class, () -> client.run(sql));
    assertThat((Throwable) failure).as("failure of: " + sql).isNotNull();
    return ServerMessage.of(failure);
  }
}
