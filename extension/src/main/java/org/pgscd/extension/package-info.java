/** The change types scdDimension and scdFact, and the checks that join any run of Liquibase. */
@NullMarked
package org.pgscd.extension;

import org.jspecify.annotations.NullMarked;
