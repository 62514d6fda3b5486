/** What the installer's parts share. */
@NullMarked
package org.pgscd.installer;

import org.jspecify.annotations.NullMarked;
