package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The shards of a dimension that Citus distributes. Every rule is about one key, so each statement
 * runs on each shard as it would on a whole table, and only counts and samples come back.
 */
public record Shards(Options options, Attribute by, @Nullable SourceTable sourceTable)
    implements Location {
  /** What scd._on_shards puts first in a statement's gaps. Tables follow, and then values. */
  private static final List<String> OF_SHARD =
      List.of("shard_low", "shard_high", "shard_place", "shard_count");

  /** The variables whose values are names of tables. */
  private static final Set<String> TABLE_VARIABLES = Set.of("source", "fact");

  /** Starts the name of a gap that stands for a table. No variable's name has it. */
  private static final String TABLE = "#";

  @Override
  public String table(TableName name) {
    return Template.gap(TABLE + Sql.name(name));
  }

  @Override
  public String workTable(String name) {
    return Template.gap(TABLE + "pg_temp." + name);
  }

  @Override
  public String asValue(String table) {
    return Template.bind(table, (gap, quoted) -> Sql.literal(gap.substring(TABLE.length())));
  }

  /**
   * A statement with the names of whole tables in it, for a caller that finds the shards itself.
   */
  public static String withPlainNames(String statement) {
    return Template.bind(
        statement,
        (gap, quoted) -> gap.startsWith(TABLE) ? gap.substring(TABLE.length()) : Template.gap(gap));
  }

  @Override
  public Step run(String comment, String statement, @Nullable String counter) {
    String call = call("run", "", statement);
    return counter == null
        ? new Step.Run(comment, "SELECT count(*) FROM " + call)
        : new Step.Let(
            comment,
            "SELECT %s + %s AS %s FROM %s"
                .formatted(Template.gap(counter), sum("rows"), counter, call));
  }

  @Override
  public Step fill(String comment, WorkTable table, String query) {
    return new Step.Run(comment, "SELECT count(*) FROM " + call("fill", table.name(), query));
  }

  @Override
  public Step count(String comment, String statement, List<String> names) {
    List<String> sums = names.stream().map(name -> sum(name) + " AS " + name).toList();
    return new Step.Let(
        comment, "SELECT " + Sql.list(sums) + "\nFROM " + call("count", "", statement));
  }

  private static String sum(String name) {
    return "sum((answer ->> '" + name + "')::bigint)";
  }

  /** Values travel as text, which both ends write and read under the same settings. */
  @Override
  public String rows(String query, Columns columns) {
    List<String> sent = new ArrayList<>();
    List<String> read = new ArrayList<>();
    for (String name : columns.names()) {
      String field = "c" + sent.size();
      sent.add("q." + name + "::text AS " + field);
      read.add("(answer ->> '" + field + "')::" + columns.type(name) + " AS " + name);
    }
    return "SELECT "
        + Sql.list(read)
        + "\nFROM "
        + call("rows", "", "SELECT " + Sql.list(sent) + " FROM (\n" + query + ") q");
  }

  @Override
  public String own(String rows) {
    return Template.of(
            "(SELECT * FROM ${rows} o WHERE worker_hash(o.${by}) BETWEEN @@shard_low AND @@shard_high)")
        .with("rows", rows)
        .with("by", Alias.BARE.value(by))
        .toString();
  }

  @Override
  public List<Step> enter() {
    Steps steps =
        new Steps()
            .then(
                new Step.Run(
                    "See that each shard can be reached.",
                    "SELECT scd._check_shards(" + label() + ", " + Sql.literal(by.name()) + ")"));
    return sourceTable == null
        ? steps
        : steps.then(
            new Step.Run(
                "See that its rows lie with the dimension's.",
                "SELECT scd._check_colocated(%s, %s, %s, %s)"
                    .formatted(
                        label(),
                        Sql.literal(Sql.name(sourceTable.source().name())),
                        Sql.literal(by.carried().source()),
                        Sql.literal(Sql.name(options.table())))));
  }

  /** Only a preview's result reads work tables, and a preview is rolled back. */
  @Override
  public List<Step> leave(String result) {
    Step last = new Step.Return(result);
    return result.contains("scd._on_shards(" + label() + ", 'rows'")
        ? List.of(last)
        : List.of(dropWorkTables(), last);
  }

  public Step dropWorkTables() {
    return new Step.Run(
        "Drop the work tables.", "SELECT count(*) FROM scd._on_shards(" + label() + ", 'leave')");
  }

  private String label() {
    return Sql.literal(options.label());
  }

  /**
   * A statement goes as a pattern for format(), apart from its tables and values, so that no value
   * is ever read as either.
   *
   * @param filled a work table to list first, or nothing
   */
  private String call(String action, String filled, String statement) {
    List<String> tables = new ArrayList<>();
    List<String> values = new ArrayList<>();
    Template.bind(
        filled + statement,
        (gap, quoted) -> {
          List<String> kind =
              gap.startsWith(TABLE) || TABLE_VARIABLES.contains(gap) ? tables : values;
          if (!OF_SHARD.contains(gap) && !kind.contains(gap)) {
            kind.add(gap);
          }
          return "";
        });
    List<String> gaps = Stream.of(OF_SHARD, tables, values).flatMap(List::stream).toList();
    String pattern =
        Template.bind(
            statement.replace("%", "%%"),
            (gap, quoted) ->
                "%" + (gaps.indexOf(gap.replace("%%", "%")) + 1) + (quoted ? "$L" : "$s"));
    return "scd._on_shards(%s, '%s',\n  %s,\n  %s, %s) answer"
        .formatted(label(), action, Sql.literal(pattern), array(tables), array(values));
  }

  private static String array(List<String> gaps) {
    return gaps.stream()
        .map(
            gap ->
                gap.startsWith(TABLE)
                    ? Sql.literal(gap.substring(TABLE.length()))
                    : Template.of("@" + gap).toString())
        .collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
  }
}
