package org.pgscd.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;

/** A dimension with an erased name that its source still sends, and a bad run to undo. */
public final class RepairedCustomers {
  public static final String CHANGESET =
      """
      --changeset test:customers
      CREATE TABLE stg_customer AS SELECT * FROM (VALUES (1, 'Ada', 'Lyon'), (2, 'Bo', 'Nice')) v (id, name, city);
      SELECT scd.define('customer', 'stg_customer', '{id}', time_type => 'date');
      """;

  public static final String ROWS = "SELECT * FROM customer ORDER BY scd_id";

  private RepairedCustomers() {}

  public static void fill(Client client) throws SQLException {
    client.run(
        """
        SELECT scd2_merge('customer', '2024-01-01 12:00+00');
        SELECT scd.erase('customer', '{"id": 1}', '{name}');
        UPDATE stg_customer SET city = 'Metz' WHERE id = 2;
        SELECT scd2_merge('customer', '2024-01-02 12:00+00')
        """);
  }

  public static void assertErasedAndUndoable(Client client) throws SQLException {
    String badRun = client.one("SELECT max(run_id) FROM scd.run WHERE dimension = 'customer'");
    List<String> before = client.run(ROWS);
    client.run("SELECT scd2_merge('customer', '2024-01-03 12:00+00')");
    assertThat(client.run(ROWS)).isEqualTo(before);

    client.run("SELECT scd.undo('customer', " + badRun + ")");
    assertThat(
            client.run(
                """
                SELECT scd_id, name, city, valid_from, is_current FROM customer WHERE valid_from < valid_to ORDER BY id;
                SELECT * FROM scd.validate('customer')
                """))
        .containsExactly("1 | NULL | Lyon | 2024-01-01 | t", "2 | Bo | Nice | 2024-01-01 | t");
  }
}
