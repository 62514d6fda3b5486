package org.pgscd.engine.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Matches what a user typed against the valid names, and suggests the nearest ones. */
public final class Spelling {
  private static final int SUGGESTIONS = 3;

  private Spelling() {}

  /** The name that is equal, else the only one that differs just in case or Unicode form. */
  public static Optional<String> match(String typed, Collection<String> valid) {
    if (valid.contains(typed)) {
      return Optional.of(typed);
    }
    List<String> alike =
        valid.stream().filter(name -> composed(name).equalsIgnoreCase(composed(typed))).toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  private static String composed(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC);
  }

  /** The constant that the value of an option names. */
  static <E extends Enum<E>> E choose(String option, String typed, E[] constants) {
    for (E constant : constants) {
      if (word(constant).equalsIgnoreCase(typed)) {
        return constant;
      }
    }
    List<String> words = Arrays.stream(constants).map(Spelling::word).toList();
    throw Refusal.badOption(option + " \"" + typed + "\" is not known", suggest(typed, words));
  }

  /** A constant as users write it. */
  public static String word(Enum<?> constant) {
    return constant instanceof Keyword worded
        ? worded.word()
        : constant.name().toLowerCase(Locale.ROOT);
  }

  public static String suggest(String typed, Collection<String> valid) {
    String lower = typed.toLowerCase(Locale.ROOT);
    return valid.stream()
        .sorted(Comparator.comparingInt(name -> distance(lower, name.toLowerCase(Locale.ROOT))))
        .limit(SUGGESTIONS)
        .collect(Collectors.joining("\", \"", "The nearest valid names are \"", "\"."));
  }

  private static int distance(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = costs[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = costs[j + 1];
        costs[j + 1] = Math.min(replace, Math.min(costs[j], diagonal) + 1);
      }
    }
    return costs[to.length()];
  }

  /**
   * A user's column outside the dimension, where ours start with one underscore. One that does so
   * too gains a second, or if it has no room for that is named by its digest. See scd._work_name.
   */
  public static String beside(String column) {
    if (!column.startsWith("_") || column.matches("_0[0-9a-f-]{36}")) {
      return column;
    }
    byte[] bytes = column.getBytes(UTF_8);
    return bytes.length < 63 ? "_" + column : "_0" + UUID.nameUUIDFromBytes(bytes);
  }
}
