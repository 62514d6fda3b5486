# The product's own changelog, run by "scd install" and "scd upgrade" in one transaction.
databaseChangeLog:
  - include: {file: names.yaml, relativeToChangelogFile: true}
  - include: {file: tables.yaml, relativeToChangelogFile: true}
  - include: {file: functions.yaml, relativeToChangelogFile: true}
  - include: {file: hosts.yaml, relativeToChangelogFile: true}
