package org.pgscd.engine.sql;

/** A table that a plan fills and reads. It prints as its name. */
public record WorkTable(String name, Columns columns) {
  public Columns.Row row() {
    return columns.row();
  }

  @Override
  public String toString() {
    return name;
  }
}
