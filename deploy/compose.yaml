# One server on PostgreSQL, and workers that can reach nothing else. See docs/operations.md.
name: assize

x-assize: &assize
  image: assize:0.1.0
  build: { context: .., dockerfile: deploy/Containerfile }
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  stop_grace_period: 40s

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: assize
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it in deploy/.env}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=assize]
      interval: 2s
      retries: 30
    networks: [storage]
    volumes: ["database:/var/lib/postgresql/data"]

  server:
    <<: *assize
    command: [serve, --no-worker]
    depends_on:
      database: { condition: service_healthy }
    environment:
      ASSIZE_DATABASE: postgres://assize@database/assize
      PGPASSWORD: ${DATABASE_PASSWORD}
      ASSIZE_ADMIN_PASSWORD: ${ASSIZE_ADMIN_PASSWORD:?set it in deploy/.env}
      ASSIZE_WORKER_TOKEN: ${ASSIZE_WORKER_TOKEN:?set it in deploy/.env}
    networks: [default, storage, judging]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["server:/var/lib/assize"]

  worker:
    <<: *assize
    command: [worker, --server, "http://server:8080", --jobs, "2"]
    depends_on: [server]
    environment:
      ASSIZE_TOKEN: ${ASSIZE_WORKER_TOKEN}
    networks: [judging]
    volumes: [/var/cache/assize]
    cpus: 2
    mem_limit: 5g
    memswap_limit: 5g

networks:
  storage: { internal: true }
  judging: { internal: true }

volumes:
  database:
  server:
