package org.pgscd.extension;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import liquibase.change.AbstractChange;
import liquibase.change.Change;
import liquibase.change.ChangeMetaData;
import liquibase.change.DatabaseChange;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.database.Database;
import liquibase.exception.RollbackImpossibleException;
import liquibase.exception.UnexpectedLiquibaseException;
import liquibase.exception.ValidationErrors;
import liquibase.parser.core.ParsedNode;
import liquibase.parser.core.ParsedNodeException;
import liquibase.resource.ResourceAccessor;
import liquibase.statement.SqlStatement;
import liquibase.statement.core.RawSqlStatement;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;

/**
 * The change type scdFact: {@code scd.link} for each link of one table, with its arguments in
 * camelCase.
 */
// RawSqlStatement's successor would take a ? in a user's name for a parameter.
@SuppressWarnings("deprecation")
@DatabaseChange(
    name = ScdFactChange.NAME,
    description = "Links a fact table to its dimensions",
    priority = ChangeMetaData.PRIORITY_DEFAULT)
public final class ScdFactChange extends AbstractChange {
  static final String NAME = "scdFact";

  private static final List<String> REQUIRED = List.of("dimension", "key", "surrogate");
  private static final List<String> OF_A_LINK =
      List.of("dimension", "key", "occurredAt", "surrogate", "infer", "appendOnly", "earlyFacts");

  private ParsedNode node = new ParsedNode(null, NAME);
  private @Nullable ResourceAccessor resources;

  @Override
  public void load(ParsedNode node, ResourceAccessor resources) throws ParsedNodeException {
    this.node = node;
    this.resources = resources;
    for (ParsedNode leaf : leaves(node).toList()) {
      if (!OF_A_LINK.contains(leaf.getName())
          && !List.of("table", "links").contains(leaf.getName())) {
        throw new ParsedNodeException(
            "scdFact has no attribute \"%s\". %s"
                .formatted(
                    leaf.getName(),
                    Spelling.suggest(
                        leaf.getName(),
                        Stream.concat(OF_A_LINK.stream(), Stream.of("table", "links")).toList())));
      }
    }
  }

  private static Stream<ParsedNode> leaves(ParsedNode node) {
    return node.getChildren().stream()
        .flatMap(child -> child.getChildren().isEmpty() ? Stream.of(child) : leaves(child));
  }

  private static String fingerprint(ParsedNode node) {
    return leaves(node).map(leaf -> leaf.getName() + "=" + leaf.getValue()).collect(joining(";"));
  }

  private String table() {
    return String.valueOf(DefineCall.attributes(node).get("table"));
  }

  /**
   * XML has an element for each link. In YAML, Liquibase runs them together, so the file is read
   * again.
   */
  private List<Map<?, ?>> links() {
    try {
      return readLinks();
    } catch (IOException | ParsedNodeException e) {
      throw new UnexpectedLiquibaseException(e);
    }
  }

  private List<Map<?, ?>> readLinks() throws IOException, ParsedNodeException {
    List<Map<?, ?>> links = new ArrayList<>();
    Stream.concat(Stream.of(node), node.getChildren(null, "links").stream())
        .flatMap(parent -> parent.getChildren(null, "link").stream())
        .forEach(link -> links.add(DefineCall.attributes(link)));
    DatabaseChangeLog changelog = getChangeSet().getChangeLog();
    if (!links.isEmpty()
        || resources == null
        || changelog.getPhysicalFilePath().matches("(?i).*\\.xml")) {
      return links;
    }
    for (Map<String, @Nullable Object> written :
        new WrittenYaml(changelog, resources).changes(NAME)) {
      if (links.isEmpty()
          && fingerprint(WrittenYaml.asRead(NAME, written)).equals(fingerprint(node))) {
        Object listed = written.get("links");
        (listed instanceof Collection<?> list ? list.stream() : Stream.ofNullable(listed))
            .forEach(link -> links.add(link instanceof Map<?, ?> map ? map : Map.of()));
      }
    }
    return links;
  }

  private static String json(Map<?, ?> link) {
    Function<String, String> text = name -> Sql.literal(Objects.toString(link.get(name), null));
    return "jsonb_build_object('dimension', %s::text, 'key', %s::text[], 'occurred_at', %s::text, 'surrogate', %s::text, 'infer', %s::boolean, 'append_only', %s::boolean%s)"
        .formatted(
            text.apply("dimension"),
            DefineCall.list(link.get("key")),
            text.apply("occurredAt"),
            text.apply("surrogate"),
            text.apply("infer"),
            text.apply("appendOnly"),
            link.get("earlyFacts") == null
                ? ""
                : ", 'early_facts', " + text.apply("earlyFacts") + "::text");
  }

  @Override
  public ValidationErrors validate(Database database) {
    ValidationErrors errors = new ValidationErrors(this);
    errors.checkRequiredField("table", DefineCall.attributes(node).get("table"));
    List<Map<?, ?>> links = links();
    if (links.isEmpty() && node.getChildren(null, "links").isEmpty()) {
      errors.addError("scdFact needs a list of links");
    }
    for (Map<?, ?> link : links) {
      REQUIRED.forEach(name -> errors.checkRequiredField(name + " of each link", link.get(name)));
    }
    return errors;
  }

  @Override
  public SqlStatement[] generateStatements(Database database) {
    return new SqlStatement[] {declaring(links())};
  }

  private SqlStatement declaring(List<Map<?, ?>> links) {
    return new RawSqlStatement(
        "SELECT scd._declare_fact(%s, to_jsonb(ARRAY[%s]::jsonb[]), %s, current_schemas(true))"
            .formatted(
                Sql.literal(table()),
                links.stream().map(ScdFactChange::json).collect(joining(", ")),
                Sql.literal(Mentions.name(getChangeSet()))));
  }

  /** Unlike a declaration, this leaves the changeset's other links as they are. */
  private SqlStatement linking(Map<?, ?> link) {
    return new RawSqlStatement(
        "SELECT scd._add_link(%s || jsonb_build_object('fact', %s::text, 'changeset', %s::text, 'path', current_schemas(true)))"
            .formatted(
                json(link), Sql.literal(table()), Sql.literal(Mentions.name(getChangeSet()))));
  }

  @Override
  public boolean supportsRollback(Database database) {
    return true;
  }

  /** Brings back the links that this change replaced, and removes its others. */
  @Override
  public SqlStatement[] generateRollbackStatements(Database database)
      throws RollbackImpossibleException {
    Rollback rollback = new Rollback(this, database);
    rollback.refuseIfRunAgain();
    Map<String, SqlStatement> restoring = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Change change : rollback.earlier()) {
      if (change instanceof ScdFactChange fact && rollback.isSameTable(fact.table(), table())) {
        fact.links().forEach(link -> restoring.put(surrogate(link), fact.linking(link)));
      }
      for (SqlWords.Call call : SqlWords.of(change).calls()) {
        String fact = call.argument("fact", 0);
        if (List.of("link", "unlink").contains(call.function())
            && fact != null
            && rollback.isSameTable(fact, table())) {
          throw rollback.refusal("plain SQL changed the links of " + table() + " before it");
        }
      }
    }
    return Stream.concat(
            links().stream().map(link -> restoring.get(surrogate(link))).filter(Objects::nonNull),
            Stream.of(declaring(List.of())))
        .toArray(SqlStatement[]::new);
  }

  private static String surrogate(Map<?, ?> link) {
    return String.valueOf(link.get("surrogate"));
  }

  @Override
  public String getConfirmationMessage() {
    return "Fact table " + table() + " linked";
  }

  @Override
  public Set<String> getSerializableFields() {
    return Set.of("declaration");
  }

  @Override
  public Object getSerializableFieldValue(String field) {
    return fingerprint(node);
  }
}
