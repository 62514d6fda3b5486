/** Creating, adopting, migrating and redeclaring. */
@NullMarked
package org.pgscd.engine.plan.schema;

import org.jspecify.annotations.NullMarked;
