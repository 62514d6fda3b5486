package org.pgscd.engine.definition;

import java.util.List;

/**
 * The permanent row that facts with no version point at. Its values are text.
 *
 * @param key empty if the row has NULL in its key, as an adopted one may
 */
public record UnknownMember(String surrogate, List<String> key) {}
