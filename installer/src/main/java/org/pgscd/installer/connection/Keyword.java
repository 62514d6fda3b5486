package org.pgscd.installer.connection;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.extension.Failure;

/** The libpq connection keywords, with their variables, and what pgjdbc can do about each. */
enum Keyword {
  HOST("PGHOST", null),
  HOSTADDR("PGHOSTADDR", null),
  PORT("PGPORT", null),
  DBNAME("PGDATABASE", null),
  SERVICE("PGSERVICE", null),
  PASSFILE("PGPASSFILE", null),
  TARGET_SESSION_ATTRS("PGTARGETSESSIONATTRS", null),
  LOAD_BALANCE_HOSTS("PGLOADBALANCEHOSTS", null, "disable|random"),
  FALLBACK_APPLICATION_NAME("", "ApplicationName"),
  APPLICATION_NAME("PGAPPNAME", "ApplicationName"),
  USER("PGUSER", "user"),
  PASSWORD("PGPASSWORD", "password"),
  OPTIONS("PGOPTIONS", "options"),
  CONNECT_TIMEOUT("PGCONNECT_TIMEOUT", "connectTimeout"),
  KEEPALIVES("", null, "0|1"),
  /** It says how text travels, and the driver converts that itself. */
  CLIENT_ENCODING("PGCLIENTENCODING", null),
  REQUIRE_AUTH("PGREQUIREAUTH", "requireAuth"),
  CHANNEL_BINDING("PGCHANNELBINDING", "channelBinding"),
  GSSENCMODE("PGGSSENCMODE", "gssEncMode"),
  GSSLIB("PGGSSLIB", "gsslib"),
  GSSDELEGATION("PGGSSDELEGATION", null, "0"),
  KRBSRVNAME("PGKRBSRVNAME", "kerberosServerName"),
  MIN_PROTOCOL_VERSION("PGMINPROTOCOLVERSION", null, "3\\.0"),
  MAX_PROTOCOL_VERSION("PGMAXPROTOCOLVERSION", null, "3\\.[02]|latest"),
  REQUIREPEER("PGREQUIREPEER", null, ""),
  REQUIRESSL("PGREQUIRESSL", null, "0|1"),
  SSLMODE("PGSSLMODE", null),
  SSLNEGOTIATION("PGSSLNEGOTIATION", "sslNegotiation"),
  SSLROOTCERT("PGSSLROOTCERT", "sslrootcert"),
  SSLCERT("PGSSLCERT", "sslcert"),
  SSLKEY("PGSSLKEY", "sslkey"),
  SSLPASSWORD("PGSSLPASSWORD", "sslpassword"),
  SSLCERTMODE("PGSSLCERTMODE", null, "allow"),
  SSLCOMPRESSION("PGSSLCOMPRESSION", null, "0"),
  SSLCRL("PGSSLCRL", null, ""),
  SSLCRLDIR("PGSSLCRLDIR", null, ""),
  SSLSNI("PGSSLSNI", null, "1"),
  /** Java speaks TLS 1.2 and 1.3. */
  SSL_MIN_PROTOCOL_VERSION("PGSSLMINPROTOCOLVERSION", null, "(?i)TLSv1(\\.[12])?"),
  SSL_MAX_PROTOCOL_VERSION("PGSSLMAXPROTOCOLVERSION", null, "(?i)TLSv1\\.3");

  final String variable;
  final @Nullable String driverName;

  /** A pattern of the values that can be honoured. */
  private final String honoured;

  Keyword(String variable, @Nullable String driverName) {
    this(variable, driverName, "(?s).*");
  }

  Keyword(String variable, @Nullable String driverName, String honoured) {
    this.variable = variable;
    this.driverName = driverName;
    this.honoured = honoured;
  }

  static Keyword of(String keyword) {
    List<String> known = Arrays.stream(values()).map(Spelling::word).toList();
    if (!known.contains(keyword)) {
      throw Failure.usage(
          "connection option \"" + keyword + "\" is not supported",
          Spelling.suggest(keyword, known));
    }
    return values()[known.indexOf(keyword)];
  }

  /** Whether it has any bearing on a connection by that route. */
  boolean bearsOn(Route route) {
    return this == REQUIREPEER ? route.isSocket() : !name().startsWith("SSL") || route.mayUseTls();
  }

  void refuseUnlessHonoured(String value) {
    if (!value.matches(honoured)) {
      throw Failure.usage(
          "connection option \"" + Spelling.word(this) + "\" is not supported with that value",
          "The JDBC driver cannot honour it. Take it out of --url or the service"
              + (variable.isEmpty() ? "." : ", or unset " + variable + "."));
    }
  }
}
