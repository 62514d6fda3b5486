package org.pgscd.installer.cli;

import java.util.Map;

/**
 * What a command has to say.
 *
 * @param ok false if something was refused or a check failed
 * @param text for people
 * @param facts for programs, under --json
 */
record Outcome(boolean ok, String text, Map<String, ?> facts) {}
