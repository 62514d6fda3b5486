package org.pgscd.extension;

import static java.util.stream.Collectors.toSet;
import static liquibase.changelog.DatabaseChangeLog.normalizePath;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import liquibase.ChecksumVersion;
import liquibase.Scope;
import liquibase.change.CheckSum;
import liquibase.changelog.ChangeSet;
import liquibase.changelog.DatabaseChangeLog;
import liquibase.changelog.RanChangeSet;
import liquibase.resource.Resource;
import org.apache.commons.io.FilenameUtils;
import org.pgscd.engine.sql.Sql;

/**
 * Liquibase knows a file by its path from the working directory, and would run it all again from
 * another. This gives each file the name that the log has for it.
 */
final class LoggedNames {
  private final String table;
  private final List<RanChangeSet> ran;

  /** The rows of the log under a name that no file of the changelog has. */
  private final List<RanChangeSet> strays;

  private LoggedNames(DatabaseChangeLog changelog, String table, List<RanChangeSet> ran) {
    Set<String> names =
        changelog.getChangeSets().stream()
            .map(changeSet -> normalizePath(changeSet.getFilePath()))
            .collect(toSet());
    this.table = table;
    this.ran = ran;
    strays =
        ran.stream().filter(past -> !names.contains(normalizePath(past.getChangeLog()))).toList();
  }

  static void adopt(DatabaseChangeLog changelog, String table, List<RanChangeSet> ran)
      throws IOException {
    LoggedNames log = new LoggedNames(changelog, table, ran);
    if (!log.strays.isEmpty()) {
      log.rename(changelog.getChangeSets());
    }
  }

  private void rename(List<ChangeSet> changeSets) throws IOException {
    Map<String, String> names = new HashMap<>();
    List<ChangeSet> unknown = new ArrayList<>();
    String root = null;
    for (ChangeSet changeSet : changeSets) {
      String file = changeSet.getChangeLog().getPhysicalFilePath();
      // A file's own logicalFilePath is the same from every folder.
      if (changeSet.getChangeLog().getRawLogicalFilePath() != null
          || ran.stream().anyMatch(past -> past.isSameAs(changeSet))) {
        continue;
      }
      String location = location(file);
      unknown.add(changeSet);
      for (RanChangeSet past : strays) {
        if (hasId(past, changeSet) && names(past, changeSet, location)) {
          unknown.remove(changeSet);
          changeSet.setFilePath(past.getChangeLog());
          names.put(location, past.getChangeLog());
          root = location.substring(0, location.length() - tail(past).length() + 1);
        }
      }
    }
    // New changesets get their names as if from the folder that the others ran from.
    for (ChangeSet changeSet : unknown) {
      refuseIfMoved(changeSet);
      String location = location(changeSet.getChangeLog().getPhysicalFilePath());
      if (root != null && changeSet.getLogicalFilePath() == null && location.startsWith(root)) {
        changeSet.setFilePath(names.getOrDefault(location, location.substring(root.length())));
      }
    }
  }

  /** Whether a row names this file from some folder, and not another file that is still there. */
  private static boolean names(RanChangeSet past, ChangeSet changeSet, String location)
      throws IOException {
    if (!location.endsWith(tail(past))) {
      return false;
    }
    List<Resource> found =
        Scope.getCurrentScope().getResourceAccessor().getAll(past.getChangeLog());
    return found == null
        || found.stream().allMatch(file -> location(file).equals(location))
        || hasChecksum(past, changeSet);
  }

  private static String tail(RanChangeSet past) {
    return "/" + normalizePath(past.getChangeLog()).replace("../", "");
  }

  private void refuseIfMoved(ChangeSet changeSet) {
    String file = normalizePath(changeSet.getChangeLog().getPhysicalFilePath());
    for (RanChangeSet past : strays) {
      if (hasId(past, changeSet)
          && FilenameUtils.getName(past.getChangeLog()).equals(FilenameUtils.getName(file))
          && hasChecksum(past, changeSet)) {
        throw Failure.refused(
            "changeset %s of %s has already run as part of %s"
                .formatted(changeSet.getId(), file, past.getChangeLog()),
            "If it is a copy that must run too, give it another file name. If the file has moved, run: UPDATE %s SET filename = %s WHERE filename = %s;"
                .formatted(table, Sql.literal(file), Sql.literal(past.getStoredChangeLog())));
      }
    }
  }

  private static boolean hasId(RanChangeSet past, ChangeSet changeSet) {
    return past.getId().equalsIgnoreCase(changeSet.getId())
        && past.getAuthor().equalsIgnoreCase(changeSet.getAuthor());
  }

  private static boolean hasChecksum(RanChangeSet past, ChangeSet changeSet) {
    CheckSum logged = past.getLastCheckSum();
    if (logged == null) {
      return false;
    }
    CheckSum present =
        changeSet.generateCheckSum(ChecksumVersion.enumFromChecksumVersion(logged.getVersion()));
    // Liquibase would keep it, whatever its version.
    changeSet.clearCheckSum();
    return logged.equals(present);
  }

  /** The whole path of a file in the search path. */
  static String location(String file) throws IOException {
    return location(Scope.getCurrentScope().getResourceAccessor().getExisting(file));
  }

  private static String location(Resource file) {
    return file.getUri().normalize().getSchemeSpecificPart();
  }
}
