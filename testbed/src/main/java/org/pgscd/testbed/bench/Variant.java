package org.pgscd.testbed.bench;

import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A declaration of the matrix, and the rows that it must make of the events in matrix.sql. */
enum Variant {
  PLAIN("plain", "layout => 'default'"),
  TYPE_1("type 1", "type => 1"),
  OVERWRITE("overwrite", "overwrite => '{credit_limit}'"),
  UPDATE_LATEST("update_latest", "update_latest => '{credit_limit}'"),
  IGNORE("ignore", "ignore => '{credit_limit}'"),
  FIXED("fixed", "fixed => '{credit_limit}'"),
  LOADED_AT("loaded_at", "loaded_at => 'landed_at'"),
  DELETED("deleted", "deleted => 'is_deleted'"),
  CLOSE("close", "on_missing => 'close'"),
  DATE_PERIODS("date periods", "time_type => 'date'"),
  ADF("layout adf", "layout => 'adf'"),
  DBT_SCD2_PLUS("layout dbt_scd2_plus", "layout => 'dbt_scd2_plus'"),
  DATABRICKS("layout databricks", "layout => 'databricks'"),
  DBT_SNAPSHOT("layout dbt_snapshot", "layout => 'dbt_snapshot'"),
  SEQUENCE("sequence", "sequence => '{log_position}'"),
  UNCHANGED("unchanged", "unchanged => '{\"company\": \"not stated\"}'"),
  FEED(
      "loaded_at, deleted, update_latest, fixed",
      LOADED_AT,
      DELETED,
      "update_latest => '{phone}', fixed => '{birth_date}'"),
  LOG(
      "sequence, deleted, overwrite, ignore",
      SEQUENCE,
      DELETED,
      "overwrite => '{phone}', ignore => '{birth_date}'"),
  SPARSE_LOG(
      "sequence, unchanged, update_latest, fixed",
      SEQUENCE,
      UNCHANGED,
      "update_latest => '{phone}', fixed => '{birth_date}'"),
  DAILY_FEED(
      "loaded_at, date periods, overwrite, ignore",
      LOADED_AT,
      DATE_PERIODS,
      "overwrite => '{phone}', ignore => '{birth_date}'");

  private static final String OVER_KEY = " OVER (PARTITION BY customer_id ORDER BY updated_at";

  /** Each of a key's versions has a city of its own. */
  private static final String OVER_VERSION =
      " OVER (PARTITION BY customer_id, city ORDER BY updated_at";

  private final String label;
  private final String option;

  /** The variant whose rows it gives, if not its own. */
  private final @Nullable Variant shape;

  Variant(String label, String option) {
    this.label = label;
    this.option = option;
    shape = null;
  }

  /** The roles are those of two columns that never change, and so leave the rows as they are. */
  Variant(String label, Variant order, Variant shape, String roles) {
    this.label = label;
    this.shape = shape;
    option = String.join(", ", order.option, shape.option, roles);
  }

  String label() {
    return label;
  }

  int type() {
    return this == TYPE_1 ? 1 : 2;
  }

  String options() {
    String tracked =
        switch (this) {
          case OVERWRITE, UPDATE_LATEST, IGNORE, FIXED -> Customers.trackAllBut("credit_limit");
          default ->
              shape == null
                  ? Customers.trackAllBut()
                  : Customers.trackAllBut("phone", "birth_date");
        };
    return String.join(", ", "effective_at => 'updated_at'", tracked, option);
  }

  /** The dimension's values and periods, the latter as the default layout has them. */
  String storedColumns() {
    return Customers.VALUES
        + switch (this) {
          case TYPE_1 -> "";
          case DATE_PERIODS -> ", valid_from::timestamp, valid_to::timestamp";
          case ADF -> ", \"ValidFrom\", \"ValidTo\"";
          case DBT_SCD2_PLUS -> ", valid_from, coalesce(valid_to, '9999-12-31')";
          case DATABRICKS ->
              ", scd_start_date::timestamp, least(scd_end_date::timestamp + interval '1 second', '9999-12-31')";
          case DBT_SNAPSHOT -> ", dbt_valid_from, coalesce(dbt_valid_to, '9999-12-31')";
          default ->
              shape == DATE_PERIODS
                  ? ", valid_from::timestamp, valid_to::timestamp"
                  : ", valid_from, valid_to";
        };
  }

  /** Their like in the expected rows, after a first load. */
  String expectedColumns() {
    return Customers.VALUES + (this == TYPE_1 ? "" : ", valid_from, valid_to");
  }

  /** After a catch-up, in which a full extract ends the keys that the backlog lacks. */
  String expectedColumnsAfterCatchUp(String runTime) {
    return this == CLOSE
        ? "%s, valid_from, CASE WHEN load.bucket(customer_id) = 99 THEN '%s' ELSE valid_to END"
            .formatted(Customers.VALUES, runTime)
        : expectedColumns();
  }

  String expectedRows() {
    String plain = Customers.versionsOf("TABLE matrix.events");
    return switch (this) {
      case TYPE_1 -> "SELECT * FROM (" + plain + ") versions WHERE is_current";
      case DELETED -> "SELECT * FROM (" + plain + ") versions WHERE NOT is_deleted";
      case OVERWRITE -> versionsTakingFirst("credit_limit", OVER_KEY + " DESC)");
      case UPDATE_LATEST -> versionsTakingFirst("credit_limit", OVER_VERSION + " DESC)");
      case IGNORE -> versionsTakingFirst("credit_limit", OVER_VERSION + ")");
      case FIXED -> versionsTakingFirst("credit_limit", OVER_KEY + ")");
      // A key only ever states one company.
      case UNCHANGED -> versionsTakingFirst("company", OVER_KEY + ")");
      default -> shape == null ? plain : shape.expectedRows();
    };
  }

  private static String versionsTakingFirst(String column, String window) {
    String attributes =
        Customers.ATTRIBUTES.stream()
            .map(
                name ->
                    name.equals(column)
                        ? "first_value(%1$s)%2$s AS %1$s".formatted(name, window)
                        : name)
            .collect(Collectors.joining(", "));
    return Customers.versionsOf(
        "SELECT customer_id, updated_at, " + attributes + " FROM matrix.events");
  }
}
