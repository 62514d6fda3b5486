package org.pgscd.engine.definition;

/** The columns that a merge maintains. Each is named as in the option {@code columns}. */
public enum Service implements Keyword {
  SURROGATE("surrogate"),
  VALID_FROM("valid_from"),
  VALID_TO("valid_to"),
  CURRENT("current"),
  STATUS("status"),
  VERSION("version"),
  INSERTED_AT("inserted_at"),
  UPDATED_AT("updated_at"),
  HASH("hash"),
  /** Marks the rows with which another loader recorded deletions. */
  TOMBSTONE("tombstone"),
  /** The last run that wrote the row. */
  RUN_ID("run_id");

  private final String word;

  Service(String word) {
    this.word = word;
  }

  @Override
  public String word() {
    return word;
  }

  public boolean needsHistory() {
    return this != SURROGATE
        && this != CURRENT
        && this != INSERTED_AT
        && this != UPDATED_AT
        && this != RUN_ID;
  }
}
