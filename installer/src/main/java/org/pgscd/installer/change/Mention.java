package org.pgscd.installer.change;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import liquibase.change.AbstractSQLChange;
import liquibase.change.Change;
import liquibase.changelog.ChangeSet;

/** A dimension that an scdDimension names, or whose name stands in quotes in a changeset's SQL. */
record Mention(Verb verb, String dimension, ChangeSet changeSet) {

  /** The function that is called. */
  enum Verb {
    DEFINE,
    UNDEFINE,
    RENAME_COLUMN
  }

  private static final Pattern CALL =
      Pattern.compile(
          "scd\\.(define|undefine|rename_column)\\s*\\(\\s*(?:dimension\\s*=>\\s*)?'((?:[^']|'')*)'",
          Pattern.CASE_INSENSITIVE);

  static Stream<Mention> in(ChangeSet changeSet) {
    return changeSet.getChanges().stream().flatMap(change -> in(changeSet, change));
  }

  private static Stream<Mention> in(ChangeSet changeSet, Change change) {
    if (change instanceof ScdDimensionChange declared) {
      return Stream.of(new Mention(Verb.DEFINE, declared.dimension(), changeSet));
    }
    if (change instanceof AbstractSQLChange sql && sql.getSql() != null) {
      return CALL.matcher(sql.getSql())
          .results()
          .map(
              call ->
                  new Mention(
                      Verb.valueOf(call.group(1).toUpperCase(Locale.ROOT)),
                      call.group(2).replace("''", "'"),
                      changeSet));
    }
    return Stream.empty();
  }
}
