/** Runs plans, stores them as PL/pgSQL for the portable host, and prints them. */
@NullMarked
package org.pgscd.engine.run;

import org.jspecify.annotations.NullMarked;
