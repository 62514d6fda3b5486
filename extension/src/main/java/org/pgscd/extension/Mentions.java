package org.pgscd.extension;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.RanChangeSet;
import org.pgscd.engine.sql.Sql;

/** What a changelog says of dimensions, set against what the database has. */
public record Mentions(
    Jdbc jdbc, DatabaseChangeLog changelog, List<RanChangeSet> ran, List<Mention> all) {
  private static final String UNDECLARED =
      """
      SELECT scd._display(schema_name, table_name) FROM scd._resolve('dimension', ?, current_schemas(true))
      WHERE (schema_name, table_name) NOT IN (SELECT schema_name, table_name FROM scd._registry WHERE declared)
      """;

  public static Mentions of(Jdbc jdbc, DatabaseChangeLog changelog, List<RanChangeSet> ran) {
    return new Mentions(
        jdbc, changelog, ran, changelog.getChangeSets().stream().flatMap(Mention::in).toList());
  }

  /** A changeset, as our own tables name it. */
  static String name(ChangeSet changeSet) {
    return changeSet.getFilePath() + "::" + changeSet.getId();
  }

  /** Comes before any changeset runs. */
  void refuseUnannouncedRename(List<ChangeSet> due) throws SQLException, IOException {
    if (all.stream().noneMatch(mention -> due.contains(mention.changeSet()))) {
      return;
    }
    List<String> objects = new ArrayList<>();
    for (Mention mention : all) {
      String name = mention.dimension();
      boolean suspect =
          mention.verb() == Mention.Verb.DEFINE
              && due.contains(mention.changeSet())
              && !mention.comesFromProperty(name.substring(Math.max(0, name.lastIndexOf('.'))));
      objects.add(
          Sql.object(
              "changeset", name(mention.changeSet()),
              "dimension", name,
              "source", mention.source(),
              "renamed_from", mention.renamedFrom(),
              "due", String.valueOf(suspect),
              "spelt_out", String.valueOf(suspect && !mention.comesFromProperty(name)),
              "edited", String.valueOf(isEdited(mention.changeSet()))));
    }
    jdbc.execute(
        call(
            "scd._check_changelog",
            LoggedNames.location(changelog.getPhysicalFilePath()),
            objects));
  }

  /** It has run before, or may have under an id that its file has lost. */
  private boolean isEdited(ChangeSet changeSet) {
    return ran.stream()
        .anyMatch(
            past ->
                past.isSameAs(changeSet)
                    || (past.getChangeLog().equals(changeSet.getFilePath())
                        && changelog.getChangeSet(past) == null));
  }

  /** The statement that notes which changeset declares each dimension, for that check. */
  public static String noting(DatabaseChangeLog changelog, List<Mention> mentions) {
    return call(
        "scd._note_changelog",
        DatabaseChangeLog.normalizePath(changelog.getRootChangeLog().getPhysicalFilePath()),
        mentions.stream()
            .filter(mention -> mention.verb() == Mention.Verb.DEFINE)
            .map(
                mention ->
                    Sql.object(
                        "changeset", name(mention.changeSet()), "dimension", mention.dimension()))
            .toList());
  }

  private static String call(String function, String file, List<String> objects) {
    return "SELECT %s(%s, to_jsonb(ARRAY[%s]::jsonb[]), current_schemas(true))"
        .formatted(function, Sql.literal(file), String.join(", ", objects));
  }

  /** Liquibase does not run a changeset again because its dimension has gone. So this says it. */
  public List<String> undeclared(Consumer<ServerMessage> notices) throws SQLException {
    Map<String, Mention> lastWord = new TreeMap<>();
    for (Mention mention : all) {
      if (mention.verb() != Mention.Verb.RENAME_COLUMN
          && ran.stream().anyMatch(past -> past.isSameAs(mention.changeSet()))) {
        jdbc.text(UNDECLARED, mention.dimension()).ifPresent(label -> lastWord.put(label, mention));
        if (mention.renamedFrom() != null) {
          jdbc.text(UNDECLARED, mention.renamedFrom()).ifPresent(lastWord::remove);
        }
      }
    }
    lastWord.values().removeIf(mention -> mention.verb() == Mention.Verb.UNDEFINE);
    lastWord.forEach(
        (label, mention) ->
            notices.accept(
                new ServerMessage(
                    "01000",
                    "dimension " + label + " is not declared, although the changelog declares it",
                    "Changeset "
                        + mention.changeSet().getId()
                        + " has run, and the dimension was undefined since.",
                    "To bring it back, declare it in a new changeset. To leave it so, take its declaration out of the changelog.")));
    return List.copyOf(lastWord.keySet());
  }
}
