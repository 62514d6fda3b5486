/** Installs, upgrades, checks and removes the product in a database. */
@NullMarked
package org.pgscd.installer.deploy;

import org.jspecify.annotations.NullMarked;
