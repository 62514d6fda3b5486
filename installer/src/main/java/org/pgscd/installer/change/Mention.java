package org.pgscd.installer.change;

import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import liquibase.change.AbstractSQLChange;
import liquibase.change.Change;
import liquibase.changelog.ChangeSet;
import org.jspecify.annotations.Nullable;

/** A dimension that an scdDimension names, or whose name stands in quotes in a changeset's SQL. */
record Mention(
    Verb verb,
    String dimension,
    @Nullable String source,
    @Nullable String renamedFrom,
    ChangeSet changeSet) {
  /** The function that is called. */
  enum Verb {
    DEFINE,
    UNDEFINE,
    RENAME_COLUMN
  }

  private static final String TEXT = "'((?:[^']|'')*)'";

  private static final Pattern CALL =
      Pattern.compile(
          "scd\\.(define|undefine|rename_column)\\s*\\(\\s*(?:dimension\\s*=>\\s*)?%1$s(?:\\s*,\\s*(?:source\\s*=>\\s*)?%1$s)?(?:(?!scd\\.)[^;])*+"
              .formatted(TEXT),
          Pattern.CASE_INSENSITIVE);

  private static final Pattern RENAMED_FROM =
      Pattern.compile("renamed_from\\s*=>\\s*" + TEXT, Pattern.CASE_INSENSITIVE);

  static Stream<Mention> in(ChangeSet changeSet) {
    return changeSet.getChanges().stream().flatMap(change -> in(changeSet, change));
  }

  private static Stream<Mention> in(ChangeSet changeSet, Change change) {
    if (change instanceof ScdDimensionChange declared) {
      return Stream.of(
          new Mention(
              Verb.DEFINE,
              declared.dimension(),
              declared.attribute("source"),
              declared.attribute("renamedFrom"),
              changeSet));
    }
    if (change instanceof AbstractSQLChange sql && sql.getSql() != null) {
      return CALL.matcher(sql.getSql()).results().map(call -> of(call, changeSet));
    }
    return Stream.empty();
  }

  private static Mention of(MatchResult call, ChangeSet changeSet) {
    Verb verb = Verb.valueOf(call.group(1).toUpperCase(Locale.ROOT));
    Matcher former = RENAMED_FROM.matcher(call.group());
    return new Mention(
        verb,
        call.group(2).replace("''", "'"),
        verb == Verb.DEFINE && call.group(3) != null ? call.group(3).replace("''", "'") : null,
        former.find() ? former.group(1).replace("''", "'") : null,
        changeSet);
  }
}
