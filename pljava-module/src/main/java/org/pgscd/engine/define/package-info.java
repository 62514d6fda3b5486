/** Turns a request into a declaration, and makes the tables fit it. */
@NullMarked
package org.pgscd.engine.define;

import org.jspecify.annotations.NullMarked;
