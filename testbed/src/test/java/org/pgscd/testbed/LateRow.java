package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;

/** A dimension whose next merge comes out right only if its ledger has survived. */
public final class LateRow {
  private LateRow() {}

  public static void prepare(Client client) throws SQLException {
    client.run(
        "CREATE TABLE s (id int, v text, at date); INSERT INTO s VALUES (1, 'A', '2024-01-01'), (1, 'A', '2024-01-03')");
    define(client);
    client.run("SELECT scd2_merge('d')");
  }

  public static void define(Client client) throws SQLException {
    client.run("SELECT scd.define('d', 's', '{id}', effective_at => 'at')");
  }

  public static void assertMerges(String url) throws SQLException {
    try (Client client = new Client(url)) {
      client.run("TRUNCATE s; INSERT INTO s VALUES (1, 'B', '2024-01-02'); SELECT scd2_merge('d')");
      assertThat(
              client.run(
                  "SELECT scd_id, v, valid_from FROM d ORDER BY valid_from; SELECT * FROM scd.validate('d')"))
          .containsExactly("1 | A | 2024-01-01", "2 | B | 2024-01-02", "3 | A | 2024-01-03");
    }
  }
}
