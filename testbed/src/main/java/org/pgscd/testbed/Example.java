package org.pgscd.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.pgscd.engine.definition.Spelling;

/** An example under changelogs/examples: a changelog, and a story told in SQL. */
public enum Example {
  STAR("a late row, a bad load and its undo"),
  CUSTOMERS("types 1 and 2 side by side"),
  POLICIES("column roles, and loads in any order"),
  EXTRACTS("full extracts with deletions"),
  SALES("a dbt snapshot adopted, with its facts"),
  FEED("a change feed"),
  REPAIR("preview, undo and erasure");

  final String subject;

  Example(String subject) {
    this.subject = subject;
  }

  public Path changelog() {
    return file("changelog.yaml");
  }

  /** The story's paragraphs. */
  public List<String> story() throws IOException {
    return List.of(Files.readString(file("story.sql")).strip().split("\n\n", -1));
  }

  /**
   * A paragraph's statements, each with the comment before it. A procedure that commits must be
   * sent alone.
   */
  public static List<String> statements(String paragraph) {
    return List.of(paragraph.split("(?<=;)\n", -1));
  }

  private Path file(String name) {
    return Testbed.file("changelogs/examples").resolve(Spelling.word(this)).resolve(name);
  }
}
