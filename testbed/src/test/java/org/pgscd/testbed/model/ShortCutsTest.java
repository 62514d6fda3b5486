package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Warehouse;

/** Each short cut must leave the rows and the ledger that the general rules leave. */
class ShortCutsTest {
  private static final int TRIES = Integer.getInteger("scd.shortCutTries", 14);

  private final Set<String> taken = new HashSet<>();

  @ParameterizedTest(name = "on {0}")
  @EnumSource(Host.class)
  void leaveWhatTheGeneralRulesLeave(Host host) throws SQLException {
    try (Warehouse quick = Warehouse.on(host);
        Warehouse general = Warehouse.on(host)) {
      general.run("SET scd.short_cuts = off");
      for (long seed : new SplittableRandom(Long.getLong("scd.seed", 1)).longs(TRIES).toArray()) {
        assertThat(play(quick, seed, taken))
            .as("under %s", Setup.random(new Random(seed)))
            .containsExactlyInAnyOrderElementsOf(play(general, seed, new HashSet<>()));
      }
    }
    assertThat(taken)
        .contains(
            "first load",
            "open",
            "change",
            "confirm",
            "close",
            "reload",
            "append",
            "partial history");
  }

  /** The rows and entries after each of four runs. */
  private static List<String> play(Warehouse w, long seed, Set<String> taken) throws SQLException {
    Random random = new Random(seed);
    Setup setup = Setup.random(random);
    Subject subject = new Subject(w, setup);
    Staging staging = new Staging(w, setup);
    Loads loads = new Loads(setup, random, 60);
    subject.create(staging);
    List<String> stored = new ArrayList<>();
    for (int run = 0; run < 4; run++) {
      staging.stage(loads.nextRows());
      w.run("BEGIN");
      subject.merge(loads.nextRunTime(false), false);
      taken.addAll(shortCutsTaken(w));
      w.run("COMMIT");
      stored.addAll(
          w.run(
              """
          SELECT %1$s, to_jsonb(d) - 'sk' FROM dim d UNION ALL SELECT %1$s, jsonb_strip_nulls(%2$s) FROM _scd_dim l
              """
                  .formatted(run, observation(setup))));
    }
    return stored;
  }

  /**
   * Entry l with the values that it borrows. It may borrow from any row that has its tracked ones.
   */
  private static String observation(Setup setup) {
    return """
        (to_jsonb(l) - '{_id,_version_from,_nulls}'::text[]) || jsonb_build_object('borrows', _version_from IS NOT NULL) || coalesce((
          SELECT jsonb_object_agg(attname, to_jsonb(d) -> attname::text) FROM dim d, pg_attribute
          WHERE d.k = l.k AND %s AND attrelid = '_scd_dim'::regclass AND attname ~ '^[abouif]$'
            AND to_jsonb(l) ->> attname::text IS NULL AND (attnum = ANY (_nulls)) IS NOT TRUE), '{}')
        """
        .formatted(setup.history() ? "d.vf = _version_from" : "_version_from IS NOT NULL");
  }

  /** Work tables last until the commit, and show which way each row went. */
  private static List<String> shortCutsTaken(Warehouse w) throws SQLException {
    String named =
        "SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema() AND relkind = 'r' AND relname ~ ";
    List<String> batches = w.run(named + "'^_scd_batch'");
    if (batches.isEmpty()) {
      return List.of("first load");
    }
    List<String> routes = new ArrayList<>(w.run("SELECT DISTINCT _route FROM " + batches.get(0)));
    for (String history : w.run(named + "'^_scd_history'")) {
      routes.addAll(w.run("SELECT DISTINCT 'partial history' FROM " + history + " WHERE _partial"));
    }
    return routes;
  }
}
