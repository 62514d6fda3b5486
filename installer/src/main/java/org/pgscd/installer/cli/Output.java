package org.pgscd.installer.cli;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.Failure;
import org.pgscd.extension.ServerMessage;
import org.postgresql.util.PSQLWarning;

/** Prints outcomes and failures as text or JSON, and gives each its exit code. */
record Output(PrintWriter out, PrintWriter err, boolean json, boolean verbose) {
  private static final Pattern PASSWORDS =
      Pattern.compile("(://[^:/@\\s]*:)\\S*(?=@)|((?i:password)\\s*=\\s*)(?:'[^']*'|[^&\\s]*)");

  /** A fact too large to hold, which writes itself when its turn comes. */
  interface Streamed {
    void writeTo(JsonWriter json) throws IOException, SQLException;
  }

  int print(Outcome outcome) {
    if (json && !outcome.facts().isEmpty()) {
      printJson(outcome.exitCode() == 0, outcome.facts());
    } else if (!outcome.text().isBlank()) {
      out.println(outcome.text().stripTrailing());
    }
    out.flush();
    return outcome.exitCode();
  }

  int print(Throwable failure) {
    ServerMessage message = ServerMessage.of(failure);
    if (json) {
      ServerMessage error =
          new ServerMessage(
              message.code(), redacted(message.message()), message.detail(), message.hint());
      printJson(false, Map.of("error", error));
    } else {
      tell(message.format("ERROR"));
    }
    if (verbose) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      tell(trace.toString());
    }
    return failure instanceof Failure own ? own.exitCode() : 1;
  }

  void notice(ServerMessage notice) {
    tell(notice.format("00000".equals(notice.code()) ? "NOTICE" : "WARNING"));
  }

  void refusal(Declarations.Filed filed) {
    if (filed.error() != null) {
      String error = filed.error().format("ERROR");
      tell("The declaration of " + filed.dimension() + " is refused.\n" + error);
    }
  }

  /** Shows a notice of ours, or the progress of a refresh. */
  void relay(SQLWarning warning) {
    ServerMessage message = ServerMessage.of(warning);
    if (message.isOurs()) {
      notice(message);
    } else if (!json && warning instanceof PSQLWarning sent && "SCD00".equals(sent.getSQLState())) {
      tell(message.message());
    }
  }

  void tell(String text) {
    err.println(redacted(text));
    err.flush();
  }

  private void printJson(boolean ok, Map<String, ?> facts) {
    Gson gson =
        new GsonBuilder().serializeNulls().disableHtmlEscaping().setPrettyPrinting().create();
    try {
      JsonWriter document = gson.newJsonWriter(out);
      document.beginObject().name("ok").value(ok);
      for (Map.Entry<String, ?> fact : new TreeMap<>(facts).entrySet()) {
        document.name(fact.getKey());
        if (fact.getValue() instanceof Streamed streamed) {
          streamed.writeTo(document);
        } else {
          gson.toJson(fact.getValue(), Object.class, document);
        }
      }
      document.endObject();
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
    out.println();
    out.flush();
  }

  /** A mistyped command line may be quoted back, with its URL. */
  private static String redacted(String text) {
    return PASSWORDS.matcher(text).replaceAll("$1$2***");
  }
}
