package org.pgscd.engine.sql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The columns of a work table or of a query, by name and with their types. */
public final class Columns {
  private final Map<String, String> types = new LinkedHashMap<>();

  public Columns add(String name, String type) {
    types.put(name, type);
    return this;
  }

  public Columns addIf(boolean applies, String name, String type) {
    return applies ? add(name, type) : this;
  }

  public Columns add(Columns more) {
    types.putAll(more.types);
    return this;
  }

  public List<String> names() {
    return List.copyOf(types.keySet());
  }

  public String type(String name) {
    return requireNonNull(types.get(name), name);
  }

  /** As CREATE TABLE lists them. */
  public String definitions() {
    List<String> definitions = new ArrayList<>();
    types.forEach((name, type) -> definitions.add(name + " " + type));
    return Sql.list(definitions);
  }

  /** A select list of these columns, each NULL until it is set. */
  public Row row() {
    return new Row();
  }

  /** The same, but each is the column of its name until it is set. */
  public Row unchanged() {
    Row row = new Row();
    types.keySet().forEach(name -> row.set(name, name));
    return row;
  }

  /** A select list in the making. */
  public final class Row {
    private final Map<String, String> values = new HashMap<>();

    public Row set(String name, Object value) {
      requireNonNull(types.get(name), name);
      values.put(name, value.toString());
      return this;
    }

    public String get(String name) {
      return requireNonNull(values.get(name), name);
    }

    /** For a column that only some declarations have. */
    public Row setIfThere(String name, Object value) {
      return types.containsKey(name) ? set(name, value) : this;
    }

    /** Takes from another row each of its columns that this one has too. */
    public Row from(String alias, Columns theirs) {
      theirs.types.keySet().forEach(name -> setIfThere(name, alias + "." + name));
      return this;
    }

    public Row from(String alias, String... names) {
      for (String name : names) {
        set(name, alias + "." + name);
      }
      return this;
    }

    @Override
    public String toString() {
      List<String> list = new ArrayList<>();
      types.forEach(
          (name, type) -> {
            String value = values.getOrDefault(name, "NULL::" + type);
            boolean named =
                value.endsWith(name)
                    && value.substring(0, value.length() - name.length()).matches("([a-z]+[.])?");
            list.add(named ? value : value + " AS " + name);
          });
      return Sql.list(list);
    }
  }
}
