package org.pgscd.engine.definition;

import org.jspecify.annotations.Nullable;

/**
 * A source column that the dimension holds.
 *
 * @param name in the dimension; an adopted table may spell it in another case
 * @param sourceType the source's base type when it was last accepted
 * @param addedLater whether versions older than the column are to be filled with its first value
 * @param unchanged the value that means "not stated", if there is one
 */
public record Carried(
    String name,
    String source,
    Role role,
    String sourceType,
    boolean addedLater,
    @Nullable Marker unchanged) {

  /** A value as text, where null is SQL's NULL. */
  public record Marker(@Nullable String text) {}

  public static Carried read(Document row) {
    return new Carried(
        row.text("name"),
        row.text("source"),
        Spelling.choose("role", row.text("role"), Role.values()),
        row.text("source_type"),
        row.isTrue("late"),
        row.isTrue("inherits") ? new Marker(row.find("marker")) : null);
  }

  Carried withRole(Role other) {
    return new Carried(name, source, other, sourceType, addedLater, unchanged);
  }

  public Carried withMarker(@Nullable Marker marker) {
    return new Carried(name, source, role, sourceType, addedLater, marker);
  }
}
