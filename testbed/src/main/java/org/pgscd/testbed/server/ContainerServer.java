package org.pgscd.testbed.server;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pgscd.testbed.Testbed;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.postgresql.PostgreSQLContainer;
import org.testcontainers.utility.DockerImageName;

/** A server in a container of the image in docker/, which has PL/Java and pg_cron. */
final class ContainerServer implements Server {
  private final PostgreSQLContainer container;

  ContainerServer(Map<String, String> settings) {
    String image =
        new ImageFromDockerfile("pgscd-testbed", false)
            .withDockerfile(Testbed.file("docker/Dockerfile"))
            .get();
    List<String> command =
        new ArrayList<>(
            List.of(
                "postgres",
                "--shared_preload_libraries=pg_cron",
                "--cron.use_background_workers=on"));
    settings.forEach((name, value) -> command.add("--" + name + "=" + value));
    container =
        new PostgreSQLContainer(DockerImageName.parse(image).asCompatibleSubstituteFor("postgres"))
            .withUsername("postgres")
            .withDatabaseName("postgres")
            .withEnv("POSTGRES_HOST_AUTH_METHOD", "trust")
            .withSharedMemorySize(1L << 30)
            .withCommand(command.toArray(String[]::new));
    container.setPortBindings(List.of("127.0.0.1::" + PostgreSQLContainer.POSTGRESQL_PORT));
    container.start();
  }

  @Override
  public String host() {
    return container.getHost();
  }

  @Override
  public int port() {
    return container.getMappedPort(PostgreSQLContainer.POSTGRESQL_PORT);
  }

  @Override
  public void close() {
    container.stop();
  }

  @Override
  public String toString() {
    return "PostgreSQL in a container";
  }
}
