package org.pgscd.installer.deploy;

import liquibase.changelog.IncludeAllFilter;

/** Keeps an includeAll of changelogs/pgscd.yaml off the merges, which have their own changesets. */
public final class ExceptMerges implements IncludeAllFilter {
  @Override
  public boolean include(String path) {
    return !path.matches(".*/(public_)?scd[12]_merge\\.sql");
  }
}
