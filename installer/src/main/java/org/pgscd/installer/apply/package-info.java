/** Runs a changelog, for real or as a trial. */
@NullMarked
package org.pgscd.installer.apply;

import org.jspecify.annotations.NullMarked;
