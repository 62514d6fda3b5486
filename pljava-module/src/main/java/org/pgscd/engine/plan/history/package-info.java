/**
 * From the ledger to the dimension's rows: derive versions from observations, pair them with rows,
 * and write what differs. Adoption is the one way back.
 */
@NullMarked
package org.pgscd.engine.plan.history;

import org.jspecify.annotations.NullMarked;
