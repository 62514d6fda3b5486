package org.pgscd.engine.definition;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The options that say what a merge refuses, and how much it keeps.
 *
 * @param maxFuture an interval
 * @param retain an interval
 */
public record Limits(
    BigDecimal maxDeletePercent,
    @Nullable BigDecimal maxChangePercent,
    String maxFuture,
    OnBadRow onBadRow,
    boolean pickTies,
    @Nullable String retain) {

  /** What a bad source row does to a merge. */
  public enum OnBadRow {
    ERROR,
    REJECT
  }

  static Limits read(Document row) {
    return new Limits(
        percent(row, "max_delete_percent"),
        row.find("max_change_percent") == null ? null : percent(row, "max_change_percent"),
        row.text("max_future"),
        Spelling.choose("on_bad_row", row.text("on_bad_row"), OnBadRow.values()),
        row.isTrue("pick_ties"),
        row.find("retain"));
  }

  private static BigDecimal percent(Document row, String option) {
    String text = row.text(option);
    // NaN and the infinities are numerics too.
    if (!Character.isDigit(text.charAt(0)) || Double.parseDouble(text) > 100) {
      throw Refusal.badOption(option + " is out of range", "Give 0 to 100.");
    }
    return new BigDecimal(text);
  }

  public boolean rejects() {
    return onBadRow == OnBadRow.REJECT;
  }
}
