package org.pgscd.installer.deploy;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.pgscd.extension.Host;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;

/** The host of a new database for which none was asked, and the lines that say why. */
record HostChoice(Host host, List<String> remarks) {

  static HostChoice make(Database database, Jdbc jdbc) throws SQLException {
    if (PlJava.availableVersion(jdbc).isEmpty()) {
      return portable("The server has no PL/Java");
    }
    if (!jdbc.isSuperuser()) {
      return portable("Installing on PL/Java takes a superuser");
    }
    Optional<Jvm> jvm = Jvm.ofServer(database, jdbc);
    Optional<String> objection = objectionTo(jvm);
    if (objection.isEmpty()) {
      return new HostChoice(Host.PLJAVA, List.of());
    }
    return new HostChoice(
        Host.PORTABLE,
        List.of(
            chosenBecause("PL/Java " + objection.get()),
            "PL/Java is the default on Java 21 to 23. To use it here all the same, run \"scd install --host pljava\"."));
  }

  /** Why PL/Java is not the default with this JVM, as the end of a sentence about PL/Java. */
  static Optional<String> objectionTo(Optional<Jvm> jvm) {
    if (jvm.isEmpty()) {
      return Optional.of("has no Java 17 or later to run on");
    }
    if (jvm.get().version().isEmpty()) {
      return Optional.of("would run a Java of unknown version (" + jvm.get().library() + ")");
    }
    JavaVersion java = jvm.get().version().get();
    if (java.canRestartTheServer()) {
      return Optional.of(
          "would run " + java + ", on which a terminated call can restart PostgreSQL");
    }
    return java.hasSandbox()
        ? Optional.empty()
        : Optional.of("would run " + java + ", on which it has no sandbox");
  }

  private static HostChoice portable(String reason) {
    return new HostChoice(Host.PORTABLE, List.of(chosenBecause(reason)));
  }

  private static String chosenBecause(String reason) {
    return reason + ", so the portable host was chosen.";
  }
}
