package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.PropagationMode;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Warehouse;

/**
 * Two dimensions get the same loads, undos and erasures. Between those, one is also corrected,
 * renamed and rid of keys. Each repair must do what it says, and once it is undone the two must
 * agree for good.
 */
@AddLifecycleHook(value = Seeded.class, propagateTo = PropagationMode.ALL_DESCENDANTS)
@PropertyDefaults(tries = 8)
class RepairPropertiesTest {
  private static final int KEYS = 12;

  @Provide
  Arbitrary<Setup> setups() {
    return Setup.arbitrary();
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property
  void repairsHoldAndTheirUndosLeaveNoTrace(
      @ForAll("setups") Setup setup, @ForAll("seeds") long seed) throws SQLException {
    List<String> repaired = play(setup, seed, true);
    List<String> plain = play(setup, seed, false);
    assertThat(List.of(without(repaired, plain), without(plain, repaired)))
        .as("versions that only one has")
        .containsOnly(List.of());
  }

  private static List<String> without(List<String> versions, List<String> others) {
    return versions.stream().filter(version -> !others.contains(version)).toList();
  }

  /** The versions after each load. */
  private static List<String> play(Setup setup, long seed, boolean repairs) throws SQLException {
    try (Warehouse w =
        Warehouse.on(
            seed % 2 == 0 && Warehouse.available("pljava") ? Host.PLJAVA : Host.PORTABLE)) {
      w.run("SET TimeZone = 'UTC'");
      Random random = new Random(seed);
      Random choices = new Random(~seed);
      Subject subject = new Subject(w, setup);
      Staging staging = new Staging(w, setup);
      Loads loads = new Loads(setup, random, KEYS);
      subject.create(staging);
      List<String> seen = new ArrayList<>();
      for (int run = 0; run < 5; run++) {
        staging.stage(loads.nextRows());
        long time = loads.nextRunTime(false);
        long number = subject.merge(time, false).run();
        if (repairs) {
          repair(subject, choices, time);
        }
        if (run == 2 && setup.events().contains(Setup.Event.ERASURE)) {
          subject.erase(0);
        }
        if (run > 0 && random.nextInt(3) == 0 && !setup.scoped() && !setup.restates()) {
          subject.undo(number, false);
        }
        assertThat(w.run("SELECT * FROM scd.validate('dim')")).isEmpty();
        for (String version : versions(subject)) {
          seen.add("run " + run + ", key " + version);
        }
      }
      return seen;
    }
  }

  private static List<String> versions(Subject subject) throws SQLException {
    return subject.rows().stream()
        .filter(row -> !row.retired())
        .map(row -> row.key() + ": " + row.text())
        .toList();
  }

  private static void repair(Subject subject, Random random, long runTime) throws SQLException {
    List<Subject.Stored> before = subject.rows();
    List<Subject.Stored> versions =
        before.stream().filter(row -> !row.retired() && row.key() > 0).toList();
    if (versions.isEmpty()) {
      return;
    }
    Subject.Stored version = versions.get(random.nextInt(versions.size()));
    String key =
        "'{\"k\": %s%s}'"
            .formatted(
                version.key(), subject.setup().key().contains("k2") ? ", \"k2\": \"k\"" : "");
    long run =
        random.nextInt(3) == 0
            ? remove(subject, version, key)
            : correct(subject, version, key, random, runTime);
    assertThat(subject.client().run("SELECT * FROM scd.validate('dim')")).isEmpty();
    if (random.nextInt(4) == 0) {
      rename(subject, "dim", "other");
      rename(subject, "other", "dim");
    }
    subject.undo(run, false);
    assertThat(
            subject.rows().stream()
                .filter(row -> !row.retired())
                .map(row -> row.surrogate() + " " + row.text()))
        .containsExactlyElementsOf(
            before.stream()
                .filter(row -> !row.retired())
                .map(row -> row.surrogate() + " " + row.text())
                .toList());
  }

  private static long remove(Subject subject, Subject.Stored version, String key)
      throws SQLException {
    List<Subject.Stored> others =
        subject.rows().stream().filter(row -> row.key() != version.key()).toList();
    long run =
        Long.parseLong(
            subject.client().one("SELECT run_id FROM scd.remove_key('dim', " + key + ")"));
    assertThat(subject.rows()).containsExactlyInAnyOrderElementsOf(others);
    assertThat(subject.client().run("SELECT 1 FROM _scd_dim WHERE k = " + version.key())).isEmpty();
    return run;
  }

  private static long correct(
      Subject subject, Subject.Stored version, String key, Random random, long runTime)
      throws SQLException {
    Setup setup = subject.setup();
    Client client = subject.client();
    String columns = "a" + setup.roles();
    char column = columns.charAt(random.nextInt(columns.length()));
    String start = version.text().split(" ", -1)[0];
    long run =
        Long.parseLong(
            client.one(
                "SELECT run_id FROM scd.correct('dim', %s, %s, '{\"%s\": 77}')"
                    .formatted(key, Subject.asOf(Long.parseLong(start)), column)));
    String shown =
        "SELECT %s, to_jsonb(dim) ->> 'sk' FROM dim WHERE k = %s%s"
            .formatted(
                column,
                version.key(),
                setup.history()
                    ? " AND "
                        + subject.micros("vf")
                        + " = "
                        + start
                        + " AND (vt < vf + interval '%s microseconds') IS NOT TRUE"
                            .formatted(setup.gap() > 0 ? 0 : 1)
                    : "");
    assertThat(client.run(shown))
        .as("the corrected version")
        .containsExactly("77 | " + version.surrogate());
    // The source still has its rows. Where a repeat would change nothing, it must not now.
    if (!(setup.dated() && (setup.closes() || setup.softDeletes(Setup.Loaded.NONE)))) {
      assertThat(subject.merge(runTime, true).written()).as("a repeat").startsWith(0, 0, 0);
    }
    return run;
  }

  /** Declares the dimension as it is, under another name. */
  private static void rename(Subject subject, String from, String to) throws SQLException {
    Client client = subject.client();
    client.run(
        client.one(
            """
            SELECT format('SELECT scd.define(dimension => %%L, renamed_from => %%L, %%s)', '%2$s', '%1$s', string_agg(format('%%I => %%s', o.key, value), ', '))
            FROM scd.dimension d, jsonb_each(to_jsonb(d) - '{dimension,owner,ledger,journal,renamed_from}'::text[]) o (key, given),
                 quote_literal(CASE jsonb_typeof(given) WHEN 'array' THEN translate(given::text, '[]', '{}') ELSE given #>> '{}' END) value
            WHERE value IS NOT NULL
            """
                .formatted(from, to)));
  }
}
