CREATE TABLE scd._all_filings (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  dimension text NOT NULL,
  filed_by name NOT NULL DEFAULT current_user,
  request jsonb NOT NULL,
  error text
);
COMMENT ON TABLE scd._all_filings IS 'Internal: declarations that wait for the installer, or that it has refused.';
