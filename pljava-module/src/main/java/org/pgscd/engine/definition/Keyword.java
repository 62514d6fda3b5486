package org.pgscd.engine.definition;

/** A constant that users write and that the registry stores. Its word never changes. */
public interface Keyword {
  String word();
}
