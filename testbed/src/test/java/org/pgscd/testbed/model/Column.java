package org.pgscd.testbed.model;

import java.util.Locale;

/** The source's columns that the dimension stores. B can be the scope, and X is added later. */
enum Column {
  A,
  B,
  O,
  U,
  I,
  F,
  X;

  String sql() {
    return name().toLowerCase(Locale.ROOT);
  }
}
