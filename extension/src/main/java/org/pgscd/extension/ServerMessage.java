package org.pgscd.extension;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** An error or notice in PostgreSQL's parts. */
public record ServerMessage(
    @Nullable String code, String message, @Nullable String detail, @Nullable String hint) {

  /** What the server said, if it is behind the failure, else the message of the innermost cause. */
  public static ServerMessage of(Throwable failure) {
    if (failure instanceof Failure own) {
      return new ServerMessage(null, requireNonNull(own.getMessage()), null, own.hint());
    }
    if (failure instanceof PSQLException error && error.getServerErrorMessage() != null) {
      return of(error.getServerErrorMessage());
    }
    if (failure instanceof PSQLWarning warning) {
      return of(warning.getServerErrorMessage());
    }
    if (failure.getCause() != null && !(failure instanceof PSQLException)) {
      return of(failure.getCause());
    }
    return new ServerMessage(
        failure instanceof SQLException error ? error.getSQLState() : null,
        requireNonNullElse(failure.getMessage(), failure.toString()).strip(),
        null,
        null);
  }

  private static ServerMessage of(ServerErrorMessage sent) {
    return new ServerMessage(
        sent.getSQLState(),
        requireNonNullElse(sent.getMessage(), ""),
        sent.getDetail(),
        sent.getHint());
  }

  /** Unlike PostgreSQL's chatter, our notices have a detail and a hint. */
  public boolean isOurs() {
    return detail != null && hint != null && !message.startsWith("[JEP 411]");
  }

  /** Passes on the notices that are ours. */
  public static void relay(@Nullable SQLWarning first, Consumer<ServerMessage> listener) {
    for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
      ServerMessage notice = of(warning);
      if (notice.isOurs()) {
        listener.accept(notice);
      }
    }
  }

  public boolean isCancellation() {
    return "57014".equals(code);
  }

  public String format(String severity) {
    return severity
        + ": "
        + message
        + (detail == null ? "" : "\nDETAIL: " + detail)
        + (hint == null ? "" : "\nHINT: " + hint);
  }
}
