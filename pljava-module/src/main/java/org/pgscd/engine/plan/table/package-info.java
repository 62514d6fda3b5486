/** A dimension and what is kept beside it as SQL. The one owner of each stored format. */
@NullMarked
package org.pgscd.engine.plan.table;

import org.jspecify.annotations.NullMarked;
