ALTER TABLE scd._registry
  DROP CONSTRAINT _registry_on_missing_check,
  ADD CONSTRAINT _registry_on_missing_check CHECK (on_missing IN ('keep', 'close', 'withdraw')),
  ADD feed text,
  ADD exclude text[],
  ADD effective_until text,
  ADD effective_through text;
