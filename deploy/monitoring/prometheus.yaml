global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: agentic-html
    static_configs:
      - targets: ["node1:9464", "node2:9464"]
