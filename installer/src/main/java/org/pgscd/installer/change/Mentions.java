package org.pgscd.installer.change;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import liquibase.Liquibase;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.RanChangeSet;
import liquibase.exception.LiquibaseException;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;

/** What a changelog says of dimensions, set against what the database has. */
record Mentions(Jdbc jdbc, Liquibase runner, List<Mention> all) {
  private static final String UNDECLARED =
      """
      SELECT scd._display(schema_name, table_name) FROM scd._resolve('dimension', ?, current_schemas(true))
      WHERE (schema_name, table_name) NOT IN (SELECT schema_name, table_name FROM scd._registry WHERE declared)
      """;

  static Mentions of(Jdbc jdbc, Liquibase runner) throws LiquibaseException {
    return new Mentions(
        jdbc,
        runner,
        runner.getDatabaseChangeLog().getChangeSets().stream().flatMap(Mention::in).toList());
  }

  /** Comes before any changeset runs. */
  void refuseUnannouncedRename(List<ChangeSet> due) throws SQLException, LiquibaseException {
    call("scd._check_changelog", due);
  }

  /** Notes which changeset declares each dimension, for that check. */
  void note() throws SQLException, LiquibaseException {
    call("scd._note_changelog", List.of());
  }

  private void call(String function, List<ChangeSet> due) throws SQLException, LiquibaseException {
    jdbc.rows(
        "SELECT " + function + "(?, ?::text::jsonb, current_schemas(true))",
        runner.getChangeLogFile(),
        json(due));
  }

  private String json(List<ChangeSet> due) throws LiquibaseException {
    DatabaseChangeLog changelog = runner.getDatabaseChangeLog();
    List<RanChangeSet> ran = runner.getDatabase().getRanChangeSetList();
    JsonArray json = new JsonArray();
    for (Mention mention : all) {
      ChangeSet changeSet = mention.changeSet();
      JsonObject object = new JsonObject();
      object.addProperty("changeset", changeSet.getFilePath() + "::" + changeSet.getId());
      object.addProperty("dimension", mention.dimension());
      object.addProperty("source", mention.source());
      object.addProperty("renamed_from", mention.renamedFrom());
      object.addProperty("declares", mention.verb() == Mention.Verb.DEFINE);
      object.addProperty("due", mention.verb() == Mention.Verb.DEFINE && due.contains(changeSet));
      // It has run before, or may have under an id that its file has lost.
      object.addProperty(
          "edited",
          ran.stream()
              .anyMatch(
                  past ->
                      past.isSameAs(changeSet)
                          || (past.getChangeLog().equals(changeSet.getFilePath())
                              && changelog.getChangeSet(past) == null)));
      json.add(object);
    }
    return json.toString();
  }

  /** Liquibase does not run a changeset again because its dimension has gone. So this says it. */
  List<String> undeclared(Consumer<ServerMessage> notices) throws SQLException, LiquibaseException {
    Map<String, Mention> lastWord = new TreeMap<>();
    for (Mention mention : all) {
      if (mention.verb() != Mention.Verb.RENAME_COLUMN
          && runner.getDatabase().getRanChangeSet(mention.changeSet()) != null) {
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
