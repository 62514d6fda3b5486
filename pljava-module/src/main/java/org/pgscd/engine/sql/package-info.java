/** Quoting, templates and the steps that plans are made of. */
@NullMarked
package org.pgscd.engine.sql;

import org.jspecify.annotations.NullMarked;
