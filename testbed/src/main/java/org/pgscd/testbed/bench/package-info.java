/** The benchmark: the merge against hand-written SQL, on one server in one run. */
@NullMarked
package org.pgscd.testbed.bench;

import org.jspecify.annotations.NullMarked;
