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
      OR NOT NEW.declared AND scd._owns(NEW.schema_name, NEW.table_name, NEW.declared_by))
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
        AND NOT EXISTS (SELECT FROM scd._access WHERE dimension = NEW.dimension AND NOT may_merge) THEN
    RETURN NEW;
  END IF;
  RAISE insufficient_privilege USING MESSAGE = format('permission denied for the runs of dimension %s', NEW.dimension);
END $$;
COMMENT ON FUNCTION scd._guard_log IS 'Internal: lets mergers add to a dimension''s log, and only its owner change it.';
CREATE OR REPLACE TRIGGER guard BEFORE INSERT OR UPDATE OR DELETE ON scd._all_runs
FOR EACH ROW EXECUTE FUNCTION scd._guard_log();
CREATE OR REPLACE TRIGGER guard BEFORE UPDATE OR DELETE ON scd._all_rejects
FOR EACH ROW EXECUTE FUNCTION scd._guard_log();
