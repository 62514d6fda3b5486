package org.pgscd.testbed.bench;

/** The staging tables that workload.sql describes. */
enum Staging {
  DAY1,
  DAY2,
  TRICKLE,
  TOUCHED,
  HISTORY,
  LATE,
  EARLY,
  BACKLOG,
  FEED_EARLY,
  FEED_BACKLOG
}
