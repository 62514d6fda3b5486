package org.pgscd.engine.definition;

/** A relation's schema and name, unquoted. */
public record TableName(String schema, String name) {
  public TableName beside(String other) {
    return new TableName(schema, other);
  }

  /** For messages. */
  @Override
  public String toString() {
    return schema.equals("public") ? name : schema + "." + name;
  }
}
