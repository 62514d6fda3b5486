package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.extension.Host;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * The sample of dbt_scd2_plus, which is not in the project: -Dscd.sample names a folder that has
 * it.
 */
class PeerSampleTest {
  private static final String COMMON =
      "'stg', '{id}', track => '{label,amount}', effective_at => 'updated', pick_ties => true, layout => 'dbt_scd2_plus'";
  private static final String FULL =
      "SELECT scd_id, valid_from, valid_to, record_version, id, label, trim_scale(amount), name, birthday, description FROM d ORDER BY id, valid_from";
  private static final String MIN =
      "SELECT scd_id, valid_from, coalesce(valid_to::text, ''), record_version, id, label, trim_scale(amount) FROM m ORDER BY id, valid_from";

  @OnBothHosts
  void comesOutAsItsOwnTablesSay(Host host) throws Exception {
    assumeTrue(System.getProperty("scd.sample") != null, "-Dscd.sample is not set");
    try (Warehouse w = Warehouse.on(host)) {
      w.run(
          "CREATE TABLE sample (id int, name text, label text, description text, amount numeric, birthday date, updated date, loaded date); CREATE TABLE stg (LIKE sample)");
      for (String row : rows("scd2_plus_staging_data.csv", 8)) {
        w.run("INSERT INTO sample VALUES ('" + row.replace(" | ", "', '") + "')");
      }
      w.run(
          "SELECT scd.define('m', "
              + COMMON
              + "), scd.define('d', "
              + COMMON
              + ", overwrite => '{name,birthday}', update_latest => '{description}', loaded_at => 'loaded', min_valid_from => '1900-01-01', max_valid_to => '3000-01-01')");

      for (String day : w.run("SELECT DISTINCT loaded FROM sample ORDER BY 1")) {
        w.run(
            "TRUNCATE stg; INSERT INTO stg SELECT * FROM sample WHERE loaded = '"
                + day
                + "'; SELECT scd2_merge('d'), scd2_merge('m')");
      }
      assertThat(w.run(MIN)).isEqualTo(rows("dim_scd2_plus_min_config_test_data.csv", 7));
      assertThat(w.run(FULL)).isEqualTo(rows("dim_scd2_plus_full_config_test_data.csv", 10));

      w.run("TRUNCATE stg, d; INSERT INTO stg TABLE sample; SELECT scd2_merge('d')");
      assertThat(w.run(FULL)).isEqualTo(rows("dim_scd2_plus_full_config_test_data.csv", 10));
    }
  }

  private static List<String> rows(String file, int columns) throws IOException {
    return Files.readAllLines(Path.of(System.getProperty("scd.sample"), file)).stream()
        .skip(1)
        .map(
            line ->
                Stream.of(line.split(",", -1))
                    .limit(columns)
                    .map(String::strip)
                    .collect(Collectors.joining(" | ")))
        .toList();
  }
}
