package org.pgscd.installer.cli;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Lengths of time as people type and read them. */
final class Ages implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String typed) {
    try {
      if (typed.matches("(\\d+[dhms])+")) {
        return Duration.parse(typed.replaceFirst("^(\\d+d)?", "P$1T").replaceFirst("T$", ""));
      }
    } catch (DateTimeParseException outOfOrder) {
      // Refused below, in the same words.
    }
    throw new TypeConversionException(typed + " is not a length such as 90m, 26h or 1d12h");
  }

  static String text(Duration age) {
    if (age.toDays() > 1) {
      return age.toDays() + " days";
    }
    return age.toHours() > 1
        ? age.toHours() + " h"
        : age.toMinutes() > 1 ? age.toMinutes() + " min" : age.toSeconds() + " s";
  }
}
