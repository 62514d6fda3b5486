package org.pgscd.testbed.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Example;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** The exact rows of each example. */
class ExamplesTest {

  private static Warehouse told(Example example, Host host) throws Exception {
    Warehouse warehouse = Warehouse.on(host);
    warehouse.scd("apply", example.changelog().toString()).orThrow();
    warehouse.run("SET TimeZone = 'UTC'");
    for (String paragraph : example.story()) {
      for (String statement : Example.statements(paragraph)) {
        warehouse.run(statement);
      }
    }
    warehouse.scd("validate").orThrow();
    return warehouse;
  }

  @OnBothHosts
  void star(Host host) throws Exception {
    try (Warehouse w = told(Example.STAR, host)) {
      assertThat(w.run("TABLE orders_by_city"))
          .containsExactly("Lyon | 10", "Metz | 20", "Nice | 80", "Paris | 40");
    }
  }

  @OnBothHosts
  void customers(Host host) throws Exception {
    try (Warehouse w = told(Example.CUSTOMERS, host)) {
      assertThat(w.run("SELECT customer_id, city, \"SID\" <= 2 FROM dim_customer_type1 ORDER BY 1"))
          .containsExactly(
              "29485 | Van Nuys | t",
              "29489 | Phoenix | t",
              "29490 | Portland | f",
              "29492 | Tacoma | f");
      assertThat(
              w.run(
                  "SELECT customer_id, city, \"IsActive\", \"ValidTo\" = lead(\"ValidFrom\", 1, '9999-12-31') OVER (PARTITION BY customer_id ORDER BY \"SID\") FROM dim_customer_type2 ORDER BY 1, \"SID\""))
          .containsExactly(
              "29485 | Van Nuys | t | t",
              "29489 | Modesto | f | t",
              "29489 | Phoenix | t | t",
              "29490 | Portland | t | t",
              "29492 | Tacoma | t | t");
      assertThat(
              w.run(
                  "SELECT customer_id, city, is_current, record_version FROM dim_customer ORDER BY 1, valid_from"))
          .containsExactly(
              "29485 | Van Nuys | t | 1",
              "29489 | Modesto | f | 1",
              "29489 | Phoenix | t | 2",
              "29490 | Portland | t | 1",
              "29492 | Tacoma | t | 1");
    }
  }

  @OnBothHosts
  void policiesComeOutTheSameHoweverTheyAreLoaded(Host host) throws Exception {
    String versions =
        "SELECT policy, holder, cover, premium, agent, valid_from::date, valid_to::date, record_version FROM dim_policy ORDER BY 1, 6";
    List<String> expected =
        List.of(
            "P-1 | A. Okafor | basic | 400.00 | north | 2024-01-01 | 2024-02-01 | 1",
            "P-1 | A. Okafor | full | 650.00 | north | 2024-02-01 | 2024-03-01 | 2",
            "P-1 | A. Okafor | basic | 400.00 | south | 2024-03-01 | 2040-01-01 | 3",
            "P-1 | A. Okafor | basic | 420.00 | south | 2040-01-01 | NULL | 4",
            "P-2 | B. Lind-Meyer | basic | 380.00 | north | 2024-01-15 | 2024-03-10 | 1",
            "P-2 | B. Lind-Meyer | full | 690.00 | west | 2024-03-10 | NULL | 2");
    try (Warehouse w = told(Example.POLICIES, host)) {
      assertThat(w.run(versions)).isEqualTo(expected);

      w.run(
          "TRUNCATE dim_policy; UPDATE policy_load SET first_day = '-infinity'; SELECT scd2_merge('dim_policy', force => true)");
      assertThat(w.run(versions)).as("one load").isEqualTo(expected);

      w.run("TRUNCATE dim_policy");
      for (String day : w.run("SELECT DISTINCT received_on FROM policy_change ORDER BY 1")) {
        w.run(
            "UPDATE policy_load SET first_day = '%1$s', last_day = '%1$s'; SELECT scd2_merge('dim_policy', force => true)"
                .formatted(day));
      }
      assertThat(w.run(versions)).as("day by day").isEqualTo(expected);
    }
  }

  @OnBothHosts
  void extracts(Host host) throws Exception {
    try (Warehouse w = told(Example.EXTRACTS, host)) {
      assertThat(
              w.run(
                  "SELECT id1, id2, value1, value2, scd_start_date::date, scd_end_date, scd_latest_flag FROM dim_item ORDER BY 1, 2, 5"))
          .containsExactly(
              "1 | 1 | a | a | 2024-05-01 | 2024-05-01 23:59:59+00 | H",
              "1 | 1 | a2 | a | 2024-05-02 | 9999-12-31 00:00:00+00 | C",
              "2 | 1 | j | j | 2024-05-02 | 9999-12-31 00:00:00+00 | C",
              "2 | 2 | b | b | 2024-05-01 | 2024-05-01 23:59:59+00 | H",
              "2 | 2 | NULL | b | 2024-05-02 | 9999-12-31 00:00:00+00 | C",
              "3 | 3 | c | c | 2024-05-01 | 9999-12-31 00:00:00+00 | C",
              "4 | 4 | d | d | 2024-05-01 | 2024-05-01 23:59:59+00 | D",
              "5 | 5 | e | e | 2024-05-01 | 9999-12-31 00:00:00+00 | C");
      assertThat(w.one("SELECT scd_hash_key FROM dim_item WHERE value1 = 'a'"))
          .isEqualTo("ae3747b408d2eec845a9e8a4e4168d889570e884");
    }
  }

  @OnBothHosts
  void feed(Host host) throws Exception {
    try (Warehouse w = told(Example.FEED, host)) {
      assertThat(
              w.run(
                  "SELECT account_id, plan, country, valid_from, valid_to FROM dim_account ORDER BY 1, 4"))
          .containsExactly(
              "1 | free | NO | 2024-01-01 | 2024-02-01",
              "1 | pro | NO | 2024-02-01 | 2024-03-01",
              "1 | pro | CH | 2024-03-01 | 9999-12-31",
              "2 | team | IT | 2024-01-05 | 2024-04-01",
              "2 | free | IT | 2024-04-01 | 2024-05-01");
    }
  }

  @OnBothHosts
  void repair(Host host) throws Exception {
    try (Warehouse w = told(Example.REPAIR, host)) {
      assertThat(
              w.run(
                  "SELECT name, city, tier, valid_from, valid_to FROM dim_buyer WHERE valid_from < valid_to ORDER BY buyer_id, 4"))
          .containsExactly(
              "erased | NULL | NULL | 2024-06-01 | 9999-12-31",
              "Bo | Nice | basic | 2024-06-01 | 2024-06-03",
              "Bo | Metz | basic | 2024-06-03 | 2024-06-06",
              "Bo | Metz | gold | 2024-06-06 | 9999-12-31");
      assertThat(w.run("SELECT amount, buyer_key, name, city FROM purchase_report ORDER BY 1"))
          .containsExactly(
              "10 | 1 | erased | NULL",
              "20 | 2 | Bo | Nice",
              "30 | 1 | erased | NULL",
              "40 | 6 | Bo | Metz");
      assertThat(
              w.run(
                  "SELECT d::text FROM dim_buyer d UNION ALL SELECT l::text FROM _scd_dim_buyer l UNION ALL SELECT j::text FROM _scdlog_dim_buyer j"))
          .noneMatch(row -> row.matches(".*(Ada|ada@|Lyon).*"));
    }
  }

  @OnBothHosts
  void sales(Host host) throws Exception {
    try (Warehouse w = told(Example.SALES, host)) {
      assertThat(w.run("SELECT inserted, updated FROM scd.run ORDER BY run_id"))
          .containsExactly("0 | 0", "1 | 1");
      assertThat(w.run("SELECT * FROM revenue_by_city ORDER BY 1"))
          .containsExactly("Grenoble | 550", "Lille | 80", "Lyon | 100", "Nantes | 120");
    }
  }
}
