package org.pgscd.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.pgscd.engine.definition.Spelling;

/** An example under changelogs/examples: a changelog, and a story told in SQL. */
public enum Example {
  CUSTOMERS,
  POLICIES,
  EXTRACTS,
  SALES,
  FEED,
  REPAIR;

  public Path changelog() {
    return file("changelog.yaml");
  }

  /** The story's paragraphs. */
  public List<String> story() throws IOException {
    return List.of(Files.readString(file("story.sql")).strip().split("\n\n", -1));
  }

  private Path file(String name) {
    return Testbed.file("changelogs/examples").resolve(Spelling.word(this)).resolve(name);
  }
}
