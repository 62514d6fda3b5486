# The product's own changelog, run by "scd install" and "scd upgrade" in one transaction. The installer
# then loads every file of sql/views, sql/internal, sql/api and the host's folder, each in order of name.
databaseChangeLog:
  - include: {file: names.yaml, relativeToChangelogFile: true}
  - include: {file: tables.yaml, relativeToChangelogFile: true}
