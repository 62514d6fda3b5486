package org.pgscd.installer.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.function.Consumer;
import org.pgscd.installer.Terminal;

/** Java has only sun.misc.Signal for this, and the compiler warns of any direct use of that. */
final class Signals {
  private Signals() {}

  /** From now on, the signals that would end this process go to another. */
  static void passOnTo(Process process) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle accept =
          MethodHandles.publicLookup()
              .findVirtual(
                  Consumer.class, "accept", MethodType.methodType(void.class, Object.class));
      for (String name : List.of("INT", "TERM", "HUP")) {
        Consumer<Object> send = received -> send(name, process);
        signal
            .getMethod("handle", signal, handler)
            .invoke(
                null,
                signal.getConstructor(String.class).newInstance(name),
                MethodHandleProxies.asInterfaceInstance(handler, accept.bindTo(send)));
      }
    } catch (ReflectiveOperationException e) {
      Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    }
  }

  private static void send(String name, Process process) {
    // A terminal has sent its Ctrl-C to both processes.
    if (name.equals("INT") && Terminal.find().isPresent()) {
      return;
    }
    try {
      new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
