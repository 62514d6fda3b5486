ALTER TABLE scd._all_progress
  -- A digest of the source's tables, which changes when one is recreated or truncated.
  ADD source_life text,
  -- The transaction that last moved the mark, and the first transaction number that it could not have seen.
  ADD marked_by xid8,
  ADD unseen_from xid8,
  -- The run time of the last merge that read the whole source, and how many updates the source had had by then.
  ADD fully_read_at timestamptz,
  ADD source_updates bigint,
  -- The latest run that wrote rows of the dimension.
  ADD last_write bigint;

UPDATE scd._all_progress p
SET last_write = (SELECT max(run_id) FROM scd._all_runs r WHERE r.dimension = p.dimension AND inserted + updated > 0);
