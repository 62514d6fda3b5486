package org.pgscd.engine.plan.history;

/**
 * Why a key was adopted from its rows. The entries that this made have it in _origin, and those
 * that it overruled in _overruled. Taking back one of these takes back those before it too.
 */
public enum Origin {
  /** A column changed its role. */
  ROLES("1"),
  /** The same, but under its old role not every change of the column was recorded. */
  UNRECORDED_ROLES("2"),
  EDIT("3"),
  /** Another loader wrote the table, or the ledger meant something else. It is never taken back. */
  TABLE("4");

  private final String rank;

  Origin(String rank) {
    this.rank = rank;
  }

  /** As the ledger stores it. */
  public String rank() {
    return rank;
  }
}
