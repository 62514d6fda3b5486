# PostgreSQL with PL/Java, Java 21 and pg_cron. Not yet run: no Docker engine was at hand.
#   POSTGRES_PASSWORD=... docker compose -f docker/compose.yaml up
services:
  postgres:
    build: .
    environment:
      POSTGRES_DB: warehouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    command:
      - postgres
      - --shared_preload_libraries=pg_cron
      - --cron.database_name=warehouse
      - --cron.use_background_workers=on
    # A parallel hash join keeps its table in shared memory, and Docker's default is 64 MB.
    shm_size: 1gb
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - data:/var/lib/postgresql/data
volumes:
  data:
