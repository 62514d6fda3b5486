/** Runs plans, stores them as PL/pgSQL for the portable host, and carries out declarations. */
@NullMarked
package org.pgscd.engine.run;

import org.jspecify.annotations.NullMarked;
