package org.pgscd.extension;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;
import liquibase.Scope;
import liquibase.change.Change;
import liquibase.change.core.SQLFileChange;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A dimension that an scdDimension names, or whose name stands in quotes in a changeset's SQL. */
public record Mention(
    Verb verb,
    String dimension,
    @Nullable String source,
    @Nullable String renamedFrom,
    ChangeSet changeSet,
    Change change) {
  /** The function that is called. */
  enum Verb {
    DEFINE,
    UNDEFINE,
    RENAME_COLUMN
  }

  static Stream<Mention> in(ChangeSet changeSet) {
    return changeSet.getChanges().stream().flatMap(change -> in(changeSet, change));
  }

  static Stream<Mention> in(ChangeSet changeSet, Change change) {
    if (change instanceof ScdDimensionChange declared) {
      return Stream.of(
          new Mention(
              Verb.DEFINE,
              declared.dimension(),
              declared.attribute("source"),
              declared.attribute("renamedFrom"),
              changeSet,
              change));
    }
    return SqlWords.of(change).calls().stream().flatMap(call -> in(changeSet, change, call));
  }

  private static Stream<Mention> in(ChangeSet changeSet, Change change, SqlWords.Call call) {
    String dimension = call.argument("dimension", 0);
    return dimension == null
        ? Stream.empty()
        : Stream.of(Verb.values())
            .filter(verb -> verb.name().equalsIgnoreCase(call.function()))
            .map(
                verb ->
                    new Mention(
                        verb,
                        dimension,
                        verb == Verb.DEFINE ? call.argument("source", 1) : null,
                        call.strings().get("renamed_from"),
                        changeSet,
                        change));
  }

  /** Whether a property has a part in this text, which then may differ from run to run. */
  boolean comesFromProperty(String text) throws IOException {
    DatabaseChangeLog file = changeSet.getChangeLog();
    String written;
    if (change instanceof SQLFileChange script) {
      written = script.getSql(false);
    } else {
      try (InputStream stream =
          Scope.getCurrentScope()
              .getResourceAccessor()
              .get(file.getPhysicalFilePath())
              .openInputStream()) {
        written = new String(stream.readAllBytes(), UTF_8);
      }
    }
    String read = Liquibases.parameters(file).expandExpressions(written, file);
    return StringUtils.countMatches(read, text) > StringUtils.countMatches(written, text);
  }
}
