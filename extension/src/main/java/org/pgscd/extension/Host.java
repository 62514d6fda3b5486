package org.pgscd.extension;

import java.util.Locale;

/** Where the engine runs. */
public enum Host {
  /** As Java, inside the server. */
  PLJAVA,
  /** In the installer, which stores its plans as PL/pgSQL. */
  PORTABLE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
