/** The scdDimension change type, and the running of users' changelogs. */
@NullMarked
package org.pgscd.installer.change;

import org.jspecify.annotations.NullMarked;
