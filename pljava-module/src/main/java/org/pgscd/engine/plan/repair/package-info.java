/** What changes stored history on its owner's word: an undo, a correction and a removal. */
@NullMarked
package org.pgscd.engine.plan.repair;

import org.jspecify.annotations.NullMarked;
