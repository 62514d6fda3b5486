package org.pgscd.installer.connection;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.installer.Failure;

/** The libpq connection keywords that pgjdbc can honour, with their variables and its own names. */
enum Keyword {
  HOST("PGHOST", null),
  HOSTADDR("PGHOSTADDR", null),
  PORT("PGPORT", null),
  DBNAME("PGDATABASE", null),
  SERVICE("PGSERVICE", null),
  PASSFILE("PGPASSFILE", null),
  TARGET_SESSION_ATTRS("PGTARGETSESSIONATTRS", null),
  USER("PGUSER", "user"),
  PASSWORD("PGPASSWORD", "password"),
  OPTIONS("PGOPTIONS", "options"),
  APPLICATION_NAME("PGAPPNAME", "ApplicationName"),
  CONNECT_TIMEOUT("PGCONNECT_TIMEOUT", "connectTimeout"),
  CHANNEL_BINDING("PGCHANNELBINDING", "channelBinding"),
  GSSENCMODE("PGGSSENCMODE", "gssEncMode"),
  KRBSRVNAME("PGKRBSRVNAME", "kerberosServerName"),
  SSLMODE("PGSSLMODE", "sslmode"),
  SSLNEGOTIATION("PGSSLNEGOTIATION", "sslNegotiation"),
  SSLROOTCERT("PGSSLROOTCERT", "sslrootcert"),
  SSLCERT("PGSSLCERT", "sslcert"),
  SSLKEY("PGSSLKEY", "sslkey"),
  SSLPASSWORD("PGSSLPASSWORD", "sslpassword");

  final String variable;
  final @Nullable String driverName;

  Keyword(String variable, @Nullable String driverName) {
    this.variable = variable;
    this.driverName = driverName;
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
}
