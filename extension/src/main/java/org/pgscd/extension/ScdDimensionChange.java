package org.pgscd.extension;

import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import liquibase.Scope;
import liquibase.change.AbstractChange;
import liquibase.change.ChangeMetaData;
import liquibase.change.DatabaseChange;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.database.Database;
import liquibase.database.PreparedStatementFactory;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import liquibase.exception.RollbackImpossibleException;
import liquibase.exception.UnexpectedLiquibaseException;
import liquibase.exception.ValidationErrors;
import liquibase.parser.core.ParsedNode;
import liquibase.parser.core.ParsedNodeException;
import liquibase.resource.ResourceAccessor;
import liquibase.statement.ExecutablePreparedStatement;
import liquibase.statement.SqlStatement;
import liquibase.statement.core.RawSqlStatement;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.sql.Sql;

/**
 * The change type scdDimension: {@code scd.define}, with its options as attributes in camelCase.
 */
// RawSqlStatement's successor would take a ? in a user's name for a parameter.
@SuppressWarnings("deprecation")
@DatabaseChange(
    name = ScdDimensionChange.NAME,
    description = "Declares a slowly changing dimension",
    priority = ChangeMetaData.PRIORITY_DEFAULT)
public final class ScdDimensionChange extends AbstractChange {
  /** The key in Liquibase's scope of the {@code Consumer<ServerMessage>} that shows notices. */
  public static final String NOTICES = "pgscd.notices";

  static final String NAME = "scdDimension";

  private Map<String, @Nullable Object> attributes = Map.of();
  private Map<String, String> fingerprint = Map.of();
  private @Nullable ResourceAccessor resources;
  private String dimension = "";

  @Override
  public void load(ParsedNode node, ResourceAccessor resources) throws ParsedNodeException {
    this.resources = resources;
    attributes = DefineCall.attributes(node);
    fingerprint = DefineCall.fingerprint(attributes);
    dimension = node.getChildValue(null, "dimension", "");
  }

  private String call() throws ParsedNodeException, IOException {
    DatabaseChangeLog changelog = getChangeSet().getChangeLog();
    if (resources == null || !changelog.getPhysicalFilePath().matches("(?i).*\\.(ya?ml|json)")) {
      return DefineCall.of(attributes);
    }
    Set<String> calls = new HashSet<>();
    for (Map<String, @Nullable Object> written :
        new WrittenYaml(changelog, resources).matching(fingerprint)) {
      calls.add(DefineCall.of(written));
    }
    Failure.refuseIf(
        calls.size() > 1,
        "the declarations of " + dimension + " differ in values that YAML reads as equal",
        "Put their times and numbers in quotes.");
    return calls.isEmpty() ? DefineCall.of(attributes) : calls.iterator().next();
  }

  @Nullable String attribute(String name) {
    return attributes.get(name) instanceof String text ? text : null;
  }

  String dimension() {
    return dimension;
  }

  @Override
  public ValidationErrors validate(Database database) {
    ValidationErrors errors = new ValidationErrors(this);
    for (String required : List.of("dimension", "source", "key")) {
      errors.checkRequiredField(required, fingerprint.get(required));
    }
    return errors;
  }

  @Override
  public SqlStatement[] generateStatements(Database database) {
    return declaring(ofChangeSet("scd._note_redeclaring") + ";\n", database);
  }

  private SqlStatement[] declaring(String first, Database database) {
    try {
      String sql = first + call();
      ChangelogChecks.refuseScriptIfPortable(database);
      ChangeSet own = getChangeSet();
      return new SqlStatement[] {
        Liquibases.writesScript(database) ? new RawSqlStatement(sql) : new Declare(sql, database),
        new RawSqlStatement(Mentions.noting(own.getChangeLog(), Mention.in(own, this).toList()))
      };
    } catch (ParsedNodeException | IOException | SQLException e) {
      throw new UnexpectedLiquibaseException(e);
    }
  }

  private String ofChangeSet(String function) {
    return "SELECT %s(%s, %s, current_schemas(true))"
        .formatted(function, Sql.literal(dimension), Sql.literal(Mentions.name(getChangeSet())));
  }

  /** Liquibase would else find that out by generating the statements. */
  @Override
  public boolean generateStatementsVolatile(Database database) {
    return false;
  }

  @Override
  public boolean supportsRollback(Database database) {
    return true;
  }

  /** Brings back the changelog's earlier declaration. Without one it undefines the dimension. */
  @Override
  public SqlStatement[] generateRollbackStatements(Database database)
      throws RollbackImpossibleException {
    Rollback rollback = new Rollback(this, database);
    Mention earlier =
        rollback.earlier().stream()
            .flatMap(change -> Mention.in(change.getChangeSet(), change))
            .filter(mention -> rollback.isSameTable(mention.dimension(), dimension))
            .reduce((former, later) -> later)
            .filter(mention -> mention.verb() != Mention.Verb.UNDEFINE)
            .orElse(null);
    ScdDimensionChange before =
        earlier != null && earlier.change() instanceof ScdDimensionChange change ? change : null;
    for (String rename : List.of("renamedFrom", "renamedColumns")) {
      String now = fingerprint.get(rename);
      if (now != null && (before == null || !now.equals(before.fingerprint.get(rename)))) {
        throw rollback.refusal("it has " + rename);
      }
    }
    if (earlier == null) {
      rollback.refuseIfRunAgain();
      return new SqlStatement[] {new RawSqlStatement(ofChangeSet("scd._roll_back"))};
    }
    if (before == null) {
      throw rollback.refusal("plain SQL declared or changed " + dimension + " before it");
    }
    return before.declaring("", database);
  }

  @Override
  public String getConfirmationMessage() {
    return "Dimension " + dimension + " declared";
  }

  @Override
  public Set<String> getSerializableFields() {
    return fingerprint.keySet();
  }

  @Override
  public @Nullable Object getSerializableFieldValue(String field) {
    return fingerprint.get(field);
  }

  /** Runs its SQL, and also does the portable host's part. */
  private static final class Declare extends RawSqlStatement
      implements ExecutablePreparedStatement {
    private final Database database;

    Declare(String call, Database database) {
      super(call);
      this.database = database;
    }

    @Override
    public void execute(PreparedStatementFactory unused) throws DatabaseException {
      Scope scope = Scope.getCurrentScope();
      Consumer<ServerMessage> toLiquibase =
          notice -> scope.getUI().sendMessage(notice.format("NOTICE"));
      Jdbc jdbc = new Jdbc(((JdbcConnection) database.getConnection()).getUnderlyingConnection());
      try {
        Installation.requireCurrent(jdbc);
        new Declarations(jdbc, scope.get(NOTICES, toLiquibase)).declare(getSql());
      } catch (SQLException e) {
        throw new DatabaseException(e);
      }
    }
  }
}
