/**
 * One class for each kind of source, which says what its rows observe and when, and the parts that
 * those classes share. Start at {@link org.pgscd.engine.plan.source.Source}.
 */
@NullMarked
package org.pgscd.engine.plan.source;

import org.jspecify.annotations.NullMarked;
