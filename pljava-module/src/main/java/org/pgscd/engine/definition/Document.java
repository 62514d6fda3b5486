package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON document flattened to dotted paths. An array or object has its kind as its value. */
public record Document(Map<String, @Nullable String> values) {
  public @Nullable String find(String path) {
    return values.get(path);
  }

  public String text(String path) {
    return requireNonNull(find(path), path);
  }

  public boolean isTrue(String path) {
    return "true".equals(find(path));
  }

  /** The paths of the direct members of an array or object, in order. */
  List<String> members(String path) {
    List<String> members = new ArrayList<>();
    for (String other : values.keySet()) {
      if (other.startsWith(path + ".") && other.indexOf('.', path.length() + 1) < 0) {
        members.add(other);
      }
    }
    return members;
  }
}
