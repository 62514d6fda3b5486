package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.Deployer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "install",
    description = "Install pgscd in a database, or move it to the other host.",
    footer = {
      "  scd install --url postgresql://postgres@localhost/warehouse",
      "  scd install --host portable --dry-run"
    })
final class InstallCommand extends DatabaseCommand {
  @Option(
      names = "--host",
      paramLabel = "pljava|portable",
      description = "Default: the host in use, else PL/Java where it runs on Java 21 to 23.")
  private @Nullable Host host;

  @Option(names = "--dry-run", description = "Print what would run, and change nothing.")
  private boolean dryRun;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException {
    return describe(new Deployer(database, jdbc).deploy(host, dryRun));
  }

  static Outcome describe(Deployer.Deployed deployed) {
    Installation now = deployed.now();
    String release = "pgscd " + now.version() + " on the " + now.host() + " host";
    boolean changed = deployed.changes();
    List<String> lines = new ArrayList<>(deployed.remarks());
    if (!deployed.changesets().isEmpty()) {
      lines.add("Changesets run: " + byFolder(deployed.changesets()));
    }
    if (!changed) {
      lines.add("Up to date: " + release + ".");
    } else if (deployed.script().isEmpty() && deployed.before().equals(Optional.of(now))) {
      lines.add("Repaired " + release + ".");
    } else if (deployed.script().isEmpty()) {
      lines.add(
          "Installed "
              + release
              + deployed
                  .before()
                  .map(old -> ", in place of " + old.version() + " on the " + old.host() + " host")
                  .orElse("")
              + ".");
    } else {
      lines.add("Would install " + release + ".");
      lines.replaceAll(line -> "-- " + line);
      lines.add(deployed.script());
    }
    return new Outcome(
        true,
        String.join("\n", lines),
        Map.of(
            "version",
            now.version(),
            "host",
            now.host().toString(),
            "changed",
            changed && deployed.script().isEmpty(),
            "remarks",
            deployed.remarks(),
            "changesets",
            deployed.changesets(),
            "script",
            deployed.script()));
  }

  /** There are over a hundred files, so a folder stands for those in it. */
  private static String byFolder(List<String> changesets) {
    return changesets.stream()
        .map(name -> name.replaceFirst("^(sql/[^/]+)/.*", "$1/*"))
        .distinct()
        .collect(Collectors.joining(", "));
  }
}
