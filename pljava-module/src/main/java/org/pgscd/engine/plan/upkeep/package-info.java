/** What is done to a dimension besides merging. */
@NullMarked
package org.pgscd.engine.plan.upkeep;

import org.jspecify.annotations.NullMarked;
