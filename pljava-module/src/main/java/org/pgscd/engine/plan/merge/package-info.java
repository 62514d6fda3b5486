/** The merge, its preview and its undo, as lists of stages. */
@NullMarked
package org.pgscd.engine.plan.merge;

import org.jspecify.annotations.NullMarked;
