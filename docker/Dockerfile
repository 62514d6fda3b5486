# The official image, with PL/Java and pg_cron from the PostgreSQL project's packages. On a Java
# older than 21, terminating a backend can restart the whole server.
FROM postgres:17-trixie
RUN apt-get update \
 && apt-get install -y --no-install-recommends openjdk-21-jre-headless \
      "postgresql-$PG_MAJOR-pljava" "postgresql-$PG_MAJOR-cron" \
 && rm -rf /var/lib/apt/lists/* \
 && printf '%s\n' \
      "pljava.libjvm_location = '/usr/lib/jvm/java-21-openjdk-$(dpkg --print-architecture)/lib/server/libjvm.so'" \
      "pljava.vmoptions = '-Djava.security.manager=allow'" >> /usr/share/postgresql/postgresql.conf.sample
