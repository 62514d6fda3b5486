package org.pgscd.installer.cli;

import java.util.List;
import java.util.Map;

/**
 * What a command has to say.
 *
 * @param text for people
 * @param facts for programs, under --json. Without any, nothing is printed.
 */
record Outcome(int exitCode, String text, Map<String, ?> facts) {
  /** It is not ok if something was refused or a check failed. */
  Outcome(boolean ok, String text, Map<String, ?> facts) {
    this(ok ? 0 : 1, text, facts);
  }

  static String paragraphs(List<String> parts) {
    return String.join("\n\n", parts.stream().filter(part -> !part.isEmpty()).toList());
  }
}
