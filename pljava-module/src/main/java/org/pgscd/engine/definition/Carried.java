package org.pgscd.engine.definition;

/**
 * A source column that the dimension holds.
 *
 * @param name in the dimension; an adopted table may spell it in another case
 * @param sourceType the source's base type when it was last accepted
 * @param late whether versions older than the column are to be filled with its first value
 */
public record Carried(String name, String source, Role role, String sourceType, boolean late) {
  static Carried read(Document row, String path) {
    return new Carried(
        row.text(path + ".name"),
        row.text(path + ".source"),
        Role.valueOf(row.text(path + ".role")),
        row.text(path + ".source_type"),
        row.isTrue(path + ".late"));
  }

  /** Whether the ledger may leave the value to the dimension row, which cannot differ from it. */
  public boolean sharedWithLedger() {
    return role == Role.TRACK && !late;
  }
}
