package org.pgscd.testbed.bench;

import java.util.List;
import java.util.stream.Collectors;

/** The workload's columns, and the versions that its events must give, found without the engine. */
final class Customers {
  static final List<String> ATTRIBUTES =
      List.of(
          "first_name",
          "last_name",
          "email",
          "phone",
          "company",
          "city",
          "country",
          "segment",
          "credit_limit",
          "birth_date");
  static final String VALUES = "customer_id, " + String.join(", ", ATTRIBUTES);

  private Customers() {}

  /**
   * The option that tracks each attribute but these, and so leaves a source's other columns out.
   */
  static String trackAllBut(String... untracked) {
    return ATTRIBUTES.stream()
        .filter(column -> !List.of(untracked).contains(column))
        .collect(Collectors.joining(",", "track => '{", "}'"));
  }

  /** A query for the versions of some events, each with every column of the event that opens it. */
  static String versionsOf(String events) {
    return """
        SELECT *, updated_at AS valid_from, coalesce(lead(updated_at) OVER w, '9999-12-31') AS valid_to,
               lead(updated_at) OVER w IS NULL AS is_current, row_number() OVER w AS record_version
        FROM (SELECT *, lag(ROW(%1$s)) OVER (PARTITION BY customer_id ORDER BY updated_at)
                        IS DISTINCT FROM ROW(%1$s) AS changed
              FROM (%2$s) events) compared
        WHERE changed
        WINDOW w AS (PARTITION BY customer_id ORDER BY updated_at)
        """
        .formatted(VALUES, events);
  }
}
