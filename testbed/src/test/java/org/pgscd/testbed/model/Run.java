package org.pgscd.testbed.model;

import java.util.Set;

/** A merge, with the scopes that its source has. */
record Run(long id, long time, Set<Integer> scopes) {}
