-- The installed schema, in a form that does not depend on the server's major version.
SELECT regexp_replace(line, '\s+', ' ', 'g') FROM (
  SELECT format('%s %s.%s %s%s%s', CASE relkind WHEN 'r' THEN 'table' WHEN 'v' THEN 'view' ELSE 'type' END, c.oid::regclass, attname,
                format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN ' not null' END,
                (SELECT ' default ' || pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = attnum)),
         1, relname::text, attnum
  FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  WHERE relnamespace = 'scd'::regnamespace AND relkind IN ('r', 'v', 'c') AND relname !~ '^_changelog'
  UNION ALL
  SELECT format('constraint %s %s', conrelid::regclass, pg_get_constraintdef(oid)), 2, conname, 0
  FROM pg_constraint WHERE connamespace = 'scd'::regnamespace AND contype <> 'n' AND conrelid::regclass::text !~ '_changelog'
  UNION ALL
  SELECT indexdef, 3, indexname, 0 FROM pg_indexes WHERE schemaname = 'scd' AND tablename !~ '^_changelog'
  UNION ALL
  SELECT format('policy %s.%s for %s', tablename, policyname, cmd), 4, tablename || policyname, 0 FROM pg_policies WHERE schemaname = 'scd'
  UNION ALL
  SELECT format('public may %s on %s%s', string_agg(privilege_type, ', ' ORDER BY privilege_type), c.oid::regclass,
                CASE WHEN relrowsecurity THEN ' under row security' END), 5, relname, 0
  FROM pg_class c, aclexplode(relacl) WHERE relnamespace = 'scd'::regnamespace AND grantee = 0 GROUP BY c.oid, relname, relrowsecurity
  UNION ALL
  SELECT format('function %s.%s(%s) returns %s language %s', pronamespace::regnamespace, proname, pg_get_function_arguments(p.oid),
                coalesce(pg_get_function_result(p.oid), 'nothing'), lanname), 6, pronamespace::regnamespace || '.' || proname, 0
  FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE pronamespace = 'scd'::regnamespace OR proname ~ '^scd'
  UNION ALL
  SELECT format('changeset %s %s', id, md5sum), 7, id, 0 FROM scd._changelog WHERE filename ~ 'tables'
) dump (line, part, name, position)
ORDER BY part, name COLLATE "C", position
