# `docker compose up` is all it takes. docs/deployment.md explains the rest.
name: mailtailor

x-mailtailor: &mailtailor
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s # longer than MAILTAILOR_DRAIN_SECONDS
  volumes: ["secrets:/secrets:ro"]
  env_file:
    - path: mailtailor.env # your own settings
      required: false
  environment:
    MAILTAILOR_API_KEY_FILE: /secrets/api-key
    MAILTAILOR_DATABASE_URL_FILE: /secrets/database-url
    MAILTAILOR_BROKER_URL_FILE: /secrets/broker-url

x-after-migration: &after-migration
  migrate: { condition: service_completed_successfully }
  redis: { condition: service_started }

services:
  # Makes each secret that is missing. The other services read them under accounts of their own.
  secrets:
    build: .
    user: root
    cap_drop: [ALL]
    network_mode: none
    healthcheck: { disable: true }
    volumes: ["secrets:/secrets"]
    entrypoint: [sh, -euc]
    command:
      - |
        cd /secrets
        umask 022
        keep() { [ -s "$$1" ] || echo "$$2" > "$$1"; }
        for name in api-key postgres-password redis-password; do
          random=$$(python -c 'import secrets; print(secrets.token_hex(32))')
          keep "$$name" "$$random"
        done
        keep database-url "postgresql://mailtailor:$$(cat postgres-password)@postgres:5432/mailtailor"
        keep broker-url "redis://:$$(cat redis-password)@redis:6379/0"
        keep redis.conf "requirepass $$(cat redis-password)"

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: mailtailor
      POSTGRES_DB: mailtailor
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
    volumes: ["secrets:/secrets:ro", "database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image opens only once the database has been created.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, mailtailor]
      interval: 3s
      start_period: 5m
    depends_on:
      secrets: { condition: service_completed_successfully }

  # It only wakes workers, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, /secrets/redis.conf, --save, ""]
    volumes: ["secrets:/secrets:ro"]
    depends_on:
      secrets: { condition: service_completed_successfully }

  migrate:
    <<: *mailtailor
    command: [migrate]
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *mailtailor
    restart: unless-stopped
    ports: ["${MAILTAILOR_PUBLISH:-127.0.0.1:8725}:8725"]
    depends_on: *after-migration

  # One training at a time each: docker compose up --scale worker=4
  worker:
    <<: *mailtailor
    command: [worker]
    restart: unless-stopped
    healthcheck: { disable: true }
    depends_on: *after-migration

volumes:
  database:
  secrets:
