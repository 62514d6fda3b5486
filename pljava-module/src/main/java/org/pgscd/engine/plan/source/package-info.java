/**
 * Reads a source, and turns its rows into observations: drops the repeats, and adds absences,
 * returns and withdrawals. Each kind of source is a {@link org.pgscd.engine.plan.source.Source}.
 */
@NullMarked
package org.pgscd.engine.plan.source;

import org.jspecify.annotations.NullMarked;
