package org.pgscd.engine.definition;

/** A carried column, with its type in the dimension. */
public record Attribute(Carried carried, Column column) {
  public String name() {
    return column.name();
  }

  public Role role() {
    return carried.role();
  }
}
