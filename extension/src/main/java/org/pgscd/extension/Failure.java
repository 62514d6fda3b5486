package org.pgscd.extension;

import org.jspecify.annotations.Nullable;

/** Something that the installer could not or would not do, with the way out. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Each has its exit code. */
  public enum Kind {
    REFUSED,
    USAGE,
    NO_CONNECTION
  }

  private final Kind kind;
  private final String hint;

  public Failure(Kind kind, String message, String hint, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    this.hint = hint;
  }

  public static Failure refused(String message, String hint) {
    return new Failure(Kind.REFUSED, message, hint, null);
  }

  public static void refuseIf(boolean applies, String message, String hint) {
    if (applies) {
      throw refused(message, hint);
    }
  }

  public static Failure usage(String message, String hint) {
    return new Failure(Kind.USAGE, message, hint, null);
  }

  public int exitCode() {
    return switch (kind) {
      case REFUSED -> 1;
      case USAGE -> 2;
      case NO_CONNECTION -> 3;
    };
  }

  public String hint() {
    return hint;
  }
}
