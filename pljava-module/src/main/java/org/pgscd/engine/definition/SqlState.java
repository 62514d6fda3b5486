package org.pgscd.engine.definition;

/** The SQLSTATE of each thing that the engine tells its caller. */
public enum SqlState {
  NOTICE("00000"),
  WARNING("01000"),
  UNSUPPORTED("0A000"),
  TIE("21000"),
  NOT_A_TIME("22007"),
  BAD_TIME("22008"),
  BAD_OPTION("22023"),
  NULL_VALUE("23502"),
  OVERLAP("23P01"),
  CONCURRENT_WRITE("40001"),
  NOT_PERMITTED("42501"),
  NO_COLUMN("42703"),
  BAD_TYPE("42804"),
  NO_TABLE("42P01"),
  PAST_LIMIT("54011"),
  WRONG_STATE("55000");

  private final String code;

  SqlState(String code) {
    this.code = code;
  }

  public String code() {
    return code;
  }
}
