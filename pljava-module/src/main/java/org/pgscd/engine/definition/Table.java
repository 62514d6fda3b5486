package org.pgscd.engine.definition;

import java.util.Map;
import java.util.Optional;

/** A table, view or foreign table, with its columns by name and in their order. */
public record Table(TableName name, Map<String, Column> columns) {
  public Optional<Column> find(String typed) {
    return Spelling.match(typed, columns.keySet()).map(columns::get);
  }

  public Column require(String typed) {
    Column exact = columns.get(typed);
    if (exact != null) {
      return exact;
    }
    return find(typed)
        .orElseThrow(
            () ->
                new Refusal(
                    SqlState.NO_COLUMN,
                    "column \"" + typed + "\" of " + name + " does not exist",
                    Spelling.suggest(typed, columns.keySet())));
  }
}
