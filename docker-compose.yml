# A cluster on one machine. Only the dashboard and Grafana are published, on loopback.
# docs/operations.md says how to start it.

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-tocsin: &tocsin
  <<: *confined
  image: tocsin:local
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  stop_grace_period: 15s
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
    TOCSIN_METRICS_HOST: 0.0.0.0
    TOCSIN_METRICS_PORT: "9464"
    TOCSIN_METRICS_TOKEN: &metrics-token "${TOCSIN_METRICS_TOKEN:?set it in .env}"
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        from os import environ as env
        from urllib.request import Request, urlopen
        port = env.get("TOCSIN_METRICS_PORT") or env["TOCSIN_PORT"]
        urlopen(Request(f"http://127.0.0.1:{port}/healthz", None, {"Authorization": "Bearer " + env["TOCSIN_METRICS_TOKEN"]}))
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
    environment: &delivery
      <<: *environment
      TOCSIN_SMTP_URL: "${TOCSIN_SMTP_URL:-}"
      TOCSIN_CAP_SENDER: "${TOCSIN_CAP_SENDER:-}"
      TOCSIN_API_ALLOW_NETWORKS: "${TOCSIN_API_ALLOW_NETWORKS:-}"
      TOCSIN_API_ALLOW_SERVICES: "${TOCSIN_API_ALLOW_SERVICES:-}"

  server:
    <<: *tocsin
    command: [serve]
    networks: [backend, internet] # to be published, and to test subscriptions
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: *delivery
      TOCSIN_HOST: 0.0.0.0
      TOCSIN_PORT: "8000"
      TOCSIN_METRICS_PORT: ""
      TOCSIN_ADMIN_TOKEN: "${TOCSIN_ADMIN_TOKEN:?set it in .env}"
      TOCSIN_PUBLIC_URL: "${TOCSIN_PUBLIC_URL:-}"
      TOCSIN_TILE_URL: "${TOCSIN_TILE_URL:-}"
      TOCSIN_TILE_ATTRIBUTION: "${TOCSIN_TILE_ATTRIBUTION:-}"

  # It has no login, so it is not published. Grafana shows its queries and its rules.
  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    networks: [backend, monitoring]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    tmpfs: ["/run/tocsin:mode=1777"]
    environment:
      TOKEN: *metrics-token
    # Prometheus reads a secret only from a file. This one is in memory.
    entrypoint:
      - sh
      - -ec
      - |
        umask 077
        printf %s "$$TOKEN" > /run/tocsin/token
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus "$$@"
      - prometheus
    command: [--storage.tsdb.retention.time=30d]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 15s
      start_period: 2m

  grafana:
    <<: *confined
    image: grafana/grafana:11.6.1 # of the series that grafana-foundation-sdk is pinned to
    networks: [monitoring, published]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    environment:
      GF_SECURITY_ADMIN_PASSWORD: "${TOCSIN_GRAFANA_PASSWORD:?set it in .env}"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tocsin-situation.json
      GF_LOG_MODE: console
      # Each of the rest stops a call to another site, by Grafana or by its reader's browser.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_FEEDBACK_LINKS_ENABLED: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GF_PLUGINS_PLUGIN_ADMIN_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_GEOMAP_DEFAULT_BASELAYER_CONFIG: '{"type": "geojson", "config": {"src": "public/maps/countries.geojson"}}'
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 15s
      start_period: 2m

networks:
  backend: { internal: true }
  monitoring: { internal: true }
  internet: {}
  published: {} # Docker publishes no port of a container that has only internal networks

volumes:
  cache: {}
  data: {}
  grafana: {}
  kafka: {}
  prometheus: {}
  redis: {}
