/** The merge. */
@NullMarked
package org.pgscd.engine.plan.merge;

import org.jspecify.annotations.NullMarked;
