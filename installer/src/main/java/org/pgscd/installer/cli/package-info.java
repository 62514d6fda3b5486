/**
 * The command line. {@code Commands} lists the commands. Each returns an {@code Outcome}, and
 * {@code Output} alone prints.
 */
@NullMarked
package org.pgscd.installer.cli;

import org.jspecify.annotations.NullMarked;
