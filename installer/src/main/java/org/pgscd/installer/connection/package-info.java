/** Connects as psql does. */
@NullMarked
package org.pgscd.installer.connection;

import org.jspecify.annotations.NullMarked;
