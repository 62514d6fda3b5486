package org.pgscd.engine.definition;

import org.jspecify.annotations.Nullable;

/** Something that the engine will not do, in the parts of a PostgreSQL error. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final SqlState state;
  private final @Nullable String detail;
  private final String hint;

  public Refusal(SqlState state, String message, String hint) {
    this(state, message, null, hint);
  }

  public Refusal(SqlState state, String message, @Nullable String detail, String hint) {
    super(message);
    this.state = state;
    this.detail = detail;
    this.hint = hint;
  }

  public static Refusal badOption(String message, String hint) {
    return new Refusal(SqlState.BAD_OPTION, message, hint);
  }

  public SqlState state() {
    return state;
  }

  public @Nullable String detail() {
    return detail;
  }

  public String hint() {
    return hint;
  }
}
