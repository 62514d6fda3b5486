package org.pgscd.installer.deploy;

/** A major version of Java, and what it means for PL/Java. */
record JavaVersion(int major) {
  /** A backend that exits while PL/Java loads classes then crashes. */
  boolean canRestartTheServer() {
    return major < 21;
  }

  /** PL/Java's sandbox is the security manager, which Java 24 removed. */
  boolean hasSandbox() {
    return major < 24;
  }

  boolean needsSandboxOption() {
    return major > 17;
  }

  boolean isRecommended() {
    return hasSandbox() && !canRestartTheServer();
  }

  @Override
  public String toString() {
    return "Java " + major;
  }
}
