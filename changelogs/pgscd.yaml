# The product's own changelog. "scd install" and "scd upgrade" run it in one transaction, and
# scd._changelog is its log.
#
# Only the changesets of tables.yaml run once. All the others run at every deployment, because the
# installer first takes them out of the log. An includeAll makes a changeset of each file in a
# folder and its sub-folders, in order of path.
#
# The installer gives these contexts:
#   pljava or portable               the host
#   entering-pljava, leaving-pljava  the database is changing its host, or is new
#   public-schema                    the database has a schema named public
databaseChangeLog:
  # Each public routine ends with this handler. It raises our own refusals again from there, so that
  # their CONTEXT is one line and not our whole call stack. Any other error keeps its own.
  - property:
      name: pgscd.raise_again
      value: |-
        DECLARE detail pg_catalog.text; hint pg_catalog.text; kind pg_catalog.text;
        BEGIN
          GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT, kind = PG_DATATYPE_NAME;
          IF kind OPERATOR(pg_catalog.<>) 'pgscd refusal' THEN
            RAISE;
          ELSIF detail OPERATOR(pg_catalog.=) '' THEN
            RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, HINT = hint, DATATYPE = kind;
          END IF;
          RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, DETAIL = detail, HINT = hint, DATATYPE = kind;
        END;

  - changeSet:
      id: suspend-default-privileges
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/suspend_default_privileges.sql, splitStatements: false, stripComments: false}

  # Notes the rights on each routine and drops it, so that it can change its signature or go.
  - changeSet:
      id: clear-routines
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/clear_routines.sql, splitStatements: false, stripComments: false}

  - include: {file: names.yaml, relativeToChangelogFile: true}
  - include: {file: tables.yaml, relativeToChangelogFile: true}

  # The views, such as scd.dimension and scd.run.
  - includeAll: {path: org/pgscd/sql/views/, endsWithFilter: .sql}

  # The routines that the SQL API is built on, in a folder for each job.
  - includeAll: {path: org/pgscd/sql/internal/, endsWithFilter: .sql}

  # The SQL API: the two merges, their shorter names in public, and then the rest.
  - changeSet:
      id: scd1_merge
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/scd1_merge.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: scd2_merge
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/scd2_merge.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: merges-in-public
      author: pgscd
      contextFilter: public-schema
      changes:
        - sqlFile: {path: org/pgscd/sql/api/public_scd1_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/public_scd2_merge.sql, splitStatements: false, stripComments: false}
  - include: {file: api.yaml, relativeToChangelogFile: true}

  # The PL/Java host: the engine's jar, its Java functions, and the SQL that calls them.
  - changeSet:
      id: jar
      author: pgscd
      contextFilter: pljava
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/deploy_jar.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: java-functions
      author: pgscd
      contextFilter: pljava
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java/java_load.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java/java_define.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java/java_run.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java/java_resume.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java/engine_jvm.sql, splitStatements: false, stripComments: false}
  - includeAll: {path: org/pgscd/sql/hosts/pljava/, endsWithFilter: .sql, maxDepth: 1, contextFilter: pljava}
  - changeSet:
      id: enter-pljava
      author: pgscd
      contextFilter: entering-pljava
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/drop_plans.sql, splitStatements: false, stripComments: false}

  # The portable host. The installer stores each dimension's plans after this changelog.
  - includeAll: {path: org/pgscd/sql/hosts/portable/, endsWithFilter: .sql, contextFilter: portable}
  - changeSet:
      id: leave-pljava
      author: pgscd
      contextFilter: leaving-pljava
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/drop_jars.sql, splitStatements: false, stripComments: false}

  - changeSet:
      id: record-release
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/record_release.sql, splitStatements: false, stripComments: false}

  # Gives each routine the owner and the rights that its name had.
  - changeSet:
      id: settle-routines
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/settle_routines.sql, splitStatements: false, stripComments: false}

  - changeSet:
      id: resume-default-privileges
      author: pgscd
      changes:
        - sql: SELECT scd._execute(current_setting('scd.resume'))
  - changeSet:
      id: jar-rights
      author: pgscd
      contextFilter: entering-pljava
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/jar_rights.sql, splitStatements: false, stripComments: false}
