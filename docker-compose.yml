# Neo4j, the API, and a job that distils a folder of histories. See docs/deployment.md.
#
#   echo "NEO4J_PASSWORD=$(openssl rand -hex 16)" >> .env
#   docker compose run --rm --build api keys create --space '*' --write
#   docker compose up -d
name: recollect

x-recollect: &recollect
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  networks: [default, store]
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    RECOLLECT_STORE: "bolt://neo4j:${NEO4J_PASSWORD:?put NEO4J_PASSWORD in .env, as 8 or more letters and digits}@neo4j:7687"
    # These are passed on from .env or the shell, if they are set there.
    RECOLLECT_LLM_PROVIDER:
    RECOLLECT_LLM_MODEL:
    RECOLLECT_LLM_URL:
    RECOLLECT_LLM_KEY:
    RECOLLECT_LLM_EFFORT:
    RECOLLECT_LLM_HEADER:
    RECOLLECT_DISTILL_MODEL:
    RECOLLECT_RECALL_MODEL:
    RECOLLECT_EMBEDDER:
    RECOLLECT_EMBEDDER_MODEL:
    RECOLLECT_EMBEDDER_KEY:
    RECOLLECT_ALLOWED_HOSTS:
    RECOLLECT_ALLOWED_ORIGINS:

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 2m
    networks: [store] # and no published port
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?put NEO4J_PASSWORD in .env, as 8 or more letters and digits}"
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-1g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGECACHE:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
    volumes:
      - neo4j:/data
    healthcheck:
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"']
      interval: 20s
      timeout: 20s
      retries: 6
      start_period: 1m

  api:
    <<: *recollect
    ports:
      - "${API_BIND:-127.0.0.1:8420}:8420"
    volumes:
      - cache:/data
      - /tmp # uploads and exports are spooled here, on disk
    healthcheck:
      test: ["CMD", "wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8420/readyz"]
      interval: 15s
      timeout: 12s
      start_period: 30s

  distill:
    <<: *recollect
    entrypoint: ["/bin/sh", "-c"]
    command:
      - |
        trap 'kill $$! 2>/dev/null; wait; exit 0' TERM INT
        while :; do
          # An empty folder leaves only the queued work to do.
          set --; [ -z "$$(ls /histories)" ] || set -- /histories
          recollect distill "$$@" &
          if wait $$!; then rm -f /tmp/failed; else touch /tmp/failed; fi
          sleep ${DISTILL_EVERY:-86400} &
          wait $$!
        done
    volumes:
      - cache:/data
      - /tmp
      - ${HISTORIES:-./histories}:/histories:ro
    healthcheck: # unhealthy if the last run failed
      test: ["CMD", "test", "!", "-e", "/tmp/failed"]
      interval: 1m
      retries: 1

networks:
  store:
    internal: true

volumes:
  neo4j:
  cache:
