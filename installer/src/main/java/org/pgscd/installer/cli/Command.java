package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/**
 * One of the {@link Commands}.
 *
 * @param help a line that says what it does, and then lines with examples
 */
record Command(String name, String help, Action action, List<Argument> arguments) {
  interface Action {
    Outcome run(Call call) throws SQLException, IOException, InterruptedException;
  }

  Command(String name, String help, Action action, Argument... arguments) {
    this(name, help, action, List.of(arguments));
  }

  CommandSpec spec(Scd scd) {
    Map<Argument, ArgSpec> specs = new EnumMap<>(Argument.class);
    Callable<Integer> run =
        () -> {
          try (Call call = new Call(scd, specs)) {
            return scd.output().print(action.run(call));
          }
        };
    CommandSpec command = CommandSpec.wrapWithoutInspection(run).name(name);
    for (Argument argument : arguments) {
      command.add(specs.computeIfAbsent(argument, Argument::spec));
    }
    command
        .usageMessage()
        .description(help.lines().findFirst().orElseThrow())
        .footer(help.lines().skip(1).map(line -> "  " + line).toArray(String[]::new));
    return command;
  }
}
