# Kafka, a replay that goes round for ever, Prometheus, and Grafana with tracekit's dashboard:
#
#   make dist && docker load -i dist/tracekit-*-linux-amd64.oci.tar
#   DATASET=$PWD/rush-hour.zip docker compose -f examples/deploy/compose.yaml up
#
# Kafka is then at localhost:9092, the replay's status at localhost:9464, and Grafana at localhost:3000.
name: tracekit

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,CONTROLLER://:9093,CONTAINERS://:19092
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,CONTAINERS:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # The replay never ends, so old messages have to go.
      KAFKA_LOG_RETENTION_MINUTES: 60
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "localhost:19092"]
      interval: 10s
      retries: 12

  replay:
    image: tracekit:0.1.0
    pull_policy: never
    command: [replay, /data/dataset.zip]
    environment:
      TRACEKIT_TO: kafka:19092
      TRACEKIT_RATE: ${RATE:-10x}
      TRACEKIT_LOOP: forever
      TRACEKIT_RESUME: compose
      TRACEKIT_LISTEN: 0.0.0.0:9464
      # Without a token the replay can be watched, but not steered.
      TRACEKIT_LISTEN_TOKEN: ${TRACEKIT_LISTEN_TOKEN:-}
    ports: ["127.0.0.1:9464:9464"]
    volumes:
      - ${DATASET:?set DATASET to the full path of a file from tracekit pack}:/data/dataset.zip:ro
    restart: on-failure:10
    depends_on:
      kafka: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/tracekit.json
    volumes:
      - ./grafana-dashboard.json:/etc/grafana/tracekit.json:ro
      - ./grafana-source.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
