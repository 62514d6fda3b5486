package org.pgscd.testbed.model;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A random declaration. */
record Setup(
    boolean history,
    boolean dated,
    boolean closes,
    boolean scoped,
    Deletes deletes,
    Order order,
    boolean inherits,
    SameTime declaredSameTime,
    boolean incremental,
    Map<Column, Role> roles,
    String layout,
    boolean surrogate,
    String sourceTime,
    String timeType,
    boolean hasMinimum,
    String key) {

  /** What orders the rows of one key and time: loaded_at of two types, or a sequence. */
  enum Order {
    NONE,
    LOAD_POSITION,
    LOAD_TIME,
    SEQUENCE
  }

  /** The type of the column named by deleted. */
  enum Deletes {
    NONE,
    FLAG,
    NUMBER,
    CODE,
    TIME
  }

  enum SameTime {
    DEFAULT,
    ERROR,
    CORRECT,
    NEW_VERSION
  }

  static Setup random(Random random, boolean knowsSameTime) {
    boolean history = random.nextInt(5) > 0;
    boolean dated = random.nextInt(3) > 0;
    boolean closes = random.nextInt(dated ? 3 : 2) == 0;
    Order order = pick(random, Order.values());
    order = closes && order == Order.SEQUENCE ? Order.NONE : order;
    Map<Column, Role> roles = new EnumMap<>(Map.of(Column.A, Role.TRACK, Column.B, Role.TRACK));
    roles.putAll(
        Map.of(
            Column.O,
            Role.OVERWRITE,
            Column.U,
            Role.UPDATE_LATEST,
            Column.I,
            Role.IGNORE,
            Column.F,
            Role.FIXED));
    roles.values().removeIf(role -> role != Role.TRACK && random.nextInt(3) > 0);
    String layout = pick(random, "default", "adf", "dbt_scd2_plus", "dbt_snapshot", "databricks");
    return new Setup(
        history,
        dated,
        closes,
        closes && random.nextInt(3) == 0,
        pick(
            random,
            Deletes.NONE,
            Deletes.TIME,
            pick(random, Deletes.values()),
            pick(random, Deletes.values())),
        order,
        random.nextInt(4) == 0 && (dated || order == Order.NONE || order == Order.SEQUENCE),
        dated && knowsSameTime ? pick(random, SameTime.values()) : SameTime.DEFAULT,
        random.nextInt(5) == 0,
        roles,
        layout,
        random.nextBoolean() || !layout.equals("databricks"),
        pick(random, "timestamp", "timestamptz"),
        pick(random, "timestamp", "timestamptz", "date"),
        history && random.nextInt(4) == 0,
        pick(random, "{k}", "{k,k2}"));
  }

  @SafeVarargs
  static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  Setup with(Column column, Role role) {
    Map<Column, Role> others = new EnumMap<>(roles);
    others.put(column, role);
    return new Setup(
        history,
        dated,
        closes,
        scoped,
        deletes,
        order,
        inherits,
        declaredSameTime,
        incremental,
        others,
        layout,
        surrogate,
        sourceTime,
        timeType,
        hasMinimum,
        key);
  }

  SameTime sameTime() {
    if (declaredSameTime != SameTime.DEFAULT) {
      return declaredSameTime;
    }
    return order == Order.NONE ? SameTime.ERROR : SameTime.CORRECT;
  }

  boolean sequenced() {
    return order == Order.SEQUENCE;
  }

  /** Whether each extract observes every key. */
  boolean restates() {
    return closes && !dated;
  }

  boolean keepsEachLoad() {
    return dated && !closes && !sequenced();
  }

  List<Column> columns(Role role) {
    return roles.keySet().stream().filter(column -> roles.get(column) == role).toList();
  }

  List<Column> columnsOutside(Role... others) {
    return roles.keySet().stream()
        .filter(column -> !List.of(others).contains(roles.get(column)))
        .toList();
  }

  /**
   * Whether both are deletions, or state the same columns and are equal outside ignore and fixed.
   */
  boolean agree(Values one, Values other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    List<Column> compared = columnsOutside(Role.IGNORE, Role.FIXED);
    return roles.keySet().stream()
            .allMatch(c -> one.has(c) == other.has(c) && one.states(c) == other.states(c))
        && one.only(compared).equals(other.only(compared));
  }

  /** The smallest step of a period. */
  long step() {
    return history && timeType.equals("date") ? Times.DAY : 1;
  }

  long gap() {
    return history && layout.equals("databricks") ? Math.max(1_000_000, step()) : 0;
  }

  long cut(long time) {
    return Math.floorDiv(time, step()) * step();
  }
}
