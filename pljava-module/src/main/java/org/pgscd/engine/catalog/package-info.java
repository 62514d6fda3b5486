/** Reads and writes the metadata and the shapes of tables. */
@NullMarked
package org.pgscd.engine.catalog;

import org.jspecify.annotations.NullMarked;
