/** What the user declared, checked against the shapes of the tables. Records only, and no JDBC. */
@NullMarked
package org.pgscd.engine.definition;

import org.jspecify.annotations.NullMarked;
