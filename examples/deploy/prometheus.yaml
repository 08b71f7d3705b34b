scrape_configs:
  - job_name: tracekit
    scrape_interval: 5s
    static_configs:
      - targets: ["replay:9464"]
