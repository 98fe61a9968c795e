# Two nodes behind a proxy, with their backends and monitoring, on this machine's loopback.
# Set POSTGRES_PASSWORD, CLUSTER_SECRET and GRAFANA_PASSWORD first, for example in `.env`.
name: agentic-html

x-environment: &environment
  # Plain text, since the traffic stays on this project's own network on one machine.
  AGENTIC_HTML_DATABASE_URL: postgres://agentic_html:${POSTGRES_PASSWORD:?letters and digits}@postgres/agentic_html?sslmode=disable
  AGENTIC_HTML_REDIS_URL: redis://redis
  AGENTIC_HTML_CLUSTER_SECRET: ${CLUSTER_SECRET:?at least 16 characters}
  AGENTIC_HTML_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8080}
  AGENTIC_HTML_PREVIEW_DOMAIN: ${PREVIEW_DOMAIN:-localhost}
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4317
  # Prometheus scrapes the nodes.
  OTEL_METRICS_EXPORTER: none

x-node: &node
  build: { context: ../.., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true", "seccomp=../seccomp.json"]
  shm_size: 512m
  stop_grace_period: 60s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  node1:
    <<: *node
    environment: { <<: *environment, AGENTIC_HTML_ADVERTISE_URL: "http://node1:4173" }
  node2:
    <<: *node
    environment: { <<: *environment, AGENTIC_HTML_ADVERTISE_URL: "http://node2:4173" }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment: { POSTGRES_USER: agentic_html, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD}" }
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1], interval: 2s, retries: 30 }
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]

  collector:
    image: otel/opentelemetry-collector:0.120.0
    restart: unless-stopped
    volumes: ["./collector.yaml:/etc/otelcol/config.yaml:ro"]
  prometheus:
    image: prom/prometheus:v3.2.1
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../monitoring/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
  grafana:
    image: grafana/grafana:11.5.2
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment: { GF_SECURITY_ADMIN_PASSWORD: "${GRAFANA_PASSWORD:?the password of the user admin}" }
    volumes:
      - ./grafana-source.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/agentic-html.yaml:ro
      - ../monitoring/dashboard.json:/etc/dashboards/agentic-html.json:ro

volumes:
  postgres:
  prometheus:
