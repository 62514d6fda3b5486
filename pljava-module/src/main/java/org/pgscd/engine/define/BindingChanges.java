package org.pgscd.engine.define;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import java.util.Optional;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Sql;

/**
 * The changes of a declaration that stored history depends on, and what a filled dimension can do
 * about each.
 */
record BindingChanges(Declaration prior, Declaration now) {
  private static final String NEW_DIMENSION =
      "Leave this dimension as it is, and declare a new one under another name.";

  /** Whether the key has all of its old columns, in their order, and others. */
  boolean widensKey() {
    return !now.key().equals(prior.key())
        && now.key().stream().filter(prior.key()::contains).toList().equals(prior.key());
  }

  private boolean gainsHistory() {
    return now.options().history() && !prior.options().history();
  }

  boolean any() {
    return widensKey()
        || gainsHistory()
        || now.options().reading().dated() != prior.options().reading().dated()
        || refusal().isPresent();
  }

  /** The refusal of the first that cannot be made in place. */
  Optional<Refusal> refusal() {
    String effectiveAt = prior.options().reading().effectiveAt();
    Periods periods = now.periods();
    if (!now.key().equals(prior.key()) && !widensKey()) {
      return refuse("key", "A key can only gain columns.", NEW_DIMENSION);
    } else if (prior.options().history() && !now.options().history()) {
      return refuse("type", "Type 1 has no place for its versions.", NEW_DIMENSION);
    } else if (effectiveAt != null
        && !effectiveAt.equalsIgnoreCase(now.options().reading().effectiveAt())) {
      return adoptAgain("effective_at", "");
    } else if (!now.options().timeZone().equalsIgnoreCase(prior.options().timeZone())) {
      return adoptAgain("time_zone", "");
    } else if (gainsHistory()) {
      return Optional.empty();
    } else if (periods.type() != prior.periods().type()) {
      return adoptAgain("time_type", "");
    }
    boolean movesOpenEnd = !Objects.equals(periods.openEnd(), prior.periods().openEnd());
    return movesOpenEnd || !periods.endGap().equals(prior.periods().endGap())
        ? adoptAgain(movesOpenEnd ? "max_valid_to" : "end_gap", rewriteEnds())
        : Optional.empty();
  }

  private String rewriteEnds() {
    String table = Sql.name(now.options().table());
    String to = Sql.name(requireNonNull(now.service().get(Service.VALID_TO)));
    return Sql.when(
            now.periods().openEnd() == null,
            " ALTER TABLE %s ALTER %s DROP NOT NULL;".formatted(table, to))
        + " UPDATE %1$s SET %2$s = CASE WHEN %2$s < %3$s THEN %2$s + %4$s ELSE %5$s END;"
            .formatted(
                table,
                to,
                Sql.literal(requireNonNullElse(prior.periods().openEnd(), "infinity")),
                Sql.interval(prior.periods().endGap().minus(now.periods().endGap())),
                Sql.literal(now.periods().openEnd()));
  }

  private Optional<Refusal> adoptAgain(String option, String statements) {
    return Optional.of(needsAdoption(now.options(), option, statements));
  }

  static Refusal needsAdoption(Options options, String option, String statements) {
    return new Refusal(
        SqlState.BAD_OPTION,
        option + " of dimension " + options.label() + " cannot change",
        "Its ledger depends on it. A purge keeps the rows and their surrogate keys, and loses the runs, undo, corrections, and what late rows need.",
        "Run: SELECT scd.undefine(%s, purge => true);%s Then declare the dimension again, which adopts its rows."
            .formatted(Sql.literal(options.label()), statements));
  }

  private Optional<Refusal> refuse(String option, String detail, String hint) {
    return Optional.of(
        new Refusal(
            SqlState.BAD_OPTION,
            option + " of dimension " + now.options().label() + " cannot change",
            detail,
            hint));
  }
}
