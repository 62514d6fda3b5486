package org.pgscd.installer.deploy;

/**
 * A value of pljava.vmoptions. Which option for the sandbox a JVM accepts depends on its version.
 */
record VmOptions(String text) {
  /** Without it PL/Java does not start on Java 18 to 23. With it, Java 24 and later abort. */
  static final String WITH_SANDBOX = "-Djava.security.manager=allow";

  private static final String WITHOUT_SANDBOX = "-Djava.security.manager=disallow";

  private static final String SMALL_AND_QUICK =
      "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms8m -Xmx64m";

  /** What the installer sets for a database. */
  static VmOptions tunedFor(JavaVersion java) {
    return new VmOptions(SMALL_AND_QUICK).adaptedTo(java);
  }

  /** The same options, with the one for the sandbox that this Java accepts. */
  VmOptions adaptedTo(JavaVersion java) {
    String others = text.replaceAll("\\s*-Djava\\.security\\.manager\\S*", "");
    return new VmOptions((others + " " + sandboxOption(java)).strip());
  }

  boolean letStart(JavaVersion java) {
    if (!java.hasSandbox()) {
      return text.contains(WITHOUT_SANDBOX) && !text.contains(WITH_SANDBOX);
    }
    return !java.needsSandboxOption() || text.contains("-Djava.security.manager=");
  }

  /** Whether the installer set these, for this Java or for another. */
  boolean areOurs() {
    return text.equals(SMALL_AND_QUICK + " " + WITH_SANDBOX)
        || text.equals(SMALL_AND_QUICK + " " + WITHOUT_SANDBOX);
  }

  /** Whether they hold no choice of the DBA's that ours would override. */
  boolean mayBeReplacedOn(JavaVersion java) {
    return text.isEmpty()
        || text.equals(WITH_SANDBOX)
        || text.equals(sandboxOption(java))
        || areOurs();
  }

  private static String sandboxOption(JavaVersion java) {
    return java.hasSandbox() ? WITH_SANDBOX : WITHOUT_SANDBOX;
  }
}
