/** Turns a dimension into plans: lists of SQL steps. Pure functions, and no JDBC. */
@NullMarked
package org.pgscd.engine.plan;

import org.jspecify.annotations.NullMarked;
