package org.pgscd.testbed.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Jar;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** A star that release 3 made keeps its links, its results and its readers. */
class StarUpgradeTest {
  private static final String CHANGELOG =
      """
      databaseChangeLog:
        - changeSet:
            id: star
            author: a
            changes:
              - scdDimension: {dimension: d, source: s, key: [id, code], effectiveAt: at, views: true, unknownMember: {id: -1, code: "?"}}
              - scdFact:
                  table: sale
                  links:
                    - {dimension: d, key: [id, code], occurredAt: day, surrogate: sk, appendOnly: true}
      """;

  private static final String NEW_OPTIONS =
      """
        - changeSet:
            id: more
            author: a
            changes:
              - scdDimension:
                  dimension: d
                  source: s
                  key: [id, code]
                  effectiveAt: at
                  views: true
                  unknownMember: [{id: -1, code: "?"}, {id: -2, code: "-", city: Nowhere}]
              - scdFact:
                  table: sale
                  links:
                    - {dimension: d, key: [id, code], occurredAt: day, surrogate: sk, earlyFacts: first}
      """;

  private static final String CITIES = "SELECT city FROM sale JOIN d ON scd_id = sk ORDER BY day";

  @OnBothHosts
  void linksViewsAndMembersSurvive(Host host, @TempDir Path folder) throws Exception {
    Warehouse.require(host);
    Jar old = PreviousRelease.THIRD.jar();
    Path changelog = Files.writeString(folder.resolve("star.yaml"), CHANGELOG);
    try (Warehouse empty = Warehouse.empty()) {
      String reader = empty.newRole();
      old.run("install", "--host", host.toString(), "--url", empty.url()).orThrow();
      empty.run(
          """
          CREATE TABLE s (id int, code text, city text, at timestamp);
          INSERT INTO s VALUES (1, 'a', 'Lyon', '2024-01-05'), (1, 'a', 'Nice', '2024-01-08 02:00'), (-1, '?', 'sent', '2024-01-01');
          CREATE TABLE sale AS SELECT 1 AS id, 'a' AS code, day, NULL::bigint AS sk FROM unnest('{2024-01-01,2024-01-08}'::date[]) day
          """);
      old.run("apply", changelog.toString(), "--url", empty.url()).orThrow();
      old.run("refresh", "--url", empty.url()).orThrow();
      empty.run("CREATE VIEW mine AS SELECT city FROM d_current; GRANT SELECT ON d TO " + reader);
      assertThat(empty.run(CITIES)).containsExactly("NULL", "Lyon");

      assertThat(empty.scd("upgrade").orThrow()).doesNotContain("Dimension ");
      try (Warehouse w = empty.reconnected();
          Client analyst = new Client(w.url(reader))) {
        assertThat(
                analyst.run(
                    "SELECT member FROM d_history ORDER BY scd_id; SELECT city FROM d_current"))
            .containsExactly("unknown", "NULL", "NULL", "Nice");
        assertThat(w.run("TABLE mine")).containsExactly("Nice");
        assertThat(w.scd("apply", changelog.toString()).orThrow()).contains("Changesets run: none");
        w.run("SELECT scd.link('sale', 'd', '{id,code}', 'day', 'sk', append_only => true)");
        w.run("CALL scd.refresh()");
        assertThat(w.run(CITIES)).as("an early fact stays unknown").containsExactly("NULL", "Nice");

        w.scd("apply", Files.writeString(changelog, CHANGELOG + NEW_OPTIONS).toString()).orThrow();
        w.run("CALL scd.refresh()");
        assertThat(w.run(CITIES)).containsExactly("Lyon", "Nice");
        assertThat(w.run("SELECT scd_id, city FROM d WHERE scd_id < 0 ORDER BY 1"))
            .containsExactly("-2 | Nowhere", "-1 | NULL");
        assertThat(w.run("SELECT * FROM scd.validate('d')")).isEmpty();
      }
    }
  }
}
