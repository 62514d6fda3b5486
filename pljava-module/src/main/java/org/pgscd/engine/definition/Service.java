package org.pgscd.engine.definition;

/** The columns that a merge maintains. Each is named as in the option {@code columns}. */
public enum Service {
  SURROGATE,
  VALID_FROM,
  VALID_TO,
  CURRENT,
  STATUS,
  VERSION,
  INSERTED_AT,
  UPDATED_AT,
  HASH,
  /** Marks the rows with which another loader recorded deletions. */
  TOMBSTONE;

  public boolean needsHistory() {
    return this != SURROGATE && this != CURRENT && this != INSERTED_AT && this != UPDATED_AT;
  }
}
