package org.pgscd.installer.deploy;

import org.jspecify.annotations.Nullable;

/** One check of a database, with the fix if it needs one. */
public record Finding(String check, Verdict verdict, String found, @Nullable String fix) {

  /** How a check came out. Only a failure stands in the way of merging. */
  public enum Verdict {
    OK,
    WARNING,
    FAILED
  }

  static Finding of(String check, boolean fine, Verdict otherwise, String found, String fix) {
    return new Finding(check, fine ? Verdict.OK : otherwise, found, fine ? null : fix);
  }
}
