package org.pgscd.engine.plan.history;

/**
 * Why a key was adopted from its rows. The entries that this made have it in _origin, and those
 * that it overruled in _overruled. Taking back one of these takes back those before it too.
 */
public enum Origin {
  /** A column changed its role. */
  ROLES,
  /** The same, but under its old role not every change of the column was recorded. */
  UNRECORDED_ROLES,
  EDIT,
  /** Another loader wrote the table, or the ledger meant something else. It is never taken back. */
  TABLE;

  /** As the ledger stores it. */
  public int rank() {
    return switch (this) {
      case ROLES -> 1;
      case UNRECORDED_ROLES -> 2;
      case EDIT -> 3;
      case TABLE -> 4;
    };
  }
}
