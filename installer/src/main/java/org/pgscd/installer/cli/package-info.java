/** The command line. A command returns an {@code Outcome}; {@code Output} alone prints. */
@NullMarked
package org.pgscd.installer.cli;

import org.jspecify.annotations.NullMarked;
