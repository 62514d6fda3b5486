package org.pgscd.engine.definition;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source, with the columns that say when and whether its rows hold. */
public record Feed(
    Table source,
    @Nullable Column effectiveAt,
    @Nullable Column loadedAt,
    @Nullable Column deleted) {

  /** When a deletion that has the time of a live row takes effect. */
  public enum SoftDelete {
    /** It is an ordinary observation, and the winner of the two stands. */
    NEVER,
    AT_RUN_TIME,
    AT_LOADED_AT
  }

  public static Feed of(Options options, Table source) {
    Column effectiveAt = named(source, options.effectiveAt());
    Column loadedAt = named(source, options.loadedAt());
    Column deleted = named(source, options.deleted());
    if (effectiveAt != null) {
      TimeType.require(source, effectiveAt);
    }
    if (loadedAt != null && loadedAt.equality() == null) {
      throw unusable(source, loadedAt, "loaded_at needs a type that has an order.");
    }
    if (deleted != null && !deleted.baseType().equals("boolean")) {
      throw unusable(source, deleted, "deleted must be boolean. A staging view can compute it.");
    }
    return new Feed(source, effectiveAt, loadedAt, deleted);
  }

  private static @Nullable Column named(Table source, @Nullable String name) {
    return name == null ? null : source.require(name);
  }

  public static Refusal unusable(Table table, Column column, String hint) {
    return new Refusal(
        SqlState.BAD_TYPE,
        "column \"%s\" of %s has the unusable type %s"
            .formatted(column.name(), table.name(), column.declaredType()),
        hint);
  }

  public SoftDelete softDelete() {
    if (deleted == null || effectiveAt == null) {
      return SoftDelete.NEVER;
    }
    if (loadedAt == null) {
      return SoftDelete.AT_RUN_TIME;
    }
    return TimeType.of(loadedAt.baseType()).isPresent()
        ? SoftDelete.AT_LOADED_AT
        : SoftDelete.NEVER;
  }

  /** The columns that steer a merge, and that are carried only on request. */
  public List<String> steering() {
    return Stream.of(effectiveAt, loadedAt, deleted)
        .filter(Objects::nonNull)
        .map(Column::name)
        .toList();
  }
}
