package org.pgscd.engine.definition;

/** What a row means that has the time of its key's last observation, and other tracked values. */
public enum OnSameTime implements Keyword {
  ERROR("error"),
  CORRECT("correct"),
  NEW_VERSION("new_version");

  private final String word;

  OnSameTime(String word) {
    this.word = word;
  }

  @Override
  public String word() {
    return word;
  }

  static OnSameTime read(Document row, Reading reading) {
    String given = row.find("on_same_time");
    if (!reading.dated() || reading.wholeHistory()) {
      if (given != null) {
        throw Refusal.badOption(
            "on_same_time needs effective_at, and cannot be combined with on_missing => 'withdraw'",
            "Leave it out. In these sources a row with a stored time is always a correction.");
      }
      return CORRECT;
    }
    if (given != null) {
      return Spelling.choose("on_same_time", given, values());
    }
    if (reading.landed()) {
      return NEW_VERSION;
    }
    return reading.loadedAt() == null && reading.sequence().isEmpty() ? ERROR : CORRECT;
  }
}
