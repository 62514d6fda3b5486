/**
 * The rules of history, each written once: order observations, fill in their values, cut them into
 * versions, and pair those with rows. No class here knows the kind of source. The rules have the
 * numbers that docs/rules.md gives them.
 */
@NullMarked
package org.pgscd.engine.plan.history;

import org.jspecify.annotations.NullMarked;
