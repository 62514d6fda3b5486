/** The merge and its preview, as lists of stages. */
@NullMarked
package org.pgscd.engine.plan.merge;

import org.jspecify.annotations.NullMarked;
