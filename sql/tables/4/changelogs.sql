-- The changesets that found the dimension declared already. Rolling one back must not undefine it.
ALTER TABLE scd._all_progress ADD redeclared_in text[] NOT NULL DEFAULT '{}';
