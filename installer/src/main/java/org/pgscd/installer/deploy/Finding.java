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

  static Finding of(String check, Verdict unlessFine, String found, @Nullable String fix) {
    return new Finding(check, fix == null ? Verdict.OK : unlessFine, found, fix);
  }

  static Finding fine(String check, String found) {
    return new Finding(check, Verdict.OK, found, null);
  }

  static Finding warning(String check, String found, @Nullable String fix) {
    return of(check, Verdict.WARNING, found, fix);
  }

  static Finding failure(String check, String found, @Nullable String fix) {
    return of(check, Verdict.FAILED, found, fix);
  }
}
