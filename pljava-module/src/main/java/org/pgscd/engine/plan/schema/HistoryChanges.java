package org.pgscd.engine.plan.schema;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Changes;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Site;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.sql.Step;

/**
 * Decides what a declaration means for the rows that its table already has.
 *
 * @param markedLate the columns that the ledger already marks as having come late
 */
public record HistoryChanges(Dimension dimension, Site site, Set<String> markedLate) {

  /**
   * The steps that it takes, if any.
   *
   * @param foreignRows whether the table has rows that were not written under the prior declaration
   */
  public List<Step> steps(boolean newLedger, boolean foreignRows) {
    AdoptionPlan adoption = new AdoptionPlan(dimension);
    RedeclarationPlan redeclaration = new RedeclarationPlan(dimension);
    List<Step> steps = new ArrayList<>();
    if (newLedger) {
      steps.add(adoption.forgetRuns());
    }
    if (!site.filled()) {
      return steps;
    }
    Declaration now = dimension.declaration();
    Declaration prior = requireNonNullElse(site.prior(), now);
    Changes changes = Changes.between(prior, now.carried());
    prior
        .service()
        .forEach(
            (role, name) -> {
              if (role != Service.SURROGATE && !now.service().containsValue(name)) {
                steps.add(adoption.allowNull(name));
              }
            });
    if (foreignRows) {
      steps.addAll(adoption.adopt(newLedger));
    } else if (!prior.service().equals(now.service())) {
      steps.add(adoption.refuseIfUnsound());
    }
    if (dimension.history() && !newLedger && (foreignRows || !changes.moved().isEmpty())) {
      steps.add(redeclaration.pinEqualNeighbours());
    }
    List<Attribute> unshared =
        dimension.observed().stream()
            .filter(
                attribute ->
                    prior.carried(attribute.name()).filter(Carried::sharedWithLedger).isPresent())
            .toList();
    if (!unshared.isEmpty()) {
      steps.add(redeclaration.stopSharing(unshared));
    }
    List<String> blank =
        (site.prior() == null ? now.carried() : changes.added())
            .stream()
                .filter(Carried::late)
                .map(Carried::name)
                .filter(name -> site.prior() != null || !markedLate.contains(name))
                .toList();
    if (!blank.isEmpty()) {
      steps.add(redeclaration.markBlank(blank));
    }
    if (!Objects.equals(prior.periods().minValidFrom(), now.periods().minValidFrom())) {
      steps.addAll(redeclaration.moveFirstStarts());
    }
    changes.moved().forEach(column -> steps.add(notice(column)));
    return steps;
  }

  private Step notice(Carried before) {
    String role =
        dimension
            .declaration()
            .carried(before.name())
            .map(column -> "in " + Spelling.word(column.role()))
            .orElse("left out");
    return new Step.Raise(
        SqlState.NOTICE,
        "column \"%s\" of dimension %s is %s from now on"
            .formatted(before.name(), dimension.options().label(), role),
        "SELECT 'Stored versions are not restated: none is split or joined, and each keeps the value that it has.' AS detail",
        "It was in "
            + Spelling.word(before.role())
            + ". Old rows that the source sends again are judged by the new role, and may count as corrections.");
  }
}
