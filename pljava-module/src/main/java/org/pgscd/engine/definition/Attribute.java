package org.pgscd.engine.definition;

/** A carried column, with its type in the dimension. */
public record Attribute(Carried carried, Column column) {
  public String name() {
    return column.name();
  }

  /** Its name outside the dimension. */
  public String workName() {
    return Spelling.beside(name());
  }

  public String source() {
    return carried.source();
  }

  public String type() {
    return column.baseType();
  }

  public boolean addedLater() {
    return carried.addedLater();
  }

  /** Whether a source row may leave it unstated. */
  public boolean inherits() {
    return carried.unchanged() != null;
  }

  public Role role() {
    return carried.role();
  }
}
