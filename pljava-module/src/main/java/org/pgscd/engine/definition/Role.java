package org.pgscd.engine.definition;

/** What a change in a column means. Each is named as its option is. */
public enum Role implements Keyword {
  KEY("key"),
  TRACK("track"),
  OVERWRITE("overwrite"),
  UPDATE_LATEST("update_latest"),
  IGNORE("ignore"),
  FIXED("fixed");

  private final String word;

  Role(String word) {
    this.word = word;
  }

  @Override
  public String word() {
    return word;
  }

  /** Whether the column takes the first of its observations, where the others take the last. */
  public boolean takesFirst() {
    return this == IGNORE || this == FIXED;
  }

  /** Whether one value stands in all of a key's versions. */
  public boolean spansVersions() {
    return this == OVERWRITE || this == FIXED;
  }

  /** With one version a key, the roles come down to its last value and its first. */
  public Role withoutHistory() {
    return this == KEY ? KEY : takesFirst() ? FIXED : TRACK;
  }
}
