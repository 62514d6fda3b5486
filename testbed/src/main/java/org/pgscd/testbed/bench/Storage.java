package org.pgscd.testbed.bench;

import java.sql.SQLException;
import java.util.Locale;

/** What is kept when rows with a large ignored column are sent again with a later time. */
final class Storage {
  private static final int REPEATS = 3;

  /** The payload is made of hashes, so that it does not compress. */
  private static final String ROWS =
      """
      SELECT id, id %% 100 AS value, timestamp '2024-01-01' AS updated_at,
             (SELECT string_agg(md5(id || '.' || n), '') FROM generate_series(1, 32) n) AS payload
      FROM generate_series(1, %s) id
      """;

  private Storage() {}

  static String run(Lab lab) throws SQLException {
    long rows = Math.max(1, lab.keys() / 50);
    lab.dropDimension();
    lab.fill("resent", ROWS.formatted(rows));
    String expected = lab.digest("id, value, payload, updated_at, true", "TABLE resent");
    lab.define("resent", "{id}", "effective_at => 'updated_at', ignore => '{payload}'");
    lab.merge("2024-06-01");
    long ledger = lab.bytes(Lab.LEDGER);
    long journal = lab.bytes(Lab.JOURNAL);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
      lab.run("UPDATE resent SET updated_at = updated_at + interval '1 day'");
      lab.mergeAgain(2, Lab.minutesAfter("2024-06-02", repeat));
    }
    Lab.check(
        "the digest after the rows were sent again",
        lab.digest("id, value, payload, valid_from, is_current", "TABLE dim"),
        expected);
    return String.format(
        Locale.ROOT,
        "%,d rows with %,d ignored bytes each, sent %d times more with a later effective_at:%n"
            + "for each row sent, the ledger grew by %,d bytes and the journal by %,d, indexes included.",
        rows,
        lab.number("SELECT max(octet_length(payload)) FROM resent"),
        REPEATS,
        (lab.bytes(Lab.LEDGER) - ledger) / (rows * REPEATS),
        (lab.bytes(Lab.JOURNAL) - journal) / (rows * REPEATS));
  }
}
