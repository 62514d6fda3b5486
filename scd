#!/bin/sh
# Runs the scd command from a checkout, building it first if the sources are newer.
set -eu
home=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# build PRODUCT MODULE
build() {
  if [ ! -f "$home/$1" ] || [ -n "$(cd "$home" && find pom.xml ./*/pom.xml ./*/src/main sql changelogs -newer "$1" | head -n 1)" ]; then
    echo "Building pgscd..." >&2
    (cd "$home" && mvn --batch-mode --quiet -Dmaven.test.skip --projects "$2" --also-make package >&2 && touch "$1")
  fi
}

case "${1:-}" in
  demo | bench)
    build testbed/target/classpath testbed
    # shellcheck disable=SC2086
    exec "$java" ${SCD_OPTS:-} -Dscd.home="$home" -cp "$home/testbed/target/classes:$(cat "$home/testbed/target/classpath")" \
      org.pgscd.testbed.Testbed "$@"
    ;;
  *)
    build installer/target/scd.jar installer
    exec "$java" -XX:TieredStopAtLevel=1 -jar "$home/installer/target/scd.jar" "$@"
    ;;
esac
