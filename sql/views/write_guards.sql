-- A row that the caller may not change is skipped, as it would be under row security.
CREATE OR REPLACE FUNCTION scd._guard_registry() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF TG_OP <> 'INSERT' AND NOT scd._owns(OLD.schema_name, OLD.table_name, OLD.declared_by) THEN
    RETURN NULL;
  ELSIF TG_OP = 'DELETE' THEN
    RETURN OLD;
  END IF;
  -- Naming another role as the declarer would borrow its right to read a source.
  IF (scd._owns(NEW.schema_name, NEW.table_name, NULL) AND NEW.declared_by = current_user
      OR NOT NEW.declared AND (NEW.schema_name, NEW.table_name, NEW.declared_by) = (OLD.schema_name, OLD.table_name, OLD.declared_by))
     AND (NEW.dimension = scd._display(NEW.schema_name, NEW.table_name)
          OR (NEW.dimension, NEW.schema_name, NEW.table_name) = (OLD.dimension, OLD.schema_name, OLD.table_name))
     OR pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE') THEN
    RETURN NEW;
  END IF;
  RAISE insufficient_privilege USING MESSAGE = format('permission denied for dimension %s', NEW.dimension);
END $$;
COMMENT ON FUNCTION scd._guard_registry IS 'Internal: lets only its owner write a declaration.';
CREATE OR REPLACE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE ON scd._registry
FOR EACH ROW EXECUTE FUNCTION scd._guard_registry();

CREATE OR REPLACE FUNCTION scd._guard_log() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE') THEN
    RETURN coalesce(NEW, OLD);
  ELSIF TG_OP <> 'INSERT' THEN
    -- Under retain, pruning is part of any role's merge.
    RETURN (SELECT coalesce(NEW, OLD) FROM scd._access a JOIN scd._registry r USING (dimension)
            WHERE dimension = OLD.dimension AND (owns OR TG_OP = 'DELETE' AND may_merge AND retain IS NOT NULL)
              -- A rename takes the runs along, but not to another role's dimension.
              AND NOT EXISTS (SELECT FROM scd._access other WHERE other.dimension = NEW.dimension AND NOT other.owns));
  ELSIF NEW.run_by = current_user AND NEW.run_id <= currval('scd._run_id')
        -- A merge of a name that is not declared can only have failed.
        AND coalesce((SELECT may_merge FROM scd._access WHERE dimension = NEW.dimension),
                     NEW.status = 'failed' AND NEW.run_id = currval('scd._run_id')) THEN
    RETURN NEW;
  END IF;
  RAISE insufficient_privilege USING MESSAGE = format('permission denied for the runs of dimension %s', NEW.dimension);
END $$;
COMMENT ON FUNCTION scd._guard_log IS 'Internal: lets mergers add to a dimension''s log, and only its owner change it.';
CREATE OR REPLACE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE ON scd._all_runs
FOR EACH ROW EXECUTE FUNCTION scd._guard_log();
CREATE OR REPLACE TRIGGER guard BEFORE UPDATE OR DELETE ON scd._all_rejects
FOR EACH ROW EXECUTE FUNCTION scd._guard_log();

-- A merging role locks a dimension by writing this row, which also says whose the dimension is.
CREATE OR REPLACE FUNCTION scd._guard_progress() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = NEW.dimension);
  owns boolean := scd._owns(r.schema_name, r.table_name, r.declared_by);
  -- A table that another role made under the dimension's name is not the dimension.
  present pg_class := (SELECT c FROM pg_class c WHERE oid = scd._relation(r.schema_name, r.table_name)
                         AND (owns OR (r.schema_name, r.table_name) NOT IN (SELECT schema_name, table_name FROM scd._stranger)));
BEGIN
  IF pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE')
     OR (NEW.table_oid IS NULL OR NEW.table_oid IN (OLD.table_oid, present.oid))
        AND NEW.table_owner IN (OLD.table_owner, pg_get_userbyid(present.relowner)) AND NEW.home_oid IN (OLD.home_oid, TG_RELID)
        AND NEW.former_names <@ (OLD.former_names || CASE WHEN owns THEN OLD.dimension END)
        AND (owns OR (NEW.former_names, NEW.has_erased) = (OLD.former_names, OLD.has_erased)) THEN
    RETURN NEW;
  END IF;
  RAISE insufficient_privilege USING MESSAGE = format('permission denied for dimension %s', NEW.dimension);
END $$;
COMMENT ON FUNCTION scd._guard_progress IS 'Internal: lets no role claim a dimension, or a name that it never had.';
CREATE OR REPLACE TRIGGER guard BEFORE UPDATE ON scd._all_progress FOR EACH ROW
WHEN ((NEW.table_oid, NEW.table_owner, NEW.home_oid, NEW.former_names, NEW.has_erased)
      IS DISTINCT FROM (OLD.table_oid, OLD.table_owner, OLD.home_oid, OLD.former_names, OLD.has_erased))
EXECUTE FUNCTION scd._guard_progress();
