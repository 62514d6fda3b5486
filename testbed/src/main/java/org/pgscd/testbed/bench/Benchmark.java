package org.pgscd.testbed.bench;

@picocli.CommandLine.Command(name = "bench")
public final class Benchmark {}
