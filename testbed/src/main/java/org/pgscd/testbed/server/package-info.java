/** Throwaway PostgreSQL servers. */
@NullMarked
package org.pgscd.testbed.server;

import org.jspecify.annotations.NullMarked;
