package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.extension.Host;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/**
 * A constraint on the periods is refused with statements after which corrections and undos work.
 */
class AdoptedConstraintsTest {
  private static final String RANGE =
      "period daterange GENERATED ALWAYS AS (daterange(valid_from, valid_to)) STORED, ";

  @OnBothHosts
  void theHintWorksAsItIsWritten(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      List<String> constraints =
          new ArrayList<>(
              List.of(
                  RANGE
                      + "EXCLUDE USING gist (id WITH =, period WITH &&) DEFERRABLE, CHECK (NOT isempty(period))",
                  "UNIQUE (id, record_version), CHECK (record_version IS NOT NULL)"));
      if (w.one("SELECT current_setting('server_version_num')::int >= 180000").equals("t")) {
        constraints.add(RANGE + "PRIMARY KEY (id, period WITHOUT OVERLAPS)");
      }
      String define =
          "SELECT scd.define('d', 's', '{id}', effective_at => 'at', columns => '{\"inserted_at\": null, \"updated_at\": null}')";
      w.run("CREATE EXTENSION btree_gist");
      for (String constraint : constraints) {
        w.run(
            """
            CREATE TABLE s AS SELECT 1 AS id, city, date '2024-01-01' + day AS at FROM (VALUES ('Oslo', 0), ('Bern', 2), ('Rome', 4)) v (city, day);
            CREATE TABLE d (scd_id serial, id int, city text, valid_from date, valid_to date, is_current boolean, record_version int, %s)
            """
                .formatted(constraint));
        w.run(Warehouse.refusal(w, define).hint().replace("Run: ", ""));
        w.run(define);
        w.run(
            "SELECT scd2_merge('d'); UPDATE s SET city = 'Oslo' WHERE city = 'Bern'; SELECT scd2_merge('d')");
        String cities = "SELECT city FROM d WHERE valid_from < valid_to ORDER BY valid_from";
        assertThat(w.run(cities)).as(constraint).containsExactly("Oslo", "Rome");
        w.run("SELECT scd.undo('d', (SELECT max(run_id) FROM scd.run))");
        assertThat(w.run(cities)).as(constraint).containsExactly("Oslo", "Bern", "Rome");
        w.run("DROP TABLE d, s; SELECT scd.undefine('d', purge => true)");
      }
    }
  }
}
