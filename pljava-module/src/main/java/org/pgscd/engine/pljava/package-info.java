/** The entry points that PL/Java calls. */
@NullMarked
package org.pgscd.engine.pljava;

import org.jspecify.annotations.NullMarked;
