package org.pgscd.engine.plan.table;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;

/** What the terms in a dimension's templates stand for. A template's own terms come first. */
record Terms(DimensionSql db) {
  String find(String name) {
    Dimension dimension = db.dimension();
    return switch (name) {
      case "dimension" -> db.location().table(dimension.table().name());
      case "ledger" -> db.location().table(dimension.ledger().name());
      case "journal" -> db.location().table(dimension.journal().name());
      // On a cluster those are shards, and these are the whole tables.
      case "whole dimension" -> Sql.name(dimension.table().name());
      case "whole ledger" -> Sql.name(dimension.ledger().name());
      case "dimension oid" -> Sql.oid(dimension.table().name());
      case "ledger oid" -> Sql.oid(dimension.ledger().name());
      case "label" -> Sql.literal(db.options().label());
      case "time" -> dimension.periods().type().orderedAs();
      case "step" -> db.periods().step();
      case "run_at" -> db.text("@run_at::${time}");
      case "key", "carried" -> Alias.BARE.values(attributes(name));
      case "scope" -> db.scope(Alias.BARE);
      // The argument key as a row s. On a cluster, only the shard that it belongs to has it.
      case "the key" -> db.location().own(db.given("@key", dimension.key())) + " s";
      case "stands" -> "_retracted_by IS NULL AND _overruled IS NULL";
      case "is observation" -> "IN ('live', 'deleted', 'absent')";
      case "is deletion" -> "IN ('deleted', 'absent')";
      case "observations" -> db.ledger().observations().toString();
      case "oldest first" -> db.ledger().oldestFirst();
      case "newest first" -> db.ledger().newestFirst();
      case "same order" -> db.ledger().sameOrder("entry", "source");
      // A subquery with an OFFSET is planned alone: here, as one index lookup for each outer row.
      case "one key at a time" -> "OFFSET 0";
      // Here it keeps the columns of two wide rows from passing through a window together.
      case "narrowed first" -> "OFFSET 0";
      default -> trait(name) == null ? phrase(name) : String.valueOf(trait(name));
    };
  }

  /** What holds of the declaration, for the optional parts of a template. */
  private @Nullable Boolean trait(String name) {
    return switch (name) {
      case "history" -> db.dimension().history();
      case "dated" -> db.reading().dated();
      case "sequenced" -> db.timing().sequenced();
      case "ordered" -> db.reading().ordered();
      case "landed" -> db.reading().landed();
      case "full extract" -> db.reading().fullExtract();
      case "scoped" -> db.dimension().scoped();
      case "incremental" -> db.reading().incremental();
      case "turns" -> db.timing().turns();
      case "timed deletions" -> db.timing().timedDeletions();
      case "inherits" -> db.dimension().inherits();
      case "newer columns" -> !db.dimension().addedLater().isEmpty();
      case "coarse" -> db.periods().coarse();
      case "has surrogate" -> db.dimension().has(Service.SURROGATE);
      case "has status" -> db.dimension().has(Service.STATUS);
      case "has number" -> db.dimension().has(Service.VERSION);
      case "has tombstone" -> db.dimension().has(Service.TOMBSTONE);
      default -> null;
    };
  }

  /**
   * Terms about rows a and b of any name: "a is b" if they have one key, "a after b" by loaded_at
   * or position, and "a.tracked = b.tracked" with NULL equal to NULL. "a.key" is a select list, and
   * "a.key values" the same without names. "slot of x" cuts a time to what a period can store. Any
   * other word must be a {@link WorkTable}.
   */
  private String phrase(String name) {
    String[] words = name.replace('.', ' ').split(" ", -1);
    Alias row = Alias.named(words[0]);
    String ofRow = name.startsWith("d.") ? new RowTerms(db).find(name.substring(2)) : null;
    if (name.startsWith("slot of ")) {
      return db.periods().slot(name.substring("slot of ".length()));
    } else if (ofRow != null) {
      return ofRow;
    } else if (name.contains(" is ")) {
      return row.matches(Alias.named(words[2]), db.dimension().key());
    } else if (name.contains(" after ")) {
      return db.ledger().after(words[0], words[2]);
    } else if (name.contains(" = ")) {
      return row.same(Alias.named(words[3]), attributes(words[1]));
    } else if (name.endsWith(" values")) {
      return row.values(attributes(words[1]));
    } else if (name.contains(".")) {
      return words[1].equals("scope") ? db.scope(row) : row.selected(attributes(words[1]));
    }
    return db.name(WorkTable.valueOf(name.toUpperCase(Locale.ROOT)));
  }

  private List<Attribute> attributes(String set) {
    return switch (set) {
      case "key" -> db.dimension().key();
      case "carried" -> db.dimension().carried();
      case "attributes" -> db.dimension().attributes();
      case "tracked" -> db.dimension().tracked();
      case "following" -> db.dimension().following();
      case "newer" -> db.dimension().addedLater();
      case "scope" -> db.dimension().scope();
      default -> throw new IllegalArgumentException(set);
    };
  }
}
