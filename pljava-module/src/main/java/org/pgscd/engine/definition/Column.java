package org.pgscd.engine.definition;

import org.jspecify.annotations.Nullable;

/**
 * A column as the catalog describes it. Types and the collation are SQL text from the catalog.
 *
 * @param baseType the type under any domains
 * @param width bytes that a value always takes, or 0 if that varies
 * @param equality the schema of the type's true equality operator, if it has one
 */
public record Column(
    String name,
    String declaredType,
    String baseType,
    int width,
    @Nullable String equality,
    @Nullable String collation,
    boolean hasDefault,
    boolean computed) {
  public Column named(String other) {
    return new Column(
        other, declaredType, baseType, width, equality, collation, hasDefault, computed);
  }
}
