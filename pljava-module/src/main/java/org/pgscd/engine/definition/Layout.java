package org.pgscd.engine.definition;

import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A set of service columns, with the conventions of the tool that it comes from. */
public enum Layout {
  // surrogate, valid_from, valid_to, current, status, version, inserted_at, updated_at, hash,
  // tombstone
  DEFAULT(
      "scd_id valid_from valid_to is_current - record_version scd_inserted_at scd_updated_at - -",
      null),
  ADF("SID ValidFrom ValidTo IsActive - - - LastUpdated - -", TimeType.TIMESTAMP),
  DBT_SCD2_PLUS(
      "scd_id valid_from valid_to - - record_version loaddate updatedate scd_hash -",
      TimeType.TIMESTAMP,
      Habit.MD5_SURROGATE,
      Habit.NULL_END),
  DATABRICKS(
      "- scd_start_date scd_end_date - scd_latest_flag - - - scd_hash_key -",
      TimeType.TIMESTAMPTZ,
      Habit.SHA1_HASH,
      Habit.SECOND_GAP),
  DBT_SNAPSHOT(
      "dbt_scd_id dbt_valid_from dbt_valid_to - - - - dbt_updated_at - dbt_is_deleted",
      null,
      Habit.MD5_SURROGATE,
      Habit.NULL_END,
      Habit.ENDS_ARE_PAST,
      Habit.UPDATED_AT_IS_OWN_TIME);

  /** A way in which a layout departs from the default one. */
  public enum Habit {
    MD5_SURROGATE,
    SHA1_HASH,
    NULL_END,
    SECOND_GAP,
    ENDS_ARE_PAST,
    UPDATED_AT_IS_OWN_TIME
  }

  private final String names;
  private final @Nullable TimeType timeType;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Habit> habits;

  Layout(String names, @Nullable TimeType timeType, Habit... habits) {
    this.names = names;
    this.timeType = timeType;
    this.habits = List.of(habits);
  }

  public Map<Service, String> columns() {
    Map<Service, String> columns = new EnumMap<>(Service.class);
    Iterator<String> name = List.of(names.split(" ", -1)).iterator();
    for (Service service : Service.values()) {
      columns.put(service, name.hasNext() ? name.next() : "-");
    }
    columns.values().removeIf("-"::equals);
    return columns;
  }

  public @Nullable TimeType timeType() {
    return timeType;
  }

  public boolean has(Habit habit) {
    return habits.contains(habit);
  }
}
