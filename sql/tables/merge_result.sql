CREATE TYPE scd.merge_result AS (
  run_id bigint,
  dimension text,
  rows_read bigint,
  inserted bigint,
  updated bigint,
  deleted bigint,
  rejected bigint,
  elapsed interval
);
COMMENT ON TYPE scd.merge_result IS
  'Source rows read, dimension rows added, existing rows written, keys that ended, source rows set aside.';
