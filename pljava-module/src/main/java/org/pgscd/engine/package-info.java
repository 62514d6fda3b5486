/** The entry points that PL/Java calls. */
@NullMarked
package org.pgscd.engine;

import org.jspecify.annotations.NullMarked;
