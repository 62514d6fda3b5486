package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Testbed;
import org.pgscd.testbed.Warehouse;

/** The example project under real dbt, which -Dscd.dbt names, as a role that is no superuser. */
class DbtTest {
  private static final String REPORT = "SELECT * FROM %s.sales_by_category ORDER BY 1, 2";
  private static final String HISTORY =
      "SELECT scd_id, category, valid_from FROM prod.dim_product UNION ALL SELECT scd_id, city, valid_to::date FROM prod.dim_shop ORDER BY 2, 1";

  @TempDir Path folder;
  private Warehouse w;
  private Client analyst;
  private String role;
  private Host host;

  @OnBothHosts
  void buildsAStarAndLosesNoHistory(Host host) throws Exception {
    assumeTrue(
        System.getProperty("scd.dbt") != null,
        "dbt is not installed, or -Dscd.dbt does not name it");
    this.host = host;
    try (Warehouse warehouse = Warehouse.on(host)) {
      w = warehouse;
      role = w.newRole();
      w.run(
          "GRANT CREATE ON DATABASE %1$s TO %2$s; ALTER DATABASE %1$s SET timezone = 'UTC'"
              .formatted(w.name(), role));
      copyPackage();
      try (Client client = new Client(w.url(role))) {
        analyst = client;
        analyst.run(Files.readString(folder.resolve("example/raw.sql")));
        buildsTwoTargets();
        followsTheSource();
        survivesHazards();
        adoptsASnapshot();
        followsARename();
        reportsALostTable();
      }
    }
  }

  private void buildsTwoTargets() throws Exception {
    if (host == Host.PORTABLE) {
      assertThat(failing("run", "-t", "prod", "-s", "dim_shop")).contains("scd exec -- dbt build");
    }
    assertThat(withInstaller("build", "-t", "prod")).contains("MERGE 2 inserted");
    analyst.run("UPDATE raw.shop SET city = 'Pau' WHERE shop = 2");
    withInstaller("build");
    assertThat(w.run(REPORT.formatted("prod")))
        .containsExactly("Drinks | Nice | 20", "Food | Lyon | 10");
    assertThat(w.run(REPORT.formatted("dev")))
        .containsExactly("Drinks | Pau | 20", "Food | Lyon | 10");
    assertThat(
            w.one(
                "SELECT obj_description('prod.dim_product'::regclass), has_table_privilege('pg_monitor', 'prod.dim_product', 'SELECT')"))
        .isEqualTo("Each product's categories over time. | t");
  }

  /** A late row, a correction and a new column, with no installer at hand. */
  private void followsTheSource() throws Exception {
    analyst.run(
        """
        INSERT INTO raw.product VALUES ('tea', 'Herbs', '2024-02-01'); UPDATE raw.product SET category = 'Hot drinks' WHERE category = 'Drinks';
        INSERT INTO raw.sale VALUES (3, 'tea', 1, '2023-12-24', 5); ALTER TABLE raw.product ADD brand text
        """);
    assertThat(dbt("build", "-t", "prod"))
        .contains(
            "replaced stored values",
            "HINT: ",
            host == Host.PORTABLE ? "column brand of dim_product is left out" : "MERGE");
    assertThat(w.run(REPORT.formatted("prod")))
        .containsExactly("Food | Lyon | 5", "Herbs | Lyon | 10", "Hot drinks | Nice | 20");
    analyst.run("DROP SCHEMA dev CASCADE");
    withInstaller("build");
    assertThat(w.one("SELECT count(*) FROM dev.dim_product WHERE brand IS NULL")).isEqualTo("3");
    assertThat(analyst.run("SELECT * FROM scd.problems()")).isEmpty();
  }

  private void survivesHazards() throws Exception {
    List<String> history = w.run(HISTORY);
    dbt("run", "-t", "prod", "--empty");
    // This also drops the staging view, and with it the dimension's source.
    dbt("build", "-t", "prod", "--full-refresh");
    assertThat(w.run(REPORT.formatted("prod"))).hasSize(3);

    Path model = folder.resolve("example/models/dim_shop.sql");
    String sound = Files.readString(model);
    Files.writeString(model, sound.replace("materialized='pgscd'", "materialized='table'"));
    assertThat(failing("run", "-t", "prod", "-s", "dim_shop")).contains("dim_shop__dbt_backup");

    analyst.run("UPDATE raw.shop SET city = 'Metz'");
    Files.writeString(
        model, sound.replace("materialized=", "post_hook='select 1 / 0', materialized="));
    failing("run", "-t", "prod", "-s", "dim_shop");
    Files.writeString(
        model, sound.replace("materialized=", "post_hook='select pg_sleep(600)', materialized="));
    Process cancelled = start(true, "run", "-t", "prod", "-s", "dim_shop");
    String sleeping =
        "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query ~ '600' AND datname = current_database()";
    Warehouse.await(w, sleeping);
    // dbt itself ends its sessions so.
    w.run("SELECT pg_terminate_backend(pid) FROM (" + sleeping + ") s");
    assertThat(Jar.finish(cancelled).exitCode()).isEqualTo(1);
    Files.writeString(model, sound);
    assertThat(w.run(HISTORY)).isEqualTo(history);
  }

  private void adoptsASnapshot() throws Exception {
    String settings =
        "unique_key='shop', strategy='check', check_cols=['city'], hard_deletes='invalidate'";
    String select = "select *, 1 as unchecked from {{ source('raw', 'shop') }}";
    Path snapshot =
        Files.createDirectories(folder.resolve("example/snapshots")).resolve("shops.sql");
    Files.writeString(
        snapshot,
        "{% snapshot shops %}{{ config(" + settings + ") }} " + select + "{% endsnapshot %}");
    dbt("snapshot", "-t", "prod");
    List<String> ids = w.run("SELECT dbt_scd_id FROM prod.shops");
    Files.delete(snapshot);
    Path model = folder.resolve("example/models/shops.sql");
    String moved = "{{ config(materialized='pgscd', " + settings + ") }} " + select;
    Files.writeString(model, moved.replace("config(", "config(target_schema='snapshots', "));
    assertThat(failing("run", "-t", "prod", "-s", "shops")).contains("SET SCHEMA \"prod\"");
    Files.writeString(model, moved);
    analyst.run(
        "UPDATE raw.shop SET city = 'Dax' WHERE shop = 1; DELETE FROM raw.shop WHERE shop = 2");
    assertThat(withInstaller("run", "-t", "prod", "-s", "shops"))
        .contains("MERGE 1 inserted, 2 updated, 1 deleted");
    assertThat(w.run("SELECT dbt_scd_id FROM prod.shops WHERE dbt_valid_to IS NOT NULL"))
        .containsExactlyInAnyOrderElementsOf(ids);
  }

  private void followsARename() throws Exception {
    List<String> rows = w.run("SELECT * FROM prod.shops ORDER BY dbt_scd_id");
    Path model =
        Files.move(
            folder.resolve("example/models/shops.sql"),
            folder.resolve("example/models/stores.sql"));
    assertThat(failing("run", "-t", "prod", "-s", "stores")).contains("renamed_from: shops");
    Files.writeString(
        model,
        Files.readString(model)
            .replace("config(", "config(meta={'pgscd': {'renamed_from': 'shops'}}, "));
    analyst.run("ALTER DEFAULT PRIVILEGES IN SCHEMA prod GRANT SELECT ON TABLES TO pg_monitor");
    withInstaller("run", "-s", "stores");
    withInstaller("run", "-t", "prod", "-s", "stores");
    assertThat(w.run("SELECT * FROM prod.stores ORDER BY dbt_scd_id")).isEqualTo(rows);
    assertThat(w.one("SELECT has_table_privilege('pg_monitor', 'prod.stores__pgscd', 'SELECT')"))
        .isEqualTo("f");
  }

  private void reportsALostTable() throws Exception {
    analyst.run("DROP TABLE prod.dim_shop");
    assertThat(analyst.run("SELECT problem FROM scd.problems() WHERE name = 'prod.dim_shop'"))
        .anyMatch(problem -> problem.contains("has lost its table"));
    assertThat(failing("run", "-t", "prod", "-s", "dim_shop")).contains("has lost its table");
  }

  private void copyPackage() throws IOException {
    Path from = Testbed.file("dbt");
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = folder.resolve(from.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
    dbt("deps");
  }

  private String dbt(String... arguments) throws IOException {
    return finish(0, start(false, arguments));
  }

  private String withInstaller(String... arguments) throws IOException {
    return finish(0, start(true, arguments));
  }

  private String failing(String... arguments) throws IOException {
    return finish(1, start(false, arguments));
  }

  private static String finish(int code, Process process) throws IOException {
    Cli result = Jar.finish(process);
    assertThat(result.exitCode()).as(result.out()).isEqualTo(code);
    return result.out();
  }

  private Process start(boolean underExec, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (underExec && host == Host.PORTABLE) {
      command.addAll(
          List.of(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "-jar",
              Jar.BUILT.toString(),
              "exec",
              "--"));
    }
    command.add(System.getProperty("scd.dbt"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.resolve("example").toFile())
            .redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST", Warehouse.server().host(),
                "PGPORT", String.valueOf(Warehouse.server().port()),
                "PGDATABASE", w.name(),
                "PGUSER", role,
                "DBT_SEND_ANONYMOUS_USAGE_STATS", "false"));
    return builder.start();
  }
}
