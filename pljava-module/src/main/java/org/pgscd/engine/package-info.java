/** The engine. Its folders follow the path of a call. */
@NullMarked
package org.pgscd.engine;

import org.jspecify.annotations.NullMarked;
