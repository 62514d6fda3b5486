/**
 * The engine plans SQL, and PostgreSQL moves the rows. A merge records source rows as observations
 * in a dimension's ledger (plan/source), and derives its versions from those (plan/history). An
 * undo changes the ledger and derives again (plan/repair). The journal only keeps the rows as they
 * were.
 *
 * <p>In SQL here, ${term} is filled in when the plan is made. When a step runs, {@code @name} is a
 * variable's value, and {@code @@name} its text. See {@link org.pgscd.engine.sql.Template}.
 */
@NullMarked
package org.pgscd.engine;

import org.jspecify.annotations.NullMarked;
