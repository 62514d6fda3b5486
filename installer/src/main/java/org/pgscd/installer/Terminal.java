package org.pgscd.installer;

import java.io.Console;
import java.util.Optional;

/** The terminal, if a person is at one. */
public final class Terminal {
  private Terminal() {}

  @SuppressWarnings("SystemConsoleNull") // With that provider, Java 22 and later return null too.
  public static Optional<Console> find() {
    System.setProperty("jdk.console", "java.base");
    return Optional.ofNullable(System.console());
  }
}
