package org.pgscd.extension;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.parser.core.ParsedNode;
import liquibase.parser.core.ParsedNodeException;
import liquibase.parser.core.yaml.CustomConstructYamlTimestamp;
import liquibase.parser.core.yaml.YamlParser;
import liquibase.resource.ResourceAccessor;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Reads a change again from its YAML file, as it is written there. Liquibase hands a change only
 * what YAML made of it: times rounded or in another zone, 010 as 8, NO as false, and a list of maps
 * as one.
 */
record WrittenYaml(DatabaseChangeLog changelog, ResourceAccessor resources) {

  /** An unquoted word that YAML takes for a time, a number or a boolean. */
  record Scalar(String written, Object value) {
    @Override
    public String toString() {
      return written;
    }
  }

  private static final class KeepingSpelling extends SafeConstructor {
    KeepingSpelling() {
      super(YamlParser.createLoaderOptions());
      yamlConstructors.put(Tag.TIMESTAMP, new CustomConstructYamlTimestamp());
    }

    @Override
    protected @Nullable Object constructObject(Node node) {
      Object value = super.constructObject(node);
      return node instanceof ScalarNode scalar && value != null && !node.getTag().equals(Tag.STR)
          ? new Scalar(scalar.getValue(), value)
          : value;
    }
  }

  /** The declarations in the file that Liquibase reads as this one. */
  List<Map<String, @Nullable Object>> matching(Map<String, String> fingerprint)
      throws IOException, ParsedNodeException {
    List<Map<String, @Nullable Object>> matching = new ArrayList<>();
    for (Map<String, @Nullable Object> written : changes(ScdDimensionChange.NAME)) {
      if (DefineCall.fingerprint(DefineCall.attributes(asRead(ScdDimensionChange.NAME, written)))
          .equals(fingerprint)) {
        matching.add(written);
      }
    }
    return matching;
  }

  /** What Liquibase makes of a change. */
  static ParsedNode asRead(String type, Map<String, @Nullable Object> written)
      throws ParsedNodeException {
    return new ParsedNode(null, type)
        .setValue(withLeaves(written, leaf -> leaf instanceof Scalar typed ? typed.value() : leaf));
  }

  /** The attributes of each change of a type in the file. */
  List<Map<String, @Nullable Object>> changes(String type) throws IOException {
    try (InputStream file = resources.get(changelog.getPhysicalFilePath()).openInputStream()) {
      return collect(new Yaml(new KeepingSpelling()).load(file), type)
          .map(change -> withLeaves(change, this::withProperties))
          .toList();
    }
  }

  private Object withProperties(Object leaf) {
    return leaf instanceof String text
        ? requireNonNull(changelog.getChangeLogParameters().expandExpressions(text, changelog))
        : leaf;
  }

  private static Stream<Map<?, ?>> collect(@Nullable Object tree, String type) {
    if (tree instanceof Map<?, ?> map) {
      return map.get(type) instanceof Map<?, ?> change
          ? Stream.of(change)
          : collect(map.values(), type);
    }
    return tree instanceof Collection<?> items
        ? items.stream().flatMap(item -> collect(item, type))
        : Stream.empty();
  }

  private static Map<String, @Nullable Object> withLeaves(
      Map<?, ?> map, UnaryOperator<Object> change) {
    Map<String, @Nullable Object> changed = new LinkedHashMap<>();
    map.forEach((key, value) -> changed.put(String.valueOf(key), changed(value, change)));
    return changed;
  }

  private static @Nullable Object changed(@Nullable Object tree, UnaryOperator<Object> change) {
    if (tree instanceof Map<?, ?> map) {
      return withLeaves(map, change);
    }
    if (tree instanceof Collection<?> items) {
      return items.stream().map(item -> changed(item, change)).toList();
    }
    return tree == null ? null : change.apply(tree);
  }
}
