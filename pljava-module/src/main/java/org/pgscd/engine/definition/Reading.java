package org.pgscd.engine.definition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The options that say how to read the source's rows.
 *
 * @param capturedAt if given, the last row to land wins, and loadedAt and sequence order the
 *     landing
 * @param unchanged for a column, or for "*", the value that means "not stated"
 */
public record Reading(
    @Nullable String effectiveAt,
    @Nullable String capturedAt,
    @Nullable String loadedAt,
    List<String> sequence,
    @Nullable String deleted,
    List<String> deletedWhen,
    List<Document.Member> unchanged,
    @Nullable String incrementalBy,
    OnMissing onMissing,
    List<String> missingWithin,
    @Nullable String effectiveUntil,
    @Nullable String effectiveThrough) {

  /** What it means that a key is not in the source. */
  public enum OnMissing {
    KEEP,
    CLOSE,
    WITHDRAW
  }

  public Reading {
    if (!sequence.isEmpty() && loadedAt != null && capturedAt == null) {
      throw Refusal.badOption(
          "sequence and loaded_at would both order a key's rows",
          "Leave loaded_at out: sequence replaces it.");
    }
    if (!sequence.isEmpty() && onMissing == OnMissing.CLOSE && capturedAt == null) {
      throw Refusal.badOption(
          "sequence cannot be combined with on_missing => 'close'",
          "A missing key has no position in the sequence. Name the feed's deletions in deleted, or order an extract's rows with loaded_at.");
    }
    if (!deletedWhen.isEmpty() && deleted == null) {
      throw Refusal.badOption(
          "deleted_when needs deleted", "Name the column that has those values.");
    }
    if (!missingWithin.isEmpty() && onMissing == OnMissing.KEEP) {
      throw Refusal.badOption(
          "missing_within needs on_missing => 'close' or 'withdraw'",
          "Without it no key is ever missing.");
    }
    if (!unchanged.isEmpty() && loadedAt != null && effectiveAt == null) {
      throw Refusal.badOption(
          "unchanged with loaded_at needs effective_at",
          "Without it a row that is read again would inherit again. Name the column in sequence instead.");
    }
  }

  static Reading read(Document row) {
    return new Reading(
        row.find("effective_at"),
        row.find("captured_at"),
        row.find("loaded_at"),
        row.list("sequence"),
        row.find("deleted"),
        row.list("deleted_when"),
        row.entries(
            "unchanged",
            "Map columns, or \"*\", to the value that means unchanged, as in {\"*\": null}."),
        row.find("incremental_by"),
        Spelling.choose("on_missing", row.text("on_missing"), OnMissing.values()),
        row.list("missing_within"),
        row.find("effective_until"),
        row.find("effective_through"));
  }

  /** Whether rows carry their own time. */
  public boolean dated() {
    return effectiveAt != null;
  }

  /** Whether it counts that the source lacks something. */
  public boolean findsMissing() {
    return onMissing != OnMissing.KEEP;
  }

  /** Whether what a loader landed last is its key's present state. */
  public boolean landed() {
    return capturedAt != null;
  }

  /** Whether a key that the source lacks has ended. */
  public boolean fullExtract() {
    return onMissing == OnMissing.CLOSE;
  }

  /** Whether the rows below a mark are skipped. A full extract must be read whole in any case. */
  public boolean incremental() {
    return incrementalBy != null && !fullExtract();
  }

  /** Whether what the source lacks was never true. */
  public boolean wholeHistory() {
    return onMissing == OnMissing.WITHDRAW;
  }

  /** The column that says when a row stops being true, if one does. */
  public @Nullable String end() {
    return effectiveUntil != null ? effectiveUntil : effectiveThrough;
  }

  /** Whether loaded_at or sequence is kept with each observation. */
  public boolean ordered() {
    return !landed() && (!sequence.isEmpty() || (loadedAt != null && dated() && !fullExtract()));
  }

  /** The JSON column that lists the columns whose NULL is not stated, if there is one. */
  public @Nullable String listing() {
    return unchanged.stream()
        .filter(given -> given.name().equals("?") && given.text() != null)
        .map(Document.Member::text)
        .findFirst()
        .orElse(null);
  }

  public boolean leavesNullUnstated(String column) {
    return unchanged.stream()
        .filter(given -> given.text() == null)
        .anyMatch(given -> given.name().equals("*") || given.name().equalsIgnoreCase(column));
  }

  /** Whether stored observations mean the same under another reading. */
  public boolean meansTheSameAs(Reading other) {
    return withoutMark().equals(other.withoutMark());
  }

  private Reading withoutMark() {
    return new Reading(
        effectiveAt,
        capturedAt,
        loadedAt,
        sequence,
        deleted,
        deletedWhen,
        unchanged,
        null,
        onMissing,
        missingWithin,
        effectiveUntil,
        effectiveThrough);
  }
}
