package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Layout;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;

/** What the service columns get when a row s of a work table is written. */
record ServiceValues(DimensionSql db) {
  /** Those that follow from s._from, _to, _status and _number, where a NULL end is an open one. */
  Map<String, String> ofPeriod() {
    Dimension dimension = db.dimension();
    Map<String, String> values = new LinkedHashMap<>();
    String openEnd = dimension.periods().openEnd();
    put(values, Service.VALID_FROM, "s._from");
    put(
        values,
        Service.VALID_TO,
        openEnd == null ? "s._to" : "coalesce(s._to, " + db.periods().time(openEnd) + ")");
    if (dimension.has(Service.CURRENT)) {
      put(values, Service.CURRENT, db.periods().flag("s._to IS NULL"));
    }
    if (dimension.has(Service.STATUS)) {
      put(values, Service.STATUS, "s._status::" + dimension.column(Service.STATUS).baseType());
    }
    put(values, Service.VERSION, "s._number");
    put(values, Service.RUN_ID, db.text("@run::bigint"));
    return values;
  }

  /** Those that an update of row d writes. Its updated_at never moves back. */
  Map<String, String> ofUpdate() {
    Map<String, String> values = ofPeriod();
    if (db.dimension().has(Service.UPDATED_AT) && !stampsOwnTime()) {
      String inserted =
          db.dimension().has(Service.INSERTED_AT) ? db.column("d.", Service.INSERTED_AT) : "";
      put(
          values,
          Service.UPDATED_AT,
          "greatest(" + Sql.list(runTime(), db.column("d.", Service.UPDATED_AT), inserted) + ")");
    }
    return values;
  }

  /**
   * Those that an insert writes.
   *
   * @param timeType how the time in an md5 surrogate is printed
   * @param intoEmpty a condition under which the dimension has no surrogate that a new one could
   *     repeat
   */
  Map<String, String> ofInsert(List<Attribute> columns, String timeType, String intoEmpty) {
    Dimension dimension = db.dimension();
    Map<String, String> values = ofPeriod();
    put(values, Service.UPDATED_AT, stampsOwnTime() ? "s._stated_at" : runTime());
    put(values, Service.INSERTED_AT, runTime());
    put(values, Service.TOMBSTONE, "'False'");
    Set<Attribute> given = Set.copyOf(columns);
    put(values, Service.HASH, hash(each -> given.contains(each) ? Alias.S.value(each) : "NULL"));
    if (dimension.has(Service.SURROGATE)
        && !dimension.column(Service.SURROGATE).hasDefault()
        && !new ShardSurrogates(db).apply()) {
      put(values, Service.SURROGATE, surrogate(timeType, intoEmpty));
    }
    return values;
  }

  private boolean stampsOwnTime() {
    return db.dimension().history()
        && db.options().layout().has(Layout.Habit.UPDATED_AT_IS_OWN_TIME);
  }

  String hash(Function<Attribute, String> value) {
    Dimension dimension = db.dimension();
    if (!dimension.has(Service.HASH)) {
      return "NULL";
    }
    boolean sha1 = dimension.options().layout().has(Layout.Habit.SHA1_HASH);
    List<String> order =
        dimension.options().roles().getOrDefault(Role.TRACK, List.of()).stream()
            .map(name -> name.toLowerCase(Locale.ROOT))
            .toList();
    Stream<Attribute> tracked =
        dimension.tracked().stream()
            .sorted(
                Comparator.comparingInt(
                    attribute -> order.indexOf(attribute.source().toLowerCase(Locale.ROOT))));
    String texts =
        texts(
            Stream.concat(sha1 ? dimension.key().stream() : Stream.empty(), tracked)
                .map(value)
                .toList());
    String digest =
        sha1
            ? "encode(%s.digest(array_to_string(%s, ':', '') || ':', 'sha1'::text), 'hex')"
                .formatted(Sql.name(requireNonNullElse(dimension.cryptoSchema(), "public")), texts)
            : "md5(array_to_string(" + texts + ", '|', ''))";
    return digest + Sql.when(dimension.column(Service.HASH).baseType().equals("uuid"), "::uuid");
  }

  private String surrogate(String timeType, String intoEmpty) {
    String type = db.dimension().column(Service.SURROGATE).baseType();
    if (Capacity.fits("smallint", type)) {
      return db.text(
          "(SELECT coalesce(max(${d.surrogate}), 0) FROM ${dimension} d WHERE ${d.member} OR ${d.surrogate} > 0) + row_number() OVER ()");
    }
    List<String> parts = new ArrayList<>();
    db.dimension().key().forEach(part -> parts.add(Alias.S.value(part)));
    parts.add("s._stated_at::" + timeType);
    return db.sql(
            """
            CASE WHEN row_number() OVER (PARTITION BY ${md5} COLLATE "C" ORDER BY ${s.key}, s._from) = 1
                      ${not empty?AND (${empty} OR NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d.surrogate} = ${md5}${cast}))}
                      ${ambiguous?AND strpos(concat(${s.key}) COLLATE "C", '|') = 0}
                 THEN ${md5}${cast} ELSE md5(gen_random_uuid()::text)${cast} END
            """)
        .with("md5", "md5(array_to_string(" + texts(parts) + ", '|', ''))")
        .with("cast", Sql.when(type.equals("uuid"), "::uuid"))
        .with("empty", intoEmpty)
        // A shard sees only its own digests, so it cannot tell if two keys' parts ran together.
        .with("ambiguous", db.location() instanceof Shards && db.dimension().key().size() > 1)
        .toString();
  }

  private static String texts(List<String> values) {
    return "ARRAY[" + Sql.list(values, value -> value + "::text") + "]::text[]";
  }

  private String runTime() {
    return db.text("@run_time::timestamptz");
  }

  void put(Map<String, String> values, Service role, String value) {
    if (db.dimension().has(role)) {
      values.put(db.dimension().column(role).name(), value);
    }
  }
}
