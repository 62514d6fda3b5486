package org.pgscd.installer.cli;

import java.sql.SQLException;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Host;
import org.pgscd.extension.Jdbc;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The options and parameters that commands take. */
enum Argument {
  DIMENSION("DIMENSION", Type.TEXT, "A dimension."),
  DIMENSIONS("DIMENSION", Type.NAMES, "Default: those that this role owns."),
  SEEN_DIMENSIONS("DIMENSION", Type.NAMES, "Default: all that this role may see."),
  NAMES("NAME", Type.NAMES, "Dimensions or fact tables."),
  KEY("KEY", Type.JSON, "A JSON object of the key's columns."),
  RUN("RUN", Type.NUMBER, "Its number, from \"scd runs\"."),
  EXAMPLE("[EXAMPLE]", Type.TEXT, "A folder of changelogs/examples. Default: star."),
  CHANGELOG(
      "[CHANGELOG]",
      Type.TEXT,
      "YAML, XML or formatted SQL. Without one, this role's filed declarations are carried out, and its dimensions follow their sources."),
  COMMAND("COMMAND", Type.NAMES, "The command and its arguments, after --."),
  AS_OF(
      "--as-of TIME",
      Type.TIME,
      "The run's time. Without an offset it is in the dimension's time_zone."),
  CHECK(
      "--check",
      Type.FLAG,
      "Exit with 1 if one failed, was skipped, rejected rows, has a pg_cron job that is off or fails, or cannot be seen by this role."),
  COLUMNS("--columns COLUMN", Type.NAMES, "Default: all that are carried, but the key."),
  CONTEXTS("--contexts LIST", Type.TEXT, "The Liquibase contexts to run."),
  DRY_RUN("--dry-run", Type.FLAG, "Print what would happen, and change nothing."),
  EVEN_DECLARED("--force", Type.FLAG, "Even while dimensions are declared."),
  FORCE("--force", Type.FLAG, "Allow what a guard would refuse, or a future --as-of."),
  HOST(
      "--host pljava|portable",
      Type.HOST,
      "Default: the host in use, else PL/Java where it runs on Java 21 to 23."),
  JOBS(
      "--jobs N",
      Type.POSITIVE,
      "How many to merge at once, each on its own connection. Default: 1."),
  KEEP("--keep", Type.FLAG, "Print a psql line, and wait."),
  KEY_LIMIT(
      "--limit N",
      Type.COUNT,
      "How many keys to show of each kind. Default: 10. JSON has every row besides."),
  MAX_AGE(
      "--max-age AGE",
      Type.AGE,
      "With --check: also if a dimension has had no successful merge for so long, as in 26h."),
  REMOVE(
      "--remove",
      Type.FLAG,
      "Delete the rows that only this run supported, instead of retiring them."),
  REPLACEMENT("--replacement JSON", Type.JSON, "Values for columns that are not to become NULL."),
  RUN_LIMIT("--limit N", Type.POSITIVE, "How many. Default: 20."),
  THROUGH("--through RUN", Type.NUMBER, "Take back every merge up to this one."),
  TRACKING_SCHEMA(
      "--tracking-schema SCHEMA",
      Type.TEXT,
      "Where Liquibase keeps its two tables. Default: the current schema.");

  /** A type in Java and in SQL, with a test of a value v, and what to write where that fails. */
  enum Type {
    TEXT(String.class, "text", "", ""),
    NAMES(String[].class, "text[]", "", ""),
    FLAG(boolean.class, "boolean", "", ""),
    NUMBER(Long.class, "bigint", "", ""),
    HOST(Host.class, "text", "", ""),
    COUNT(Integer.class, "int", "v::int >= 0", "0 or more"),
    POSITIVE(Integer.class, "int", "v::int > 0", "1 or more"),
    JSON(String.class, "jsonb", "v::jsonb IS NOT NULL", "JSON, such as '{\"customer_id\": 7}'"),
    TIME(
        String.class,
        "text",
        "v::timestamptz IS NOT NULL",
        "a time, such as 2024-01-31 or \"2024-01-31 18:00+01\""),
    AGE(
        String.class,
        "text",
        "v <> '' AND v ~ '^(\\d+d){0,1}(\\d+h){0,1}(\\d+m){0,1}(\\d+s){0,1}$'",
        "days, hours, minutes and seconds in that order, such as 90m, 26h or 1d12h");

    final Class<?> java;
    final String sql;
    final String test;
    final String wanted;

    Type(Class<?> java, String sql, String test, String wanted) {
      this.java = java;
      this.sql = sql;
      this.test = test;
      this.wanted = wanted;
    }
  }

  final Type type;
  private final String usage;
  private final String description;

  Argument(String usage, Type type, String description) {
    this.usage = usage;
    this.type = type;
    this.description = description;
  }

  ArgSpec spec() {
    String[] words = usage.split(" ", -1);
    if (usage.startsWith("--")) {
      return OptionSpec.builder(words[0])
          .paramLabel(words[words.length - 1])
          .splitRegex(type == Type.NAMES ? "," : "")
          .type(type.java)
          .description(description)
          .build();
    }
    String arity =
        this == COMMAND
            ? "1..*"
            : type == Type.NAMES ? "0..*" : usage.startsWith("[") ? "0..1" : "1";
    return PositionalParamSpec.builder()
        .paramLabel(usage.replaceAll("[\\[\\]]", ""))
        .index(type == Type.NAMES ? "*" : "+")
        .arity(arity)
        .required(arity.startsWith("1"))
        .type(type.java)
        .description(description)
        .build();
  }

  /** A typing mistake is one of usage, and not a failed run. */
  void check(Jdbc jdbc, Object value) {
    boolean fine;
    try {
      fine =
          type.test.isEmpty()
              || jdbc.holds("(SELECT " + type.test + " FROM CAST(? AS text) v)", value.toString());
    } catch (SQLException unreadable) {
      fine = false;
    }
    if (!fine) {
      throw Failure.usage(
          usage.split(" ", -1)[0] + " has a value that it cannot take",
          "Give " + type.wanted + ".");
    }
  }
}
