# A cluster on one machine. Nothing is published to the host. docs/operations.md says how to start it.

x-tocsin: &tocsin
  image: tocsin:local
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  stop_grace_period: 15s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data", "cache:/cache"]
  networks: [backend]
  environment: &environment
    TOCSIN_KAFKA: kafka:9092
    TOCSIN_REDIS: "redis://:${TOCSIN_REDIS_PASSWORD:?set it in .env}@redis:6379"
    TOCSIN_HASH_KEY: "${TOCSIN_HASH_KEY:?set it in .env}"
    TOCSIN_AREA: "${TOCSIN_AREA:-}"
    TOCSIN_MODEL: "${TOCSIN_MODEL:-}"
    TOCSIN_REPORT_BUDGET: "${TOCSIN_REPORT_BUDGET:-}"
    TOCSIN_REPORT_SIGNALS: "${TOCSIN_REPORT_SIGNALS:-}"
    TOCSIN_WARNING_BUDGET: "${TOCSIN_WARNING_BUDGET:-}"
    TOCSIN_WARNING_SIGNALS: "${TOCSIN_WARNING_SIGNALS:-}"
    TOCSIN_METRICS_PORT: "9464"
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - "import os, urllib.request as r; r.urlopen('http://127.0.0.1:' + os.environ['TOCSIN_METRICS_PORT'] + '/healthz')"
    interval: 15s
    timeout: 5s
    start_period: 10m # the first start downloads the model and compiles the gazetteer

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    networks: [backend]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With no second replica, only the disk keeps an acknowledged record through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 15s
      timeout: 15s
      start_period: 2m

  redis:
    image: redis:7.4
    restart: unless-stopped
    networks: [backend]
    volumes: ["redis:/data"]
    command:
      - redis-server
      - --requirepass
      - "${TOCSIN_REDIS_PASSWORD:?set it in .env}"
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
      - --set-max-intset-entries
      - "16384"
    environment:
      REDISCLI_AUTH: "${TOCSIN_REDIS_PASSWORD:?set it in .env}"
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 5m

  collector:
    <<: *tocsin
    command: [collect, "${TOCSIN_SOURCE:-bluesky}"]
    networks: [backend, internet]
    environment:
      <<: *environment
      TOCSIN_BLUESKY_URL: "${TOCSIN_BLUESKY_URL:-}"
      TOCSIN_MASTODON_URL: "${TOCSIN_MASTODON_URL:-}"
      TOCSIN_MASTODON_TOKEN: "${TOCSIN_MASTODON_TOKEN:-}"
      TOCSIN_MASTODON_STREAMING_URL: "${TOCSIN_MASTODON_STREAMING_URL:-}"
      TOCSIN_X_BACKFILL: "${TOCSIN_X_BACKFILL:-}"
      TOCSIN_TELEGRAM_TOKEN: "${TOCSIN_TELEGRAM_TOKEN:-}"
      TOCSIN_TELEGRAM_HOMES: "${TOCSIN_TELEGRAM_HOMES:-}"
      TOCSIN_X_BEARER_TOKEN: "${TOCSIN_X_BEARER_TOKEN:-}"

  locate:
    <<: *tocsin
    command: [worker, locate]

  score:
    <<: *tocsin
    command: [worker, score, --device, cpu]
    networks: [backend, internet] # for the one model download

  score-gpu:
    <<: *tocsin
    profiles: [gpu]
    command: [worker, score, --device, cuda]
    networks: [backend, internet]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  aggregate:
    <<: *tocsin
    command: [worker, aggregate]

  alerts:
    <<: *tocsin
    command: [worker, alerts]
    networks: [backend, internet] # to reach subscribers
    environment:
      <<: *environment
      TOCSIN_SMTP_URL: "${TOCSIN_SMTP_URL:-}"
      TOCSIN_CAP_SENDER: "${TOCSIN_CAP_SENDER:-}"
      TOCSIN_API_ALLOW_NETWORKS: "${TOCSIN_API_ALLOW_NETWORKS:-}"
      TOCSIN_API_ALLOW_SERVICES: "${TOCSIN_API_ALLOW_SERVICES:-}"

networks:
  backend: { internal: true }
  internet: {}

volumes:
  cache: {}
  data: {}
  kafka: {}
  redis: {}
