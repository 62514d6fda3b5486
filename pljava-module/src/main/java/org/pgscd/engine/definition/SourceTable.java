package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source, with the columns that say when and whether its rows hold. One that spells a time in
 * another type has the type timestamptz here.
 */
public record SourceTable(
    Table source,
    @Nullable Column effectiveAt,
    @Nullable Column capturedAt,
    @Nullable Column loadedAt,
    List<Column> sequence,
    @Nullable Column deleted,
    Deletion deletion,
    @Nullable Column mark,
    @Nullable Column end,
    Options options) {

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
    Column effectiveAt = time(source, reading.effectiveAt(), options);
    List<Column> sequence = new ArrayList<>();
    for (String name : reading.sequence()) {
      Column part = requireNonNull(ordered(source, name, "sequence"));
      boolean seconds = TimeReading.of(part, options).equals(Optional.of(TimeReading.SECONDS));
      sequence.add(seconds ? requireNonNull(time(source, name, options)) : part);
    }
    Column deleted = named(source, reading.deleted());
    Deletion deletion = deleted == null ? Deletion.NONE : deletion(source, deleted, options);
    if (deletion == Deletion.TIME && reading.wholeHistory()) {
      throw Refusal.badOption(
          "a time in deleted cannot be combined with on_missing => 'withdraw'",
          "Name that column in effective_until.");
    }
    Column loadedAt = ordered(source, reading.loadedAt(), "loaded_at");
    return new SourceTable(
        source,
        effectiveAt,
        time(source, reading.capturedAt(), options),
        loadedAt != null && TimeReading.of(loadedAt, options).equals(Optional.of(TimeReading.EPOCH))
            ? time(source, loadedAt.name(), options)
            : loadedAt,
        sequence,
        deletion == Deletion.TIME ? time(source, reading.deleted(), options) : deleted,
        deletion,
        ordered(source, reading.incrementalBy(), "incremental_by"),
        time(source, reading.end(), options),
        options);
  }

  private static @Nullable Column time(Table source, @Nullable String name, Options options) {
    Column column = named(source, name);
    if (column == null
        || TimeReading.of(column, options).orElse(TimeReading.NATIVE) == TimeReading.NATIVE) {
      Optional.ofNullable(column).ifPresent(given -> TimeType.require(source, given));
      return column;
    }
    String type = "timestamp with time zone";
    return new Column(column.name(), type, type, 8, "pg_catalog", null, false, false);
  }

  /** How one of these columns is read from the source's own. */
  public TimeReading readingOf(Column column) {
    Column own = source.require(column.name());
    return own.equals(column) ? TimeReading.NATIVE : TimeReading.of(own, options).orElseThrow();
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

  private static Deletion deletion(Table source, Column deleted, Options options) {
    if (!options.reading().deletedWhen().isEmpty() && deleted.equality() != null) {
      return Deletion.CODE;
    } else if (deleted.baseType().equals("boolean")) {
      return Deletion.FLAG;
    } else if (Capacity.related(deleted.baseType(), "numeric")) {
      return Deletion.NUMBER;
    } else if (TimeReading.of(deleted, options).isPresent()) {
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

  /** The type that the source itself has for effective_at. */
  public @Nullable String effectiveType() {
    return effectiveAt == null ? null : source.require(effectiveAt.name()).baseType();
  }

  /** In a sequence, a deletion's time is simply its own. */
  public boolean timesDeletions() {
    return deletion == Deletion.TIME && sequence.isEmpty() && capturedAt == null;
  }

  /** The columns that order a key's rows: those of sequence, or else that of {@link #load}. */
  public List<Column> order() {
    return sequence.isEmpty() ? Stream.ofNullable(load()).toList() : sequence;
  }

  /** The column that tells one load from another. */
  public @Nullable Column load() {
    return loadedAt != null ? loadedAt : capturedAt;
  }

  /** The columns that steer a merge, and that are carried only on request. */
  public List<String> steering() {
    return Stream.concat(
            Stream.of(effectiveAt, capturedAt, loadedAt, deleted, mark, end), sequence.stream())
        .filter(Objects::nonNull)
        .map(Column::name)
        .toList();
  }
}
