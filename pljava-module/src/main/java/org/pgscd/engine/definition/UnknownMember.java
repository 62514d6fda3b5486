package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * A permanent row that stands for no real key, such as "unknown" or "not applicable". Its values
 * are text.
 *
 * @param key empty if the row has NULL in its key, as an adopted one may
 */
public record UnknownMember(String surrogate, List<String> key) {
  /** The registry has an object with the surrogate at place 0, and then the parts of the key. */
  static UnknownMember read(List<Document.Member> places) {
    List<String> texts = places.stream().map(place -> requireNonNull(place.text())).toList();
    return new UnknownMember(texts.get(0), texts.subList(1, texts.size()));
  }
}
