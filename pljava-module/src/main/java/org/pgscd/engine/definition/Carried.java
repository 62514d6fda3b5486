package org.pgscd.engine.definition;

/**
 * A source column that the dimension holds.
 *
 * @param name in the dimension; an adopted table may spell it in another case
 * @param sourceType the source's base type when it was last accepted
 * @param late whether the dimension had rows before it had this column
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

  /** Whether older versions wait for a first value. The other roles take every new value anyway. */
  public boolean fillsInPlace() {
    return late && (role == Role.TRACK || role.takesFirst());
  }

  /** Whether the ledger may leave the value to the dimension row, which cannot differ from it. */
  public boolean sharedWithLedger() {
    return role == Role.TRACK && !late;
  }
}
