package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A JSON object as text, with the members of those of its values that are arrays or objects. */
public record Document(Map<String, @Nullable String> values, Map<String, List<Member>> members) {
  /**
   * An element of an array, or an entry of an object.
   *
   * @param text null for JSON's null
   */
  public record Member(String name, @Nullable String text, String json) {
    public boolean isString() {
      return json.startsWith("\"");
    }
  }

  public Document(Map<String, @Nullable String> values) {
    this(values, Map.of());
  }

  public @Nullable String find(String name) {
    return values.get(name);
  }

  public String text(String name) {
    return requireNonNull(find(name), name);
  }

  public boolean isTrue(String name) {
    return "true".equals(find(name));
  }

  /** The elements of an array, of which a missing one has none. */
  List<String> list(String name) {
    List<String> texts = new ArrayList<>();
    for (Member member : members.getOrDefault(name, List.of())) {
      texts.add(requireNonNullElse(member.text(), "NULL"));
    }
    return texts;
  }

  /** The entries of an object, of which a missing one has none. */
  List<Member> entries(String name, String hint) {
    String json = find(name);
    if (json != null && !json.startsWith("{")) {
      throw Refusal.badOption(name + " is not a JSON object", hint);
    }
    return members.getOrDefault(name, List.of());
  }

  /** The entries of each object of an array, or of one object alone. */
  List<List<Member>> objects(String name, String hint) {
    String json = find(name);
    if (json == null || !json.startsWith("[")) {
      return json == null ? List.of() : List.of(entries(name, hint));
    }
    return IntStream.rangeClosed(1, list(name).size())
        .mapToObj(place -> entries(name + "[" + place + "]", hint))
        .toList();
  }
}
