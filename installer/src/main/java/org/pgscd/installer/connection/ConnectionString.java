package org.pgscd.installer.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;

/** Reads a libpq connection string, as a URI or as keyword=value pairs. Errors never quote it. */
final class ConnectionString {
  private static final Pattern URI_FORM =
      Pattern.compile(
          "postgres(?:ql)?://(?:([^:@/]*)(?::([^/]*))?@)?([^/?@]*)(?:/([^?@]*))?(?:\\?(.*))?");
  private static final Pattern HOST = Pattern.compile("(?:\\[(.*)]|([^:]*))(?::(\\d*))?");
  private static final Pattern PAIR =
      Pattern.compile("\\s*(\\w+)\\s*=\\s*(?:'((?:[^'\\\\]|\\\\.)*)'|(\\S*))\\s*");

  private ConnectionString() {}

  static Map<String, String> parse(String text) {
    try {
      Map<String, String> parameters = text.contains("://") ? uri(text) : pairs(text);
      parameters.values().removeIf(String::isEmpty);
      return parameters;
    } catch (IllegalArgumentException malformed) {
      throw Failure.usage(
          "--url is not a connection string",
          "Write postgresql://user@host:5432/database, with special characters percent-encoded, or a JDBC URL.");
    }
  }

  private static Map<String, String> uri(String text) {
    Matcher uri = whole(URI_FORM, text);
    Map<String, String> parameters = new HashMap<>();
    parameters.put("user", decode(uri.group(1)));
    parameters.put("password", decode(uri.group(2)));
    parameters.put("dbname", decode(uri.group(4)));
    List<Matcher> hosts =
        Stream.of(uri.group(3).split(",", -1)).map(host -> whole(HOST, host)).toList();
    parameters.put(
        "host",
        hosts.stream()
            .map(host -> decode(host.group(1)) + decode(host.group(2)))
            .collect(Collectors.joining(",")));
    parameters.put(
        "port", hosts.stream().map(host -> decode(host.group(3))).collect(Collectors.joining(",")));
    if (uri.group(5) != null) {
      for (String pair : uri.group(5).split("&", -1)) {
        Matcher parts = whole(Pattern.compile("(\\w+)=(.*)"), pair);
        parameters.put(parts.group(1), decode(parts.group(2)));
      }
    }
    return parameters;
  }

  private static Map<String, String> pairs(String text) {
    if (!text.contains("=")) {
      return new HashMap<>(Map.of("dbname", text));
    }
    Map<String, String> parameters = new HashMap<>();
    for (Matcher pair = PAIR.matcher(text);
        pair.regionStart() < text.length();
        pair.region(pair.end(), text.length())) {
      if (!pair.lookingAt()) {
        throw new IllegalArgumentException();
      }
      parameters.put(
          pair.group(1),
          requireNonNullElse(pair.group(2), pair.group(3)).replaceAll("\\\\(.)", "$1"));
    }
    return parameters;
  }

  private static Matcher whole(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException();
    }
    return matcher;
  }

  private static String decode(@Nullable String encoded) {
    return encoded == null ? "" : URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
  }
}
