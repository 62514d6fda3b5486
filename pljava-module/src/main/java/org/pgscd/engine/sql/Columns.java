package org.pgscd.engine.sql;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;

/** The columns of a work table or of a query, by name and with their types. */
public final class Columns {
  private final Map<String, String> types = new LinkedHashMap<>();

  /** Each is a name of ours, a space and a type. */
  public Columns(String... definitions) {
    and(definitions);
  }

  /** Attributes as work tables have them. */
  public Columns(List<Attribute> attributes) {
    attributes.forEach(each -> add(Sql.workName(each), each.type()));
  }

  public Columns and(String... definitions) {
    for (String definition : definitions) {
      String[] words = definition.split(" ", 2);
      add(words[0], words[1]);
    }
    return this;
  }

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
    return Sql.list(names(), name -> name + " " + type(name));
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

  /** The same, but each is that of another row. */
  public Row from(String alias) {
    return row().from(alias, this);
  }

  /** A select list in the making. */
  public final class Row {
    private final Map<String, String> values = new HashMap<>();

    public Row set(String name, CharSequence value) {
      requireNonNull(types.get(name), name);
      values.put(name, value.toString());
      return this;
    }

    public Row setEach(List<Attribute> attributes, Function<Attribute, String> value) {
      attributes.forEach(each -> set(Sql.workName(each), value.apply(each)));
      return this;
    }

    public String get(String name) {
      return requireNonNull(values.get(name), name);
    }

    /** For a column that only some declarations have. */
    public Row setIfThere(String name, CharSequence value) {
      return types.containsKey(name) ? set(name, value) : this;
    }

    /** Takes from another row each of its columns that this one has too. */
    public Row from(String alias, Columns theirs) {
      theirs.types.keySet().forEach(name -> setIfThere(name, alias + "." + name));
      return this;
    }

    @Override
    public String toString() {
      return Sql.list(names(), this::selected);
    }

    private String selected(String name) {
      String value = values.getOrDefault(name, "NULL::" + type(name));
      boolean named =
          value.endsWith(name)
              && value.substring(0, value.length() - name.length()).matches("([a-z]+[.])?");
      return named ? value : value + " AS " + name;
    }
  }
}
