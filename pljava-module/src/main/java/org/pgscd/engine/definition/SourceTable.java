package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source, with the columns that say when and whether its rows hold. */
public record SourceTable(
    Table source,
    @Nullable Column effectiveAt,
    @Nullable Column loadedAt,
    List<Column> sequence,
    @Nullable Column deleted,
    Deletion deletion,
    @Nullable Column mark) {

  /** How the column named by deleted says so. */
  public enum Deletion {
    NONE,
    FLAG,
    NUMBER,
    TIME,
    CODE
  }

  public static SourceTable of(Options options, Table source) {
    Reading reading = options.reading();
    Column effectiveAt = named(source, reading.effectiveAt());
    if (effectiveAt != null) {
      TimeType.require(source, effectiveAt);
    }
    List<Column> sequence = new ArrayList<>();
    for (String name : reading.sequence()) {
      sequence.add(requireNonNull(ordered(source, name, "sequence")));
    }
    Column deleted = named(source, reading.deleted());
    return new SourceTable(
        source,
        effectiveAt,
        ordered(source, reading.loadedAt(), "loaded_at"),
        sequence,
        deleted,
        deleted == null ? Deletion.NONE : deletion(source, deleted, reading),
        ordered(source, reading.incrementalBy(), "incremental_by"));
  }

  private static @Nullable Column named(Table source, @Nullable String name) {
    return name == null ? null : source.require(name);
  }

  private static @Nullable Column ordered(Table source, @Nullable String name, String option) {
    Column column = named(source, name);
    if (column != null && column.equality() == null) {
      throw unusable(source, column, option + " needs a type that has an order.");
    }
    return column;
  }

  private static Deletion deletion(Table source, Column deleted, Reading reading) {
    if (!reading.deletedWhen().isEmpty() && deleted.equality() != null) {
      return Deletion.CODE;
    } else if (deleted.baseType().equals("boolean")) {
      return Deletion.FLAG;
    } else if (Capacity.related(deleted.baseType(), "numeric")) {
      return Deletion.NUMBER;
    } else if (TimeType.of(deleted.baseType()).isPresent()) {
      return Deletion.TIME;
    }
    throw unusable(
        source,
        deleted,
        "deleted must be a boolean, a number or a time. For codes, list those that mean a deletion in deleted_when.");
  }

  public static Refusal unusable(Table table, Column column, String hint) {
    return new Refusal(
        SqlState.BAD_TYPE,
        "column \"%s\" of %s has the unusable type %s"
            .formatted(column.name(), table.name(), column.declaredType()),
        hint);
  }

  public SourceKind.Timing timing() {
    if (!sequence.isEmpty()) {
      return effectiveAt == null
          ? SourceKind.Timing.RUN_IN_SEQUENCE
          : SourceKind.Timing.STATED_IN_SEQUENCE;
    } else if (deletion == Deletion.TIME) {
      return effectiveAt == null
          ? SourceKind.Timing.RUN_OR_DELETED_AT
          : SourceKind.Timing.STATED_OR_DELETED_AT;
    } else if (effectiveAt == null) {
      return SourceKind.Timing.RUN;
    } else if (deleted != null && loadedAt == null) {
      return SourceKind.Timing.SOFT_AT_RUN;
    }
    return deleted != null && loadedAt != null && TimeType.of(loadedAt.baseType()).isPresent()
        ? SourceKind.Timing.SOFT_AT_LOAD
        : SourceKind.Timing.STATED;
  }

  /** The columns that order the rows of one key and time: loaded_at, or those of sequence. */
  public List<Column> order() {
    return loadedAt == null ? sequence : List.of(loadedAt);
  }

  /** The columns that steer a merge, and that are carried only on request. */
  public List<String> steering() {
    return Stream.concat(Stream.of(effectiveAt, loadedAt, deleted, mark), sequence.stream())
        .filter(Objects::nonNull)
        .map(Column::name)
        .toList();
  }
}
