# The official image, with PL/Java and pg_cron from the PostgreSQL project's packages.
FROM postgres:17-bookworm
RUN apt-get update \
 && apt-get install -y --no-install-recommends "postgresql-$PG_MAJOR-pljava" "postgresql-$PG_MAJOR-cron" \
 && rm -rf /var/lib/apt/lists/*
