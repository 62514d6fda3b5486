package org.pgscd.testbed.model;

/** What a change in a column does. */
enum Role {
  TRACK,
  OVERWRITE,
  UPDATE_LATEST,
  IGNORE,
  FIXED
}
