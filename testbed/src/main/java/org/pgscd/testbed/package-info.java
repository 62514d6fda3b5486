/** The demo and the benchmark, and what they share with the tests. */
@NullMarked
package org.pgscd.testbed;

import org.jspecify.annotations.NullMarked;
