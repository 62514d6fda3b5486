package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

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
                .formatted(Template.gap(counter), sum("rows"), Template.of("@=" + counter), call));
  }

  @Override
  public Step fill(String comment, String table, String query) {
    return new Step.Run(comment, "SELECT count(*) FROM " + call("fill", table, query));
  }

  @Override
  public Step count(String comment, String statement) {
    String sums =
        Sql.list(
            Template.variablesSet(statement),
            name -> sum(name) + " AS " + Template.of("@=" + name));
    return new Step.Let(comment, "SELECT " + sums + "\nFROM " + call("count", "", statement));
  }

  private static String sum(String name) {
    return "sum((answer ->> '" + name + "')::bigint)";
  }

  /** Values travel as text, which both ends write and read under the same settings. */
  @Override
  public String rows(CharSequence query, Columns columns) {
    List<String> names = columns.names();
    String sent = Sql.list(names, name -> "q." + name + "::text AS c" + names.indexOf(name));
    String read =
        Sql.list(
            names,
            name ->
                "(answer ->> 'c%s')::%s AS %s"
                    .formatted(names.indexOf(name), columns.type(name), name));
    return "SELECT "
        + read
        + "\nFROM "
        + call("rows", "", "SELECT " + sent + " FROM (\n" + query + ") q");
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
  public Step enter() {
    String reachable = "SELECT scd._check_shards(" + label() + ", " + Sql.literal(by.name()) + ")";
    return Step.of(
        new Step.Run("See that each shard can be reached.", reachable),
        sourceTable == null ? Step.NONE : checkColocated(sourceTable.source().name()));
  }

  private Step checkColocated(TableName source) {
    List<String> names =
        List.of(options.label(), Sql.name(source), by.source(), Sql.name(options.table()));
    return new Step.Run(
        "See that its rows lie with the dimension's.",
        "SELECT scd._check_colocated(" + Sql.list(names, Sql::literal) + ")");
  }

  /** Only a preview's result reads work tables, and a preview is rolled back. */
  @Override
  public Step leave(String result) {
    boolean reads = result.contains("scd._on_shards(" + label() + ", 'rows'");
    return Step.of(reads ? Step.NONE : dropWorkTables(), new Step.Return(result));
  }

  @Override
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
    for (String gap : Template.variablesRead(filled + statement)) {
      if (!OF_SHARD.contains(gap)) {
        (gap.startsWith(TABLE) || TABLE_VARIABLES.contains(gap) ? tables : values).add(gap);
      }
    }
    List<String> gaps = Stream.of(OF_SHARD, tables, values).flatMap(List::stream).toList();
    String pattern = Template.pattern(statement, gaps);
    return "scd._on_shards(%s, '%s',\n  %s,\n  %s, %s) answer"
        .formatted(label(), action, Sql.literal(pattern), array(tables), array(values));
  }

  private static String array(List<String> gaps) {
    return "ARRAY[%s]::text[]"
        .formatted(
            Sql.list(
                gaps,
                gap ->
                    gap.startsWith(TABLE)
                        ? Sql.literal(gap.substring(TABLE.length()))
                        : Template.of("@" + gap)));
  }
}
